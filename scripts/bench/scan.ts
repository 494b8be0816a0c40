// The whole of `scan -o json` beside kubectl, on a real API server. Azure is the sandbox.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ScanReport } from '../../src/engine/scan/report.ts';
import { startSandbox } from '../../src/sandbox/index.ts';
import { startKubernetes } from '../../test/real/support/kubernetes.ts';
import { tool } from '../../test/real/support/tools.ts';
import { plantFleet } from './fleet.ts';
import { median, record, run, runFlotsam, seconds, type Run } from './measure.ts';

const RUNS = 3;
/** Resource Graph's quota window, so that each run starts with a full quota. */
const QUOTA_WINDOW_MS = 5000;

async function measure(machines: number): Promise<Omit<Run, 'stdout'> & { kubectlMs: number }> {
  const [sandbox, kubernetes] = await Promise.all([startSandbox(), startKubernetes()]);
  try {
    plantFleet(sandbox, machines);
    await kubernetes.load(sandbox.cluster);
    const env = { ...sandbox.env, ...kubernetes.env };
    const [scans, gets]: [Run[], number[]] = [[], []];
    for (let round = 0; round < RUNS; round++) {
      gets.push((await run(await tool('kubectl'), ['get', 'nodes,nodeclaims,leases', '-A', '-o', 'json'], env)).ms);
      await sleep(QUOTA_WINDOW_MS);
      const scan = await runFlotsam(['scan', '-o', 'json'], env);
      const { orphan } = (JSON.parse(scan.stdout) as ScanReport).summary.verdicts;
      if (orphan !== machines) throw new Error(`The scan found ${orphan} orphans, not ${machines}.`);
      scans.push({ ...scan, stdout: '' });
    }
    const megabytes = Math.max(...scans.map((scan) => scan.megabytes));
    const cpuMs = {
      own: median(scans.map((scan) => scan.cpuMs.own)),
      machine: median(scans.map((scan) => scan.cpuMs.machine)),
    };
    return { ms: median(scans.map((scan) => scan.ms)), megabytes, cpuMs, kubectlMs: median(gets) };
  } finally {
    await Promise.all([sandbox.close(), kubernetes.close()]);
  }
}

const small = await measure(500);
const large = await measure(5000);
record(
  'Scan of 500 nodes',
  `${seconds(small.ms)}, ${small.megabytes.toFixed(0)} MB; kubectl ${seconds(small.kubectlMs)}`,
);
record('Scan of 5,000 nodes', `${seconds(large.ms)}; kubectl ${seconds(large.kubectlMs)}`, {
  text: 'at most a third of kubectl',
  holds: large.ms <= large.kubectlMs / 3,
});
record(
  'Its processor time',
  `${seconds(large.cpuMs.own)}; the servers ${seconds(large.cpuMs.machine - large.cpuMs.own)}`,
);
record('Its peak memory', `${large.megabytes.toFixed(0)} MB`, {
  text: 'at most 400 MB',
  holds: large.megabytes <= 400,
});
const growth = { time: large.ms / small.ms, memory: large.megabytes / small.megabytes };
record('From 500 to 5,000', `time x${growth.time.toFixed(1)}, memory x${growth.memory.toFixed(1)}`, {
  text: 'no more than x10',
  holds: Math.max(growth.time, growth.memory) <= 10,
});
