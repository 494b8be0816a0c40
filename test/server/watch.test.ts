import { expect, test } from 'vitest';
import type { ConnectParams } from '../../src/protocol/messages.ts';
import { withChange, type Watched } from '../../src/protocol/watch.ts';
import { addLeakedNic, addMachine, azureId, hours, lease } from '../../src/sandbox/index.ts';
import { emptySandbox, outcomesOf, scratchFolder, verdictsOf } from '../support/session.ts';
import { startClient } from './client.ts';

async function watching({ editorSignIn }: Partial<ConnectParams> = {}) {
  const sandbox = await emptySandbox();
  addMachine(sandbox, 'general-alive');
  addLeakedNic(sandbox, 'general-old');
  const client = await startClient({ ...sandbox.env, ...(editorSignIn && { FLOTSAM_AZURE_TOKEN: undefined }) });
  const { targetId } = await client.open({ editorSignIn });
  client.tokenRequests.length = 0;
  await client.request('flotsam/watch', { targetId });
  let held: Watched | undefined;
  async function next() {
    const change = await client.request('flotsam/watchChange', { targetId });
    if (!change) throw new Error('The watch has ended.');
    held = withChange(held, change);
    return { change, ...held };
  }
  /** Asks for the next change as the editor does at once, which says that the last one is shown. */
  const acknowledge = () => void next().catch(() => undefined);
  const refresh = () => client.request('flotsam/refreshWatch', { targetId, background: true });
  const planned = async () => (await client.plan(targetId)).plan.items.map(({ name }) => name);
  return { sandbox, client, targetId, first: await next(), next, acknowledge, refresh, planned };
}

test('a slow client gets the newest update, as a difference, with the incidents of those it skipped', async () => {
  const { sandbox, first, next, refresh } = await watching();
  expect(first.change.incidents).toEqual([]);
  for (let index = 0; index < 40; index++) addLeakedNic(sandbox, `general-n${1000 + index}`);
  await refresh();
  sandbox.cluster.put(lease('aks-general-gone', { ageMs: hours(2), renewedAgoMs: hours(1) }));
  const { version } = await refresh();

  const { change, scan } = await next();
  expect(change.version).toBeGreaterThanOrEqual(version);
  expect(scan.summary.verdicts.orphan).toBe(42);
  expect(scan.resources.filter(({ verdict }) => verdict === 'orphan')).toHaveLength(42);
  expect(change.resources).not.toContainEqual(expect.objectContaining({ name: 'aks-general-old' }));
  expect(change.incidents.map(({ summary }) => summary)).toEqual([
    expect.stringMatching(/^A new leak: .*NICs/),
    expect.stringMatching(/lease/i),
  ]);
});

test('a watch that is resumed tells what leaked meanwhile and what was never shown, and a new one does not', async () => {
  const { sandbox, client, targetId, refresh } = await watching();
  const firstIncidents = async (id: string, options: { wide?: boolean; isResumed?: boolean }) => {
    await client.request('flotsam/watch', { targetId: id, ...options });
    return (await client.request('flotsam/watchChange', { targetId: id }))?.incidents.map(({ summary }) => summary);
  };
  sandbox.cluster.put(lease('aks-general-gone', { ageMs: hours(2), renewedAgoMs: hours(1) }));
  await refresh();
  await refresh();
  for (let index = 0; index < 40; index++) addLeakedNic(sandbox, `burst-n${index}`, { ageMs: 0 });
  const both = [expect.stringMatching(/lease/i), expect.stringMatching(/^A new leak: 40 NICs/)];
  expect(await firstIncidents(targetId, { wide: true, isResumed: true })).toEqual(both);

  // As after Sign In. The client has not asked for another change, so it has not shown that one.
  await client.request('flotsam/disconnect', { targetId });
  const again = (await client.open({})).targetId;
  expect(await firstIncidents(again, { isResumed: true })).toEqual(both);
  expect(await firstIncidents(again, {})).not.toContainEqual(both[0]);
});

test('a plan is made from what the client has shown, however far ahead the watch is', async () => {
  const { sandbox, next, acknowledge, refresh, planned } = await watching();
  addLeakedNic(sandbox, 'general-new');
  await refresh();
  expect(await planned()).toEqual(['aks-general-old']);
  expect(verdictsOf((await next()).scan, 'azure-nic')['aks-general-new']).toBe('orphan');
  expect(await planned()).toEqual(['aks-general-old']);
  acknowledge();
  expect(await planned()).toEqual(['aks-general-new', 'aks-general-old']);
});

test('a delete reads directly, and spares what has come into use since the update', async () => {
  const { sandbox, client, targetId, acknowledge } = await watching();
  acknowledge();
  const { ref } = await client.plan(targetId, { type: 'delete', ids: [azureId('nic', 'aks-general-old')] });
  addMachine(sandbox, 'general-old');
  expect(outcomesOf(await client.request('flotsam/apply', { ...ref, approval: {} }))).toEqual({
    'aks-general-old': 'skipped',
  });
  expect(sandbox.azure.traffic.writes()).toEqual([]);
});

test('a sign-in that is needed is a gap, and never a prompt', async () => {
  const { client, first, refresh } = await watching({ editorSignIn: true });
  await refresh();
  expect(first.change.status.gaps).toContainEqual(expect.objectContaining({ source: 'azure-nics', signedOut: true }));
  expect(new Set(client.tokenRequests.map(({ interactive }) => interactive))).toEqual(new Set([false]));
});

test.each(['flotsam/stopWatching', 'flotsam/disconnect'] as const)('%s ends it', async (method) => {
  const { client, targetId, refresh } = await watching();
  const follow = async () => {
    while (await client.request('flotsam/watchChange', { targetId }));
  };
  await Promise.all([follow(), client.request(method, { targetId })]);
  await expect(refresh()).rejects.toThrow(/no longer/);
});

test('files cannot be watched', async () => {
  const { client, targetId } = await watching();
  const path = `${scratchFolder()}/snapshot.json`;
  await client.request('flotsam/saveSnapshot', { targetId, path });
  const files = await client.open({ options: { from: [path] } });
  await expect(client.request('flotsam/watch', { targetId: files.targetId })).rejects.toThrow(/nothing to watch/);
});
