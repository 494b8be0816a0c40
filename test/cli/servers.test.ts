import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { commandLine, until } from './support.ts';

test('sandbox prints an environment that reaches it, and cleans up when interrupted', async () => {
  const { start, json } = commandLine();
  const { child, output, ended } = start(['sandbox', '-o', 'sh']);
  await until(() => output.stderr.includes('The sandbox is up') && output.stdout.endsWith('\n'));
  const env = Object.fromEntries(
    [...output.stdout.matchAll(/^export (\w+)='?(.*?)'?$/gm)].map(([, name, value]) => [name, value]),
  );
  const { document } = await json(['scan', '--kind', 'azure-nic'], { env });
  expect(document.summary.verdicts.orphan).toBe(435);

  child.kill('SIGINT');
  expect([(await ended).code, existsSync(env.KUBECONFIG)]).toEqual([0, false]);
});

test('--demo needs no set-up', async () => {
  const { code, document } = await commandLine().json(['scan', '--demo', '--check', '--kind', 'azure-nic']);
  expect([code, document.target.mode, document.summary.verdicts.orphan]).toEqual([3, 'demo', 435]);
});

test('lsp --stdio answers an editor, and ends when told to', async () => {
  const { child, output, ended } = commandLine().start(['lsp', '--stdio']);
  const send = (message: object) => {
    const body = JSON.stringify({ jsonrpc: '2.0', ...message });
    child.stdin.write(`Content-Length: ${body.length}\r\n\r\n${body}`);
  };
  send({ id: 1, method: 'initialize', params: { processId: null, rootUri: null, capabilities: {} } });
  await until(() => output.stdout.includes('"serverInfo"'));
  send({ id: 2, method: 'shutdown' });
  await until(() => output.stdout.includes('"id":2'));
  send({ method: 'exit' });
  const { code, stdout } = await ended;
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^Content-Length: /)]);
});
