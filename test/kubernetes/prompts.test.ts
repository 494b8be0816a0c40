import { describe, expect, onTestFinished, test } from 'vitest';
import type { CancellationToken } from 'vscode-languageserver/node.js';
import type { Prompt } from '../../src/app/index.ts';
import type { Clock } from '../../src/engine/model/ports.ts';
import { MINUTE } from '../../src/common/time.ts';
import { KubeCredentials } from '../../src/providers/kubernetes/client/credentials.ts';
import { resolveContext } from '../../src/providers/kubernetes/client/kubeconfig.ts';
import { leakyCluster, until } from '../cli/support.ts';
import { startClient } from '../server/client.ts';
import { DEVICE_CODE, deviceCodeLogin } from '../support/plugin.ts';
import { scratchFolder } from '../support/session.ts';

async function setUp() {
  const world = await leakyCluster(0);
  return { ...world, login: deviceCodeLogin(world.sandbox, scratchFolder()) };
}

describe('in the terminal', () => {
  test('a device code shows while the plugin waits, without its token, and stdout stays one document', async () => {
    const { start, login, cluster } = await setUp();
    const { output, ended } = start(['scan', '-o', 'json', '--kubeconfig', login.kubeconfig]);
    await until(() => output.stderr.includes(DEVICE_CODE));
    login.signIn();
    const { stdout, stderr } = await ended;
    expect([JSON.parse(stdout).complete, login.pids().length]).toEqual([true, 1]);
    expect(stderr).not.toContain(cluster.token);
    expect(stderr).not.toContain('[1m');
  });

  test('one Ctrl-C ends the wait and the plugin', async () => {
    const { start, login } = await setUp();
    const { child, output, ended } = start(['scan', '--kubeconfig', login.kubeconfig]);
    await until(() => output.stderr.includes(DEVICE_CODE));
    child.kill('SIGINT');
    expect(await ended).toMatchObject({ code: 1, stderr: expect.stringContaining('Interrupted') });
    await until(() => !login.isWaiting());
  });
});

describe('in the editor', () => {
  async function withEditor() {
    const { sandbox, login } = await setUp();
    const client = await startClient(sandbox.env);
    const shown: { text: string; ended: CancellationToken; cancel: () => void }[] = [];
    client.rpc.onRequest(
      'flotsam/prompt',
      ({ text }: Prompt, ended: CancellationToken) =>
        new Promise((resolve) => shown.push({ text, ended, cancel: () => resolve({ cancelled: true }) })),
    );
    const opened = client.open({ options: { kubeconfig: login.kubeconfig } });
    await until(() => shown.length === 1);
    return { sandbox, login, client, shown, opened };
  }

  test('the prompt lasts as long as the sign-in, and a timer’s waits for somebody to attend', async () => {
    const { sandbox, login, client, shown, opened } = await withEditor();
    expect([shown[0].text, shown[0].ended.isCancellationRequested]).toEqual([
      `cached: {"access_token":"[hidden]"}\n${DEVICE_CODE}`,
      false,
    ]);
    login.signIn();
    const { targetId } = await opened;
    expect(shown[0].ended.isCancellationRequested).toBe(true);

    const renew = sandbox.cluster.expireToken();
    const timed = client.request('flotsam/scan', { targetId, background: true });
    await until(() => login.pids().length === 2);
    await new Promise((resolve) => setTimeout(resolve, 1000));
    expect(shown).toHaveLength(1);
    const asked = client.request('flotsam/doctor', { targetId });
    await until(() => shown.length === 2);
    renew();
    login.signIn();
    await asked;
    expect([(await timed).report.complete, login.pids().length]).toEqual([true, 2]);
  });

  test('cancelling the prompt ends the plugin', async () => {
    const { login, shown, opened } = await withEditor();
    shown[0].cancel();
    await expect(opened).rejects.toMatchObject({
      message: expect.stringContaining('sign-in was cancelled'),
      data: { kind: 'signed-out' },
    });
    await until(() => !login.isWaiting());
  });
});

test('a slow sign-in gets no second one beside it, and is ended at the time limit', async () => {
  const { login } = await setUp();
  let now = 0;
  const sleepers: (() => void)[] = [];
  const clock: Clock = { now: () => now, sleep: () => new Promise((wake) => sleepers.push(wake)) };
  const prompts: Prompt[] = [];
  const credentials = new KubeCredentials(resolveContext(login, {}), {}, clock, (prompt) => prompts.push(prompt));
  onTestFinished(() => credentials.close());

  const first = credentials.fresh();
  await until(() => prompts.length === 1);
  now += 1.5 * MINUTE;
  expect(credentials.fresh()).toBe(first);
  sleepers[0]();
  await expect(first).rejects.toThrow('no credential in time');
  await until(() => !login.isWaiting());

  expect(credentials.fresh()).toBe(first);
  now += 0.1 * MINUTE;
  login.signIn();
  expect((await credentials.fresh()).headers).toHaveProperty('Authorization');
});
