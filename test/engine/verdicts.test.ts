import { expect, test } from 'vitest';
import { parseDuration } from '../../src/app/connect/options.ts';
import { GRACE } from '../../src/engine/model/kind.ts';
import { protectionOf } from '../../src/engine/model/policy.ts';
import { shellWord } from '../../src/common/text.ts';
import { HOUR, MINUTE } from '../../src/common/time.ts';
import { toyWorld } from './toy.ts';

test('the first verdict that fits wins', async () => {
  const { world, look } = toyWorld();
  world.add('kept', { marks: { 'flotsam-keep': 'false' } });
  world.add('owned', { createdAt: world.now });
  world.add('new-data', { createdAt: world.now, holdsData: true });
  world.add('holds-kept', { holdsData: true, takes: [{ id: 'disk', marks: { 'flotsam-keep': '' } }] });
  world.add('data', { holdsData: true });
  world.add('leak');
  world.owners.add('kept').add('owned');
  expect((await look()).verdicts).toEqual({
    kept: 'protected',
    owned: 'in-use',
    'new-data': 'in-flight',
    'holds-kept': 'blocked',
    data: 'review',
    leak: 'orphan',
  });

  world.ownersForbidden = true;
  expect((await look()).verdicts).toMatchObject({ kept: 'protected', owned: 'unknown', leak: 'unknown' });
});

test('with no creation time, grace runs from when that unique id was first seen', async () => {
  const { world, look } = toyWorld();
  for (const id of ['same', 'reused']) world.add(id, { createdAt: undefined });
  expect((await look()).verdicts).toEqual({ same: 'in-flight', reused: 'in-flight' });
  world.now += 5 * MINUTE;
  world.add('reused', { createdAt: undefined, uid: 'new' });
  expect((await look()).verdicts).toEqual({ same: 'orphan', reused: 'in-flight' });
});

test('a fast local clock does not shorten a grace', async () => {
  const { world, look } = toyWorld();
  world.add('a', { createdAt: world.now });
  world.serverTime = world.now;
  world.now += HOUR;
  expect((await look()).verdicts).toEqual({ a: 'in-flight' });
});

test.each([
  ['network', 0, [], 'orphan'],
  ['machine', 0, [], 'in-flight'],
  ['machine', 0, ['other'], 'in-flight'],
  ['machine', 0, ['thing'], 'orphan'],
] as const)('--grace on a %s of %i ms with kinds %j gives %s', async (grace, ms, namedKinds, verdict) => {
  const { world, look } = toyWorld({ grace: GRACE[grace] });
  world.add('a', { createdAt: world.now - MINUTE });
  world.grace = { ms, namedKinds: [...namedKinds] };
  expect((await look()).verdicts).toEqual({ a: verdict });
});

test('a resource with no unique id is never planned', async () => {
  const { world, look } = toyWorld();
  world.add('a', { uid: undefined });
  expect((await look()).plan).toMatchObject({ items: [], skipped: [{ id: 'a', refused: true }] });
});

test.each([
  [{ name: 'AKS-GPU-*' }, true],
  [{ name: 'aks-gpu' }, false],
  [{ id: '*/aks-gpu-1' }, true],
  [{ id: '/groups/mc_(eu)[1]/aks-gpu-1' }, true],
  [{ name: '!aks-gpu-1' }, false],
  [{ name: '{web,aks}-*' }, true],
  [{ tag: 'example.com/team' }, true],
  [{ tag: 'example.com/team=m?' }, true],
  [{ tag: 'example.com/team=web' }, false],
  [{ subnet: 'nodes-*', kind: 'azure-nic' }, true],
  [{ subnet: 'nodes-*', kind: 'azure-vm' }, false],
  [{ namespace: '*' }, false],
])('the policy entry %j covers the NIC: %s', (entry, covers) => {
  const nic = {
    kind: 'azure-nic',
    id: '/groups/MC_(eu)[1]/aks-gpu-1',
    name: 'aks-gpu-1',
    marks: { 'example.com/team': 'ml' },
    holds: [{ subnet: 'nodes-a', addresses: 1 }],
  };
  expect(protectionOf(entry, '').covers(nic)).toBe(covers);
});

test('durations need a unit', () => {
  expect(['0', '90s', '5m', '1h30m', '1.5 h'].map((text) => parseDuration('--grace', text))).toEqual([
    0, 90e3, 300e3, 5400e3, 5400e3,
  ]);
  for (const text of ['5', '-5m', 'soon', '5 parsecs', ''])
    expect(() => parseDuration('--grace', text)).toThrow(/duration/);
});

test('a name in a suggested command stays one word', () => {
  expect(['aks-a', "a'; rm $(x)"].map(shellWord)).toEqual(['aks-a', `'a'\\''; rm $(x)'`]);
});

test('correcting a slow local clock does not use up a grace that runs from the first sighting', async () => {
  const { world, look } = toyWorld();
  world.add('a', { createdAt: undefined });
  world.serverTime = world.now + 60 * MINUTE;
  await look();
  world.now = world.serverTime;
  expect((await look()).verdicts).toEqual({ a: 'in-flight' });
  world.now = world.serverTime += 5 * MINUTE;
  expect((await look()).verdicts).toEqual({ a: 'orphan' });
});
