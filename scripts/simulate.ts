// Runs the schedules of test/simulation across processes, or replays one. See docs/simulation.md.
import { fork } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { messageOf } from '../src/common/errors.ts';
import { runSchedule } from '../test/simulation/schedule.ts';
import { flotsam } from '../test/simulation/sweeper.ts';
import { addTotals, noTotals, type Counts, type Totals } from '../test/simulation/totals.ts';

const USAGE = 'Usage: npm run simulate -- [COUNT] [--from SEED] [--workers N], or npm run simulate -- --seed SEED';
const DEFAULT_COUNT = 1_000_000;
const SCHEDULES_PER_JOB = 1000;
const PROGRESS_EVERY = 50_000;

try {
  process.exitCode = (await main()) ? 0 : 1;
} catch (error) {
  console.error(`${messageOf(error)}\n${USAGE}`);
  process.exitCode = 2;
}

/** Whether the oracle found nothing wrong. */
async function main(): Promise<boolean> {
  const text = { type: 'string' } as const;
  const { values, positionals } = parseArgs({
    options: { seed: text, from: text, workers: text },
    allowPositionals: true,
  });
  if (values.seed !== undefined) return replay(wholeNumber(values.seed));

  const count = wholeNumber(positionals[0] ?? DEFAULT_COUNT);
  const firstSeed = wholeNumber(values.from ?? 1);
  const workers = Math.min(wholeNumber(values.workers ?? availableParallelism()), Math.ceil(count / SCHEDULES_PER_JOB));
  const startedAt = performance.now();
  const totals = await runAll(firstSeed, count, workers);
  const seconds = (performance.now() - startedAt) / 1000;

  console.log(`Seeds ${firstSeed} to ${firstSeed + count - 1} in ${seconds.toFixed(0)} s. Workers: ${workers}.`);
  printTotals(totals);
  return totals.failures.length === 0;
}

function wholeNumber(given: string | number): number {
  const value = Number(given);
  if (!Number.isInteger(value) || value < 1) throw new Error(`${given} is not a whole number above 0.`);
  return value;
}

async function replay(seed: number): Promise<boolean> {
  const { violations } = await runSchedule(seed, flotsam(), { print: console.log });
  console.log(`\nSeed ${seed}. Violations: ${violations.length}.`);
  for (const { breach, detail } of violations) console.log(`  ${breach}: ${detail}`);
  return violations.length === 0;
}

async function runAll(firstSeed: number, count: number, workers: number): Promise<Totals> {
  const totals = noTotals();
  let handedOut = 0;
  let finished = 0;
  const work = (script: string): Promise<void> =>
    new Promise((resolve, reject) => {
      const child = fork(script, { execArgv: ['--max-semi-space-size=32'] });
      const handOut = (): void => {
        const size = Math.min(SCHEDULES_PER_JOB, count - handedOut);
        if (size > 0) child.send({ firstSeed: firstSeed + handedOut, count: size });
        else child.disconnect();
        handedOut += size;
      };
      child.on('message', (part: Totals) => {
        addTotals(totals, part);
        for (const { seed, breach } of part.failures) console.error(`seed ${seed}: ${breach}`);
        finished += sum(part.schedules);
        if (finished % PROGRESS_EVERY === 0) console.error(`${finished} done, ${sum(totals.violations)} violations`);
        handOut();
      });
      child.on('error', reject);
      child.on('exit', (code) => (code === 0 ? resolve() : reject(new Error('A worker ended before its work did.'))));
      handOut();
    });

  const folder = await mkdtemp(join(tmpdir(), 'flotsam-simulation-'));
  try {
    const script = await bundleWorker(folder);
    await Promise.all(Array.from({ length: workers }, () => work(script)));
    return totals;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Under tsx every closure is given its name at run time, which is slow. A bundle also outlasts edits to the sources. */
async function bundleWorker(folder: string): Promise<string> {
  const outfile = join(folder, 'worker.mjs');
  await build({
    entryPoints: [fileURLToPath(new URL('../test/simulation/worker.ts', import.meta.url))],
    outfile,
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    mainFields: ['module', 'main'],
    external: ['*/client/connect.ts'],
    // Bundled CommonJS packages call `require` for Node's own modules.
    banner: { js: "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);" },
  });
  return outfile;
}

function printTotals(totals: Totals): void {
  printCounts('Schedules', totals.schedules);
  printCounts('Schedules with a predicament', totals.predicaments);
  printCounts('Schedules in which each fault struck', totals.faults, false);
  printCounts('Deleted', totals.deleted);
  printCounts('Repaired', totals.repaired);
  printCounts('Lost in the window after the re-check', totals.windowLosses);
  printCounts('The name-only NIC rule, in the Azure schedules with no predicament', totals.upstream, false);
  printCounts('Violations', totals.violations);
  printCounts('Schedules with a violation', totals.failed);
  for (const { seed, breach, detail } of totals.failures) {
    console.log(`${breach}: ${detail}\n  npm run simulate -- --seed ${seed}`);
  }
}

function printCounts(title: string, counts: Counts, hasSum = true): void {
  console.log(`\n${title}${hasSum ? `: ${sum(counts)}` : ''}`);
  for (const key of Object.keys(counts).sort()) console.log(`  ${key.padEnd(34)}${String(counts[key]).padStart(9)}`);
}

function sum(counts: Counts): number {
  return Object.values(counts).reduce((total, count) => total + count, 0);
}
