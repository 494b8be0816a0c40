// Runs each benchmark in a process of its own. Arguments choose among them: npm run bench -- scan sweep
import { spawnSync } from 'node:child_process';
import { cpus, totalmem } from 'node:os';

const BENCHMARKS = [
  'startup',
  'scan',
  'rules',
  'sweep',
  'rounds',
  'watch',
  'watch-latency',
  'history',
  'extension',
  'panel',
  'logs',
  'assistant',
];
const NODE_OPTIONS = ['--import', 'tsx', '--expose-gc', '--max-old-space-size=8192'];

const chosen = process.argv.length > 2 ? process.argv.slice(2) : BENCHMARKS;
console.log(
  `${cpus().length} x ${cpus()[0]?.model ?? ''}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
);
for (const name of chosen) {
  if (!BENCHMARKS.includes(name)) throw new Error(`There is no benchmark ${name}. There are ${BENCHMARKS.join(', ')}.`);
  console.log(`\n# ${name}`);
  const { status } = spawnSync(process.execPath, [...NODE_OPTIONS, `scripts/bench/${name}.ts`], { stdio: 'inherit' });
  if (status !== 0) process.exitCode = 1;
}
