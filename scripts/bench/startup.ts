import { statSync } from 'node:fs';
import { median, record, run } from './measure.ts';

const RUNS = 31;

const [bare, help]: [number[], number[]] = [[], []];
for (let round = 0; round < RUNS; round++) {
  bare.push((await run(process.execPath, ['-e', '0'])).ms);
  help.push((await run(process.execPath, ['dist/cli.js', '--help'])).ms);
}
record('flotsam --help', `${median(help).toFixed(0)} ms; node -e 0 ${median(bare).toFixed(0)} ms`, {
  text: 'at most twice',
  holds: median(help) <= 2 * median(bare),
});

const megabytes = statSync('flotsam.vsix').size / 1e6;
record('VSIX', `${megabytes.toFixed(2)} MB`, { text: 'under 3 MB', holds: megabytes < 3 });
