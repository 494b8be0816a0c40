// Prints the surface of a built checkout: tsx test/released/record.ts FOLDER > test/fixtures/released/COMMIT.json
import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { startDemo } from '../../src/sandbox/demo.ts';
import { surfaceOf, type Run } from './surface.ts';

const [checkout] = process.argv.slice(2);
const demo = await startDemo({ throttle: false });
const options = { cwd: demo.directory, env: { ...demo.env, HOME: demo.directory }, maxBuffer: Infinity };
const run: Run = (words) =>
  new Promise((done) => {
    const child = execFile(process.execPath, [resolve(checkout, 'dist/cli.js'), ...words], options, (_, stdout) =>
      done({ code: child.exitCode, stdout }),
    );
  });
console.log(JSON.stringify(await surfaceOf(run, resolve(checkout, 'package.json'), demo), null, 2));
await demo.close();
