// Installs the package in each way, outside the checkout, from a copy of the files that git would publish.

import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { commandLine } from '../cli/support.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const QUIET = ['--no-audit', '--no-fund', '--prefer-offline', '--loglevel=error'];

const scratch = mkdtempSync(join(tmpdir(), 'flotsam-install-'));
const repository = join(scratch, 'repository');

beforeAll(async () => {
  const files = (await run(ROOT, 'git', 'ls-files', '-z'))
    .split('\0')
    .filter((file) => file && existsSync(join(ROOT, file)));
  for (const file of files) cpSync(join(ROOT, file), join(repository, file));
  await run(repository, 'git', 'init', '--quiet');
  await run(repository, 'git', 'add', '--all');
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  await run(repository, 'git', ...author, 'commit', '--quiet', '--message=Copy');
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test('the npm tarball installs globally and sweeps the demo', async () => {
  await run(repository, 'npm', 'ci', '--include=dev', '--ignore-scripts', ...QUIET);
  const tarball = (await run(repository, 'npm', 'pack', '--silent', '--pack-destination', scratch))
    .trim()
    .split('\n')
    .at(-1)!;
  rmSync(join(repository, 'node_modules'), { recursive: true });

  const prefix = join(scratch, 'global');
  await run(scratch, 'npm', 'install', '--global', '--prefix', prefix, join(scratch, tarball), ...QUIET);
  await expectUsable(join(prefix, 'lib', 'node_modules', 'flotsam'), join(prefix, 'bin', 'flotsam'));
});

test('a git URL installs into a project and sweeps the demo', async () => {
  const project = join(scratch, 'project');
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{"private": true}');
  await run(project, 'npm', 'install', `git+${pathToFileURL(repository).href}`, ...QUIET);
  await expectUsable(join(project, 'node_modules', 'flotsam'), join(project, 'node_modules', '.bin', 'flotsam'));
});

test('a git URL installs globally with --install-links, and asks for that flag without it', async () => {
  const prefix = join(scratch, 'global-from-git');
  const install = ['install', '--global', '--prefix', prefix, `git+${pathToFileURL(repository).href}`, ...QUIET];
  await expect(run(scratch, 'npm', ...install)).rejects.toThrow('Add --install-links');
  await run(scratch, 'npm', ...install, '--install-links');
  await expectUsable(join(prefix, 'lib', 'node_modules', 'flotsam'), join(prefix, 'bin', 'flotsam'));
});

async function expectUsable(folder: string, bin: string) {
  const contents = readdirSync(folder);
  expect(contents).toEqual(expect.arrayContaining(['dist', 'docs', 'deploy', 'LICENSE']));
  for (const file of ['Chart.yaml', 'alerts.yaml', 'read-rules.yaml', 'templates/_helpers.tpl'])
    expect(existsSync(join(folder, 'deploy/helm/flotsam', file)), file).toBe(true);
  for (const unwanted of ['src', 'test', 'node_modules', 'webview']) expect(contents).not.toContain(unwanted);

  const { code, stdout, stderr } = await commandLine().run(['sweep', '--demo', '--yes'], { launcher: [bin] });
  expect([code, stdout], stderr).toEqual([0, expect.stringContaining('Deleted 435 NICs')]);
}

async function run(cwd: string, command: string, ...words: string[]) {
  // Under `npm run`, these would point the inner npm back at the checkout.
  const env = Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^npm_(config_(local_|global_)?prefix|package_|lifecycle_)/i.test(name),
    ),
  );
  return (await promisify(execFile)(command, words, { cwd, env })).stdout;
}
