import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { allKindsAndRepairs, readHistoryOf } from '../../src/app/index.ts';
import type { Target } from '../../src/engine/model/target.ts';
import { journalPath } from '../../src/files/journal-folder.ts';
import { addLeakedNic, addMachine } from '../../src/sandbox/index.ts';
import { kindTitle } from '../../webview/format.ts';
import { emptySandbox, openSession, sweep } from '../support/session.ts';

test("a target's history is its own, however many sweeps of others came after", async () => {
  const sandbox = await emptySandbox();
  addMachine(sandbox, 'general-aaaaa');
  addLeakedNic(sandbox, 'leak-a');
  const session = await openSession(sandbox.env);
  await sweep(session);
  const { env } = session.host;
  const live = session.target;
  const cluster = live.cluster!;
  const demo: Target = { ...live, mode: 'demo' };
  const namesake: Target = { ...live, cluster: { ...cluster, server: 'https://other', uid: 'other' } };
  const write = (id: string, text: string) => writeFileSync(journalPath(env.FLOTSAM_STATE_DIR!, id), text);
  const actor = { user: 'ana', host: 'laptop', pid: 1, face: 'cli' };
  for (const [id, target] of Object.entries({ 'z-demo': demo, 'z-namesake': namesake })) {
    write(id, JSON.stringify({ type: 'begin', at: '2099-01-01', version: 1, actor, target, items: [] }));
  }
  write('z-torn', '{"type":"beg');

  const targetsIn = async (of: Target) => (await readHistoryOf(env, of, 1)).sweeps.map(({ target }) => target);
  for (const target of [live, demo, namesake]) expect(await targetsIn(target)).toEqual([target]);
  expect(await targetsIn({ ...live, cluster: { ...cluster, name: 'renamed', server: 'https://tunnel' } })).toEqual([
    live,
  ]);
  expect(await targetsIn({ ...live, cluster: { ...cluster, uid: undefined } })).toEqual([live]);
  expect(await targetsIn({ mode: 'files' })).toEqual([]);
  expect((await readHistoryOf(env, live)).unreadable).toEqual([expect.stringContaining('z-torn')]);
});

test.each([
  ['restore-node-finalizer', 'Node finalizer'],
  ['finish-claim', 'NodeClaim'],
  ['neg-finalizer', 'NEG finalizer'],
  ['node', 'Node'],
  ['azure-nic', 'NIC'],
  ['of-a-later-release', 'of-a-later-release'],
])('with nothing connected, a journal’s %s is called %s', (kind, title) => {
  expect(kindTitle(allKindsAndRepairs(), kind)).toBe(title);
});
