// `npm run demo`: drives the built command line against the demo sandbox, then checks the sandbox's own state.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import picocolors from 'picocolors';
import { startDemo, type Demo } from '../src/sandbox/index.ts';

const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));
/** All that the command line gets of the user's environment, so that it can reach nothing of theirs. */
const INHERITED = ['PATH', 'SystemRoot', 'TERM', 'COLUMNS', 'NO_COLOR', 'FORCE_COLOR'];

const demo = await startDemo();
// The terminal sends Ctrl-C to the command line too. It stops, and the sandbox is closed below.
process.on('SIGINT', () => undefined);
try {
  await tour(demo);
} catch (error) {
  console.error(picocolors.red(`\nThe demo failed: ${error instanceof Error ? error.message : String(error)}`));
  process.exitCode = 1;
} finally {
  await demo.close();
}

async function tour(sandbox: Demo): Promise<void> {
  const { azure, cluster, planted } = sandbox;
  const leaked = new Set(planted.fleet.leakedNics);
  const before = azure.names('nic');
  console.log(
    `A simulated AKS cluster on 127.0.0.1 has ${before.length} NICs, and Karpenter leaked ${leaked.size} of them.`,
  );
  console.log('Nothing here touches a real cluster or cloud.');

  await flotsam(sandbox, 'scan');
  await flotsam(sandbox, 'sweep', '--dry-run');
  const writes = azure.traffic.writes().length + cluster.traffic.writes().length;
  if (writes > 0) throw new Error(`the scan and the dry run sent ${writes} writes.`);
  await flotsam(sandbox, 'sweep', '--yes');
  await flotsam(sandbox, 'scan', '--check');

  const after = new Set(azure.names('nic'));
  const left = [...leaked].filter((name) => after.has(name));
  const lost = before.filter((name) => !leaked.has(name) && !after.has(name));
  if (lost.length > 0) throw new Error(`NICs that had not leaked are gone: ${lost.join(', ')}.`);
  if (left.length > 0) throw new Error(`leaked NICs remain: ${left.join(', ')}.`);
  const verdict = `the ${leaked.size} leaked NICs are gone, and the other ${after.size} are still there.`;
  console.log(picocolors.green(`\nChecked against the sandbox's own state: ${verdict}`));
  console.log('To look around yourself: node dist/cli.js diagnose --demo');
  console.log('To see leaks and both races as they happen: node dist/cli.js watch --demo');
}

async function flotsam({ env, directory }: Demo, ...words: string[]): Promise<void> {
  console.log(picocolors.bold(`\n$ flotsam ${words.join(' ')}\n`));
  const child = spawn(process.execPath, [CLI, ...words, '--rows', '3'], {
    cwd: directory,
    stdio: ['ignore', 'inherit', 'inherit'],
    env: {
      ...Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
      ...env,
      HOME: directory,
      XDG_CONFIG_HOME: directory,
      FLOTSAM_STATE_DIR: join(directory, 'state'),
    },
  });
  const [code] = (await once(child, 'close')) as [number | null];
  if (code !== 0) throw new Error(`flotsam ${words.join(' ')} exited with ${code ?? 'a signal'}.`);
}
