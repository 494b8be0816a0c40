import { execFile } from 'node:child_process';
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { replaceFile } from '../../src/files/replace-file.ts';
import { scratchFolder } from '../support/session.ts';

const run = promisify(execFile);
const source = (name: string) => JSON.stringify(new URL(`../../src/files/${name}.ts`, import.meta.url).href);

describe.skipIf(process.platform === 'win32')('a file that is replaced', () => {
  const OLD = 'protect:\n  - name: a\n';
  const LONG = "'x'.repeat(5000)";

  test.each([
    [
      'policy',
      `const { PolicyStore } = await import(${source('policy-store')});
       await new PolicyStore({ user: path, named: [], optional: [] }, []).protect([{ id: ${LONG} }]);`,
    ],
    ['plan', `await (await import(${source('plan-file')})).writePlan(path, { items: [${LONG}] });`],
    ['snapshot', `await (await import(${source('snapshot-file')})).saveSnapshot(path, { items: [${LONG}] });`],
  ])('stays whole when the new %s does not fit', async (_, save) => {
    const folder = scratchFolder();
    const path = join(folder, 'file');
    writeFileSync(path, OLD);
    // The kernel cuts the write short, as on a full disk. Only a full disk sends no signal.
    const script = `process.on('SIGXFSZ', () => {});
      const path = process.argv[1];
      try { ${save} } catch (error) { console.log(error.message); }`;
    const node = [process.execPath, '--import', 'tsx', '--input-type=module', '-e', script, path];
    const { stdout } = await run('sh', ['-c', 'ulimit -f 2 && exec "$@"', 'sh', ...node], {
      env: { ...process.env, TSX_DISABLE_CACHE: '1' },
    });

    expect(stdout).toContain(`${path}: it would pass the limit`);
    expect(readFileSync(path, 'utf8')).toBe(OLD);
    expect(readdirSync(folder)).toEqual(['file']);
  });

  test('keeps its mode and the link that leads to it', async () => {
    const folder = scratchFolder();
    const [file, link] = [join(folder, 'file'), join(folder, 'link')];
    writeFileSync(file, OLD);
    chmodSync(file, 0o660);
    symlinkSync(file, link);

    await replaceFile(link, 'new');

    expect([readFileSync(file, 'utf8'), statSync(file).mode & 0o777]).toEqual(['new', 0o660]);
    expect(lstatSync(link).isSymbolicLink()).toBe(true);
  });

  test('may be a pipe', async () => {
    const pipe = join(scratchFolder(), 'pipe');
    await run('mkfifo', [pipe]);
    const [{ stdout }] = await Promise.all([run('cat', [pipe]), replaceFile(pipe, 'new')]);
    expect([stdout, statSync(pipe).isFIFO()]).toEqual(['new', true]);
  });
});
