// The packaged extension in code-server: how long it takes to activate, and how long a large scan blocks its host.
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { formatNumber } from '../../src/common/text.ts';
import { startSandbox } from '../../src/sandbox/index.ts';
import { prepareSuite } from '../../test/real/extension-host/prepare.ts';
import type { Timings } from '../../test/real/extension-host/timings.ts';
import { startWorkbench } from '../../test/real/support/workbench.ts';
import { plantFleet } from './fleet.ts';
import { median, record } from './measure.ts';

const MACHINES = 5000;
const RUNS = 3;
const SETTLE_MS = 4000;
const VIEWPORT = { width: 1400, height: 1600 };
const MAX_ACTIVATION_MS = 100;
const MAX_BLOCK_MS = 50;

/** Text that only the code of a cloud's or Kubernetes' client holds. */
const SDK_MARKS = /x-ms-client-request-id|GOOGLE_APPLICATION_CREDENTIALS|AWS_ACCESS_KEY_ID|certificate-authority-data/;

const folder = await mkdtemp(join(tmpdir(), 'flotsam-bench-'));

/** Loading the bundle and running `activate`, and nothing else. */
async function timeOwnActivation(): Promise<number> {
  const marks = await prepareSuite('activation', await mkdtemp(join(folder, 'run-')));
  const editor = await startWorkbench({ env: marks.env, suite: marks.path });
  try {
    return Math.round(await marks.result<number>());
  } finally {
    await editor.close();
  }
}

/** Includes the loading of the extensions that start in the same batch, before this one. */
async function timeListedActivation(): Promise<number> {
  const editor = await startWorkbench({ viewport: VIEWPORT });
  try {
    await editor.page.waitForTimeout(SETTLE_MS);
    await editor.page
      .getByRole('tab', { name: /^Flotsam/ })
      .first()
      .click();
    await editor.page.waitForTimeout(SETTLE_MS);
    await editor.command('Developer: Show Running Extensions');
    const row = editor.page.locator('.runtime-extensions-editor .monaco-list-row', { hasText: 'Flotsam' });
    return Number(/Activation: (\d+)ms/.exec(await row.innerText())?.[1]);
  } finally {
    await editor.close();
  }
}

const [own, listed]: [number[], number[]] = [[], []];
for (let round = 0; round < RUNS; round++) {
  own.push(await timeOwnActivation());
  listed.push(await timeListedActivation());
}
for (const [work, times] of [
  ["Activation, Flotsam's own part", own],
  ['Activation, as Show Running Extensions lists it', listed],
] as const) {
  record(work, `median of ${times.join(', ')} ms`, {
    text: `under ${MAX_ACTIVATION_MS} ms`,
    holds: median(times) < MAX_ACTIVATION_MS,
  });
}

const sandbox = await startSandbox({ throttle: false });
plantFleet(sandbox, MACHINES);
const suite = await prepareSuite('timings', folder);
const workbench = await startWorkbench({
  env: { ...sandbox.env, ...suite.env },
  suite: suite.path,
  viewport: VIEWPORT,
});
try {
  const { serversBeforeConnect, serversByConnect, scanBlockMs } = await suite.result<Timings>();
  const isLazy = serversBeforeConnect === 0 && serversByConnect === 1;
  const hasSdk = SDK_MARKS.test(await readFile('dist/extension.cjs', 'utf8'));
  record('After activation', `${isLazy ? 'no' : 'a'} server, ${hasSdk ? 'a' : 'no'} client in the bundle`, {
    text: 'neither',
    holds: isLazy && !hasSdk,
  });

  const scans = [...(await workbench.log()).matchAll(/Scanned demo-aks: (.*)\./g)];
  const verdicts = scans[1]?.[1];
  if (!verdicts?.includes(`${formatNumber(MACHINES)} orphan`))
    throw new Error(`The scan failed:\n${await workbench.log()}`);
  record(`Longest block of the extension host in a scan (${verdicts})`, `${scanBlockMs.toFixed(0)} ms`, {
    text: `under ${MAX_BLOCK_MS} ms`,
    holds: scanBlockMs < MAX_BLOCK_MS,
  });
} finally {
  await workbench.close();
  await sandbox.close();
  await rm(folder, { recursive: true, force: true });
}
