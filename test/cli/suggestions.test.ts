import { expect, test } from 'vitest';
import { commandLine } from './support.ts';

const run = (words: string[]) => commandLine().run(words);
const commandsIn = (text: string) => text.match(/flotsam (scan|explain|diagnose|sweep|delete|repair)\b.*/g) ?? [];

test.each(['demo-aks', 'demo-gke', 'demo-eks'])(
  'every command suggested on %s keeps a longer grace',
  async (context) => {
    const target = ['--demo', '--context', context, '--grace', '30d'];
    const outputs = await Promise.all(['scan', 'diagnose'].map((command) => run([command, ...target])));
    const commands = outputs.flatMap(({ stdout }) => commandsIn(stdout));
    expect(commands.length).toBeGreaterThan(1);
    for (const command of commands) expect(command.match(/--grace \S+/g), command).toEqual(['--grace 30d']);
  },
);

test('a suggestion that names a kind does not shorten a grace that the user left whole', async () => {
  const { stdout } = await run(['diagnose', '--demo', '--grace', '0']);
  expect(commandsIn(stdout)).toContain('flotsam sweep --kind node-lease --demo');
});

test('each missing log is named with its own flag', async () => {
  const { stdout } = await run(['diagnose', '--demo', '--context', 'demo-gke']);
  expect(stdout.replace(/\s+/g, ' ')).toMatch(/Karpenter log\. .* Use --logs\. .*audit log\. .* Use --audit-log\./);
});

test('how to keep a volume is said before it is deleted, and not after', async () => {
  const target = ['--demo', '--context', 'demo-eks'];
  const { resources } = JSON.parse((await run(['scan', '--kind', 'aws-volume', '-o', 'json', ...target])).stdout);
  const { name } = resources.find(({ verdict }) => verdict === 'review');
  const words = ['delete', name, '--confirm', name, ...target];
  expect((await run([...words, '--dry-run'])).stdout).toContain('To keep a copy');
  const { stdout } = await run([...words, '--yes']);
  expect(stdout).toContain('Deleted 1 volume');
  expect(stdout).not.toContain('To keep a copy');
});
