// Measures the time and peak memory of diagnosing a large log: npx tsx scripts/bench/logs.ts [MEGABYTES]
import { execFileSync } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, rmSync, writeSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { logLine } from '../../src/sandbox/scenarios/lifecycle-builders.ts';

const MEGABYTE = 1024 * 1024;
const LIMIT_MB = 200;
const CLAIMS_PER_RACE = 10_000;

/** Runs in a process of its own, without the TypeScript loader, so that the memory is the reader's alone. */
const READER = `
  import { diagnoseLogs } from './src/app/lifecycle/diagnose.ts';
  const [option, path] = process.argv.slice(2);
  let reports = 0;
  diagnoseLogs({ [option]: [path], onProgress: () => reports++ }).then(({ findings, logs: [log] }) => {
    const races = findings.filter(({ code }) => code === 'launch-terminate-race').length;
    console.log(JSON.stringify({ ...log, races, reports, peakMb: process.resourceUsage().maxRSS / 1024 }));
  });`;

/** The hardest case: every line is a milestone, and every few lines name a new claim. */
function karpenterLines(claim: string, isRace: boolean): string[] {
  const instance = { 'provider-id': `aws:///us-east-1a/i-${claim}`, Node: { name: `node-${claim}` } };
  const steps = isRace ? ['created', 'launched'] : ['created', 'launched', 'registered', 'initialized'];
  return [
    ...steps.map((step) => logLine(0, `${step} nodeclaim`, claim, step === 'created' ? {} : instance)),
    logLine(0, 'deleted nodeclaim', claim, isRace ? { 'provider-id': '' } : instance),
  ];
}

function auditLines(name: string, isRace: boolean): string[] {
  const event = (username: string, verb: string, resource: string, code: number, subresource?: string): string =>
    JSON.stringify({
      kind: 'Event',
      apiVersion: 'audit.k8s.io/v1',
      stage: 'ResponseComplete',
      verb,
      user: { username },
      objectRef: { resource, subresource, name, namespace: resource === 'leases' ? 'kube-node-lease' : undefined },
      responseStatus: { code },
      requestReceivedTimestamp: new Date().toISOString(),
    });
  return [
    event('karpenter', 'create', 'nodeclaims', 201),
    event('kubelet', 'create', 'nodes', 201),
    event('kubelet', 'create', 'leases', 201),
    event('kubelet', 'update', 'leases', 200),
    event('admin', 'delete', 'nodeclaims', 200),
    event('karpenter', 'patch', 'nodeclaims', isRace ? 404 : 200, 'status'),
  ];
}

/** Returns the number of races planted. */
function writeLog(path: string, megabytes: number, linesOf: typeof auditLines): number {
  const file = openSync(path, 'w');
  let races = 0;
  for (let claim = 0, bytes = 0; bytes < megabytes * MEGABYTE; claim++) {
    const isRace = claim % CLAIMS_PER_RACE === 0;
    races += Number(isRace);
    bytes += writeSync(file, `${linesOf(`general-${claim}`, isRace).join('\n')}\n`);
  }
  closeSync(file);
  return races;
}

const megabytes = Number(process.argv[2] ?? 1024);
const folder = mkdtempSync(join(tmpdir(), 'flotsam-bench-'));
try {
  const [reader, path] = [join(folder, 'reader.cjs'), join(folder, 'input.log')];
  const resolveDir = fileURLToPath(new URL('../..', import.meta.url));
  buildSync({ stdin: { contents: READER, resolveDir }, bundle: true, platform: 'node', outfile: reader });

  for (const [option, linesOf] of Object.entries({ logs: karpenterLines, auditLogs: auditLines })) {
    const planted = writeLog(path, megabytes, linesOf);
    const start = performance.now();
    const output = execFileSync(process.execPath, [reader, option, path], { encoding: 'utf8' });
    const seconds = (performance.now() - start) / 1000;
    const { lines, races, reports, peakMb } = JSON.parse(output) as Record<
      'lines' | 'races' | 'reports' | 'peakMb',
      number
    >;
    console.log(
      `${option}: ${megabytes} MB, ${lines} lines in ${seconds.toFixed(1)} s, peak ${peakMb.toFixed(0)} MB, ` +
        `${races} of ${planted} races found, ${reports} progress reports`,
    );
    if (peakMb >= LIMIT_MB || races !== planted) process.exitCode = 1;
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
