// What `flotsam watch` costs beside 5,000 Nodes that renew their Leases, on a real API server. Azure is the sandbox.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { formatNumber } from '../../src/common/text.ts';
import { MINUTE, SECOND } from '../../src/common/time.ts';
import type { WatchEvent } from '../../src/report/watch-documents.ts';
import { ago, lease, microTimeAgo, startSandbox, type KubeObject } from '../../src/sandbox/index.ts';
import { merge } from '../../src/sandbox/json.ts';
import { startKubernetes } from '../../test/real/support/kubernetes.ts';
import { plantFleet } from './fleet.ts';
import { median, record, seconds } from './measure.ts';

const NODES = 5000;
const MINUTES = Number(process.env.WATCH_MINUTES ?? 15);
/** A kubelet's own periods. */
const [RENEWAL_MS, STATUS_MS] = [10 * SECOND, 5 * MINUTE];
const STEP_MS = 10;
/** Resident memory rises and falls with each list of the cloud, so the peaks of thirds are compared. */
const MAX_GROWTH = 1.1;

/** Makes a Node process answer any message with what it has used. */
const REPORT_USAGE = `data:text/javascript,process.on("message",()=>process.send({...process.resourceUsage(),rss:process.memoryUsage.rss()}))`;

const [sandbox, kubernetes] = await Promise.all([startSandbox(), startKubernetes()]);
plantFleet(sandbox, NODES, { leaks: 0 });
const [leases, nodes] = [sandbox.cluster.list('leases'), sandbox.cluster.list('nodes')];
for (const { metadata } of leases) sandbox.cluster.stopRenewing(metadata.name);
await kubernetes.load(sandbox.cluster);

const stop = new AbortController();
let renewals = 0;

/** Writes each object once a period, evenly spread. Straight into etcd, which leaves a core to the watch. */
async function beat(
  objects: KubeObject[],
  periodMs: number,
  beaten: (object: KubeObject) => KubeObject,
): Promise<void> {
  const startedAt = performance.now();
  let sent = 0;
  while (!stop.signal.aborted) {
    await sleep(STEP_MS);
    const due = Math.floor(((performance.now() - startedAt) / periodMs) * objects.length) - sent;
    const batch = Array.from({ length: due }, (_, index) => objects[(sent + index) % objects.length] ?? []).flat();
    await kubernetes.putBackdated(...batch.map(beaten));
    sent += due;
    if (objects === leases) renewals = sent;
  }
}

function reported(node: KubeObject): KubeObject {
  const { conditions } = node.status as { conditions: object[] };
  return merge(node, { status: { conditions: conditions.map((each) => ({ ...each, lastHeartbeatTime: ago(0) })) } });
}

const beating = Promise.all([
  beat(leases, RENEWAL_MS, (each) => merge(each, { spec: { renewTime: microTimeAgo(0) } })),
  beat(nodes, STATUS_MS, reported),
]);
const home = mkdtempSync(join(tmpdir(), 'flotsam-bench-'));
const child = spawn(process.execPath, ['--import', REPORT_USAGE, 'dist/cli.js', 'watch', '-o', 'json'], {
  env: { ...sandbox.env, ...kubernetes.env, PATH: process.env.PATH, HOME: home },
  stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
});
const events: WatchEvent[] = [];
const lines = createInterface(child.stdout as Readable).on('line', (line) =>
  events.push(JSON.parse(line) as WatchEvent),
);

async function waitFor(isIt: (event: WatchEvent) => boolean): Promise<void> {
  while (!events.some(isIt)) await once(lines, 'line', { signal: AbortSignal.timeout(5 * MINUTE) });
}

async function usage(): Promise<{ at: number; cpuMs: number; megabytes: number; peak: number; renewals: number }> {
  child.send('usage');
  const [used] = (await once(child, 'message')) as [NodeJS.ResourceUsage & { rss: number }];
  const cpuMs = (used.userCPUTime + used.systemCPUTime) / 1000;
  return { at: performance.now(), cpuMs, megabytes: used.rss / 2 ** 20, peak: used.maxRSS / 1024, renewals };
}

/** How long a leak that the cluster alone shows takes to be told. */
async function timeToTell(name: string): Promise<number> {
  const startedAt = performance.now();
  await kubernetes.putBackdated(lease(name));
  await waitFor((event) => event.type === 'verdict' && event.resource.name === name);
  return performance.now() - startedAt;
}

try {
  await waitFor(({ type }) => type === 'scan');
  const first = await usage();
  const resident: number[] = [];
  while (performance.now() - first.at < MINUTES * MINUTE) {
    await sleep(SECOND);
    resident.push((await usage()).megabytes);
    sandbox.azure.traffic.clearLog();
  }
  const last = await usage();
  const noise = events.find((event) => event.type !== 'scan' || !event.complete);
  if (noise) throw new Error(`A healthy cluster raised ${JSON.stringify(noise)}`);
  const delays: number[] = [];
  for (let leak = 0; leak < 9; leak++) delays.push(await timeToTell(`leak-${leak}`));

  const tookMs = last.at - first.at;
  const share = (last.cpuMs - first.cpuMs) / tookMs;
  const rate = Math.round(((last.renewals - first.renewals) / tookMs) * SECOND);
  const third = Math.ceil(resident.length / 3);
  const [early = NaN, middle = NaN, late = NaN] = [0, 1, 2].map((part) =>
    Math.max(...resident.slice(part * third, (part + 1) * third)),
  );
  record(
    `Watch of ${formatNumber(NODES)} Nodes for ${MINUTES} min, ${rate} renewals a second`,
    `${(share * 100).toFixed(1)}% of one core`,
    {
      text: 'under 15%',
      holds: share < 0.15,
    },
  );
  record('Its peak memory', `${last.peak.toFixed(0)} MB`, { text: 'under 400 MB', holds: last.peak < 400 });
  record('The peak of each third', `${[early, middle, late].map((each) => each.toFixed(0)).join(', ')} MB`, {
    text: 'the last within a tenth of the first',
    holds: late <= early * MAX_GROWTH,
  });
  record('From a new leak to its line', `median ${seconds(median(delays))}, slowest ${seconds(Math.max(...delays))}`, {
    text: 'within 2 s',
    holds: Math.max(...delays) <= 2 * SECOND,
  });
} finally {
  child.kill('SIGKILL');
  stop.abort();
  await beating;
  await Promise.all([sandbox.close(), kubernetes.close()]);
  rmSync(home, { recursive: true, force: true });
}
