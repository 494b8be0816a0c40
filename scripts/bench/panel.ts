// 50,000 resources, from the sandbox through the server and the extension to the panel of a real workbench.
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout } from 'node:timers/promises';
import { connect } from '../../src/app/index.ts';
import { Outbox } from '../../src/extension/panel/outbox.ts';
import { sendReports } from '../../src/extension/panel/target-messages.ts';
import { addLeakedNic, addMachine, startSandbox } from '../../src/sandbox/index.ts';
import { panelOf } from '../../test/real/panel-support.ts';
import { startWorkbench, type Workbench } from '../../test/real/support/workbench.ts';
import { claimName } from './fleet.ts';
import { record } from './measure.ts';

const ROWS = 50_000;
/** The machine that binds the scope is a VM, a NIC and a Lease. */
const LEAKS = ROWS - 3;
const SCAN_LIMIT_MS = 600_000;
const SEARCHES = ['leaked-00a', 'a', 'nothing attached gone', 'leaked-0', 'general', ''];

/** Runs in the page. Times each change of the table, from its cause until the frame that shows it is painted. */
const STOPWATCH = `
  window.paints = [];
  let arrivedAt, causedAt;
  addEventListener('message', ({ data }) => {
    if (data.list !== 'resources') return;
    arrivedAt ??= performance.now();
    if (data.offset === 0 || data.offset + data.items.length === data.total) causedAt = performance.now();
  }, true);
  for (const type of ['input', 'click']) addEventListener(type, (event) => (causedAt = event.timeStamp), true);
  new MutationObserver(() => {
    if (causedAt === undefined || !document.querySelector('[role=row][aria-selected]')) return;
    const from = causedAt;
    causedAt = undefined;
    requestAnimationFrame(() => setTimeout(() => {
      paints.push({ ms: performance.now() - from, sinceFirstChunkMs: performance.now() - arrivedAt });
    }));
  }).observe(document.body, { subtree: true, childList: true, attributes: true, characterData: true });
`;

interface Paint {
  ms: number;
  sinceFirstChunkMs: number;
}

const sandbox = await startSandbox({ throttle: false });
addMachine(sandbox, 'general-aaaaa');
for (let index = 0; index < LEAKS; index++) addLeakedNic(sandbox, claimName('leaked', index), { addresses: 1 });
const workbench = await startWorkbench({ env: sandbox.env });
try {
  await measurePage(workbench);
  await measureHost(workbench.env);
} finally {
  await workbench.close();
  await sandbox.close();
}

async function measurePage(bench: Workbench): Promise<void> {
  const panel = panelOf(bench);
  await bench.command('Flotsam: Open Panel');
  await panel.tab('Resources').click();
  const frame = await panel.frame();
  const paintsUpTo = async (count: number): Promise<Paint[]> => {
    while ((await frame.evaluate<number>('paints.length')) < count) await setTimeout(200);
    return frame.evaluate<Paint[]>('paints.splice(0)');
  };
  await frame.evaluate(`{${STOPWATCH}}`);
  await bench.connect(sandbox.contexts[0] ?? '');
  await panel.text('50,000 of 50,000 resources').waitFor({ timeout: SCAN_LIMIT_MS });

  const [first, whole] = await paintsUpTo(2);
  judge('First rows painted, after the first chunk arrived', first?.ms, 200);
  judge('All 50,000 painted, after the last chunk arrived', whole?.ms, 200);
  record('From the first chunk until all 50,000 are painted', `${whole?.sinceFirstChunkMs.toFixed(0) ?? '?'} ms`);

  const slowestSearch = async (): Promise<number> => {
    const paints: Paint[] = [];
    for (const search of SEARCHES) {
      await panel.search.fill(search);
      paints.push(...(await paintsUpTo(1)));
    }
    return Math.max(...paints.map(({ ms }) => ms));
  };
  judge(`Filtering, the slowest of ${SEARCHES.length} searches`, await slowestSearch(), 100);
  await panel.button('Age').click();
  record('Sorting by age', `${(await paintsUpTo(1))[0]?.ms.toFixed(0) ?? '?'} ms`);
  judge('Filtering while sorted, the slowest', await slowestSearch(), 100);
}

/** The host's own code, here and not in the extension host, with the serialising that VS Code does for each message. */
async function measureHost(env: Record<string, string | undefined>): Promise<void> {
  const session = await connect({}, { face: 'editor', env });
  const { report: scan } = await session.scan();
  await session.close();
  const resourceIds = scan.resources.map(({ id }) => id);
  const cause = { code: 'all', confidence: 'likely', summary: '', explanation: '', remedy: '', resourceIds } as const;

  gc?.();
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  await setTimeout(10);
  await new Promise<void>((resolve) => {
    const outbox = new Outbox((message) => {
      if (message.type === 'navigate') resolve();
      return Promise.resolve(Buffer.from(JSON.stringify(message)));
    });
    sendReports(outbox, { scan, causes: [cause], aim: {}, identities: {} });
    outbox.send({ type: 'navigate', to: { view: 'resources' } });
  });
  delay.disable();
  judge('The longest that sending them blocks the host', delay.max / 1e6, 50);
}

function judge(work: string, ms = NaN, limitMs: number): void {
  record(work, `${ms.toFixed(0)} ms`, { text: `under ${limitMs} ms`, holds: ms < limitMs });
}
