// How soon a watch tells of a race and of a verdict, on a real API server with the sandbox's Azure.
import { spawn } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { lease, minutes, startSandbox } from '../../src/sandbox/index.ts';
import { startKubernetes } from '../../test/real/support/kubernetes.ts';
import { azureLife, launchRace, leaseRace } from '../../test/real/support/lives.ts';
import { REPLAY_USERS } from '../../test/real/support/replay.ts';
import { WatchLines } from '../../test/real/support/watch-lines.ts';
import { plantFleet } from './fleet.ts';
import { median, record, seconds } from './measure.ts';

const MACHINES = 375;
const TRIALS = 9;
/** Each trial pauses a little longer between its steps, to meet the watch at another point of its rounds. */
const PAUSE_STEP_MS = 130;

const [sandbox, kubernetes] = await Promise.all([
  startSandbox(),
  startKubernetes({ controllers: ['garbagecollector'], users: REPLAY_USERS }),
]);
plantFleet(sandbox, MACHINES);
await kubernetes.load(sandbox.cluster);
// So nothing new is ever in Resource Graph.
sandbox.azure.graph.lagMs = minutes(30);

const child = spawn(process.execPath, ['dist/cli.js', 'watch', '-o', 'json'], {
  env: { ...sandbox.env, ...kubernetes.env, PATH: process.env.PATH, HOME: sandbox.directory },
});
const lines = new WatchLines(child);

type Trial = (name: string, pause: () => Promise<void>) => Promise<() => Promise<{ readAt: number }>>;

/** From the end of `trial`, until the line that it then waits for. */
async function measure(work: string, limitMs: number, trial: Trial): Promise<void> {
  const times: number[] = [];
  for (let index = 0; index < TRIALS; index++) {
    const line = await trial(`trial-${String(index).padStart(5, '0')}`, () => sleep(index * PAUSE_STEP_MS));
    const doneAt = performance.now();
    times.push((await line()).readAt - doneAt);
  }
  const slowest = Math.max(...times);
  record(work, `${seconds(median(times))}, at most ${seconds(slowest)} in ${TRIALS} trials`, {
    text: `within ${limitMs / 1000} s`,
    holds: slowest <= limitMs,
  });
}

try {
  await lines.find('scan', ({ complete }) => complete);
  await measure('The launch race, from the VM to a proven finding', 5000, async (name, pause) => {
    const life = azureLife(kubernetes, sandbox, `launch${name}`);
    await launchRace(life, pause);
    return () => lines.proven('launch-terminate-race', life.claimName);
  });
  await measure('The Lease race, from the ownerless Lease to a proven finding', 5000, async (name, pause) => {
    const life = azureLife(kubernetes, sandbox, `lease${name}`);
    await leaseRace(life, pause);
    return () => lines.proven('node-deleted-before-registered', life.nodeName);
  });
  await measure('From an old, ownerless Lease to its verdict', 2000, async (name, pause) => {
    await pause();
    await kubernetes.putBackdated(lease(name));
    return () => lines.verdict('node-lease', name, 'orphan');
  });
  await measure('From its delete to its line', 2000, async (name, pause) => {
    await pause();
    await kubernetes.request('DELETE', kubernetes.pathOf(lease(name)));
    return () => lines.find('verdict', ({ resource, gone }) => gone === true && resource.name === name);
  });
} finally {
  child.kill('SIGKILL');
  await Promise.all([sandbox.close(), kubernetes.close()]);
}
