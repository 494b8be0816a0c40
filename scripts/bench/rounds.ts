// Whether memory stays flat over many rounds of scan and sweep, in the command line and in the server.
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { createMessageConnection } from 'vscode-languageserver/node.js';
import type { SweepReport } from '../../src/engine/sweep/result.ts';
import type { ResultOf, Method, Params } from '../../src/protocol/messages.ts';
import { addLeakedNic, startSandbox } from '../../src/sandbox/index.ts';
import { claimName, plantFleet } from './fleet.ts';
import { record } from './measure.ts';

const MACHINES = 1000;
const ROUNDS = { early: 10, last: 40 };
/** Far less than one scan, which is what a leak would keep of each round. */
const MAX_GROWTH_MEGABYTES = 5;

/** Makes a Node process answer any message with the heap that survives a collection. */
const REPORT_HEAP = `data:text/javascript,process.on("message",()=>{gc();process.send(process.memoryUsage().heapUsed)})`;
const NODE_OPTIONS = ['--max-old-space-size=200', '--expose-gc', '--import', REPORT_HEAP];

type Child = ChildProcess & { stdin: Writable; stdout: Readable };
type Round = () => Promise<SweepReport>;

function commandLineRounds({ stdout }: Child): Round {
  const lines = createInterface(stdout)[Symbol.asyncIterator]();
  return async () => JSON.parse(String((await lines.next()).value)) as SweepReport;
}

async function serverRounds({ stdin, stdout }: Child): Promise<Round> {
  const rpc = createMessageConnection(stdout, stdin);
  rpc.onRequest('flotsam/chunk', () => null);
  rpc.onClose(() => rpc.dispose());
  rpc.listen();
  await rpc.sendRequest('initialize', { capabilities: {}, initializationOptions: { isTrusted: true } });
  await rpc.sendNotification('initialized', {});
  let call = 0;
  const request = <M extends Method>(method: M, params: Params<M>): Promise<ResultOf<M>> =>
    rpc.sendRequest(method, { ...params, call: ++call });

  const { id: targetId } = await request('flotsam/connect', { options: {} });
  return async () => {
    await request('flotsam/scan', { targetId });
    const { planId } = await request('flotsam/plan', { targetId, of: { type: 'sweep' } });
    await request('flotsam/dryRun', { targetId, planId });
    return request('flotsam/apply', { targetId, planId, approval: {} });
  };
}

async function measure(work: string, args: string[], start: (child: Child) => Round | Promise<Round>): Promise<void> {
  const sandbox = await startSandbox({ throttle: false });
  plantFleet(sandbox, MACHINES, { leaks: 0 });
  const home = mkdtempSync(join(tmpdir(), 'flotsam-bench-'));
  const child = spawn(process.execPath, [...NODE_OPTIONS, ...args], {
    env: { ...sandbox.env, PATH: process.env.PATH, HOME: home },
    stdio: ['pipe', 'pipe', 'ignore', 'ipc'],
  }) as Child;
  const heapMegabytes = async (): Promise<number> => {
    child.send('heap');
    return Number((await once(child, 'message'))[0]) / 2 ** 20;
  };
  try {
    const nextRound = await start(child);
    let early = NaN;
    for (let round = 1; round <= ROUNDS.last; round++) {
      addLeakedNic(sandbox, claimName('leaked', round));
      const { results } = await nextRound();
      if (!results.some(({ outcome }) => outcome === 'deleted')) throw new Error(`Round ${round} deleted nothing.`);
      if (round === ROUNDS.early) early = await heapMegabytes();
    }
    const last = await heapMegabytes();
    record(
      work,
      `${early.toFixed(1)} MB after round ${ROUNDS.early}, ${last.toFixed(1)} MB after round ${ROUNDS.last}`,
      {
        text: `grows by at most ${MAX_GROWTH_MEGABYTES} MB`,
        holds: last - early <= MAX_GROWTH_MEGABYTES,
      },
    );
  } finally {
    child.kill('SIGKILL');
    await sandbox.close();
    rmSync(home, { recursive: true, force: true });
  }
}

await measure(
  'Heap of sweep --every',
  ['dist/cli.js', 'sweep', '--every', '1s', '--yes', '-o', 'json'],
  commandLineRounds,
);
await measure('Heap of the server', ['dist/server.js'], serverRounds);
