// Diagnostics after an edit, and a 50 MB dump read while hovers are asked for. Both go through the built server.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { dump } from 'js-yaml';
import { lease, machine } from '../../src/sandbox/index.ts';
import { startClient, type Client } from '../../test/assistant/client.ts';
import { nodePoolWith, serviceWith } from '../../test/assistant/samples.ts';
import { median, record, runFlotsam, seconds } from './measure.ts';

const EDITED_LINES = 2000;
const EDITS = 40;
const DUMP_BYTES = 50_000_000;
const HOVER_INTERVAL_MS = 20;
const LEAKED = 'aks-general-leak1';

const list = (items: unknown[]): unknown => ({ apiVersion: 'v1', items, kind: 'List' });
const asYaml = (value: unknown): string => dump(value, { noArrayIndent: true, noRefs: true, skipInvalid: true });
const asJson = (value: unknown): string => JSON.stringify(value, null, 4);
const milliseconds = (ms: number): string => `${ms.toFixed(0)} ms`;

/** Healthy machines and one leaked Lease, at least as large as `size` in whatever `measure` counts. */
function dumpOf(write: (value: unknown) => string, size: number, measure: (text: string) => number): string {
  const objectsOf = (index: number): unknown[] => {
    const built = machine(`general-${String(index).padStart(5, '0')}`);
    return [built.node, built.claim, built.lease];
  };
  const each = measure(write(list([...objectsOf(0), ...objectsOf(1)]))) - measure(write(list(objectsOf(0))));
  const objects = Array.from({ length: Math.ceil(size / each) }, (_, index) => objectsOf(index)).flat();
  return write(list([...objects, lease('gone', { labels: { edit: 'x0x' } })]));
}

async function timeEdits(client: Client, name: string, text: string): Promise<void> {
  const document = client.open(name, text);
  const times: number[] = [];
  for (let edit = 0; edit < EDITS; edit++) {
    if ((await document.diagnostics()).length === 0) throw new Error(`Nothing was found in the ${name}.`);
    const startedAt = performance.now();
    document.replace(`x${edit}x`, `x${edit + 1}x`);
    await document.diagnostics();
    times.push(performance.now() - startedAt);
  }
  const slowest = Math.max(...times);
  record(
    `Diagnostics after an edit, ${name} of ${text.split('\n').length} lines`,
    `median ${milliseconds(median(times))}, slowest ${milliseconds(slowest)}`,
    { text: 'within 100 ms', holds: slowest <= 100 },
  );
}

async function timeDump(client: Client, name: string, targetSeconds: number, text: string): Promise<void> {
  const target = (ms: number): { text: string; holds: boolean } => ({
    text: `under ${targetSeconds} s`,
    holds: ms < targetSeconds * 1000,
  });
  const runbook = client.open(`${name}.md`, LEAKED, 'markdown');
  const startedAt = performance.now();
  const read = client.open(name, text).squiggles();
  const finished = read.then(() => performance.now() - startedAt);
  const waits: number[] = [];
  do {
    const askedAt = performance.now();
    if (!(await runbook.hover(LEAKED))) throw new Error('A hover went unanswered.');
    waits.push(performance.now() - askedAt);
  } while (!(await Promise.race([finished, setTimeout(HOVER_INTERVAL_MS)])));
  if ((await read).length !== 1) throw new Error(`Expected one orphan in the ${name}: ${JSON.stringify(await read)}`);

  const ms = await finished;
  const work = `${name}, ${(text.length / 1e6).toFixed(0)} MB`;
  record(`Opening a ${work}`, seconds(ms), target(ms));
  // The first hover waits behind the message that carries the text.
  const [first = NaN, ...rest] = waits;
  record(
    '  Hovers meanwhile',
    `${waits.length} answered: the first in ${milliseconds(first)}, then median ${milliseconds(median(rest))}, slowest ${milliseconds(Math.max(...rest))}`,
    { text: 'still answered', holds: rest.length > 0 && median(rest) < 100 },
  );

  const path = join(folder, 'dump');
  writeFileSync(path, text);
  const scan = await runFlotsam(['scan', '--from', path, '--kind', 'node-lease'], {});
  record('  flotsam scan --from it', `${seconds(scan.ms)}, ${scan.megabytes.toFixed(0)} MB`, target(scan.ms));
}

const folder = mkdtempSync(join(tmpdir(), 'flotsam-bench-'));
const client = await startClient({ folder, env: { HOME: folder, XDG_CONFIG_HOME: folder, FLOTSAM_STATE_DIR: folder } });
try {
  await client.run('flotsam.server.connect', { from: ['test/fixtures/formats/snapshot-v1.json'] });
  const lines = (text: string): number => text.split('\n').length;
  const pair = `${serviceWith(`'{"exposed_ports":{"8080":{}}}'`)}---\n${nodePoolWith()}---\n`;
  const pairs = Array.from({ length: Math.ceil(EDITED_LINES / (lines(pair) - 1)) }, (_, index) =>
    pair.replace(/name: (web|general)/g, `name: x${index === 0 ? '0' : `-${index}`}x`),
  );
  await timeEdits(client, 'manifest with a problem in every object', pairs.join(''));
  await timeEdits(client, 'dump', dumpOf(asYaml, EDITED_LINES, lines));
  await timeDump(
    client,
    'YAML dump',
    12,
    dumpOf(asYaml, DUMP_BYTES, (text) => text.length),
  );
  await timeDump(
    client,
    'JSON dump',
    5,
    dumpOf(asJson, DUMP_BYTES, (text) => text.length),
  );
} finally {
  await client.close();
  rmSync(folder, { recursive: true });
}
