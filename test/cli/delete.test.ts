import { expect, test } from 'vitest';
import { azureId } from '../../src/sandbox/azure/resources.ts';
import { csiDisk, plainNic } from '../../src/sandbox/index.ts';
import { addLeakedVm } from '../../src/sandbox/machines.ts';
import { leakyCluster, LIVE, namesWith } from './support.ts';

const DISK = 'pvc-0b1c2d3e-0000-4000-8000-000000000001';

test('deletes only what is named, by name or by id', async () => {
  const { json, azure, leaked } = await leakyCluster();
  const { id } = azure.list('nic').find((nic) => nic.name === leaked[1])!;
  const { code, document } = await json(['delete', leaked[0]!, id, leaked[0]!, '--yes']);
  expect([code, namesWith(document.results, 'deleted')]).toEqual([0, leaked.slice(0, 2)]);
  expect(azure.names('nic').sort()).toEqual([leaked[2], LIVE]);
});

test('an unknown or ambiguous name deletes none of the others', async () => {
  const { run, leaked, writes } = await leakyCluster();
  expect((await run(['delete', leaked[0]!, 'aks-typo', '--yes'])).code).toBe(2);
  const { code, stderr } = await run(['delete', leaked[0]!, LIVE, '--yes']);
  expect(code).toBe(2);
  for (const kind of ['azure-nic', 'azure-vm', 'node-lease']) expect(stderr).toContain(`${kind} (in-use)`);
  expect(writes()).toEqual([]);
});

test('what is in use is refused, even when confirmed by name', async () => {
  const { json, writes } = await leakyCluster(0);
  const { code, document } = await json(['delete', LIVE, '--kind', 'azure-vm', '--confirm', LIVE, '--yes']);
  expect(document.results).toMatchObject([{ outcome: 'skipped', verdict: 'in-use' }]);
  expect([code, writes()]).toEqual([1, []]);
});

test('a skip by the re-check is a failure too', async () => {
  const { json, azure, leaked } = await leakyCluster(1);
  const { id } = azure.list('nic').find((nic) => nic.name === leaked[0])!;
  azure.traffic.before({ method: 'GET', path: id }, () => azure.patch(id, { tags: { 'flotsam-keep': '' } }));
  const { code, document } = await json(['delete', leaked[0]!, '--yes']);
  expect([code, document.results[0].verdict, azure.has(id)]).toEqual([1, 'protected', true]);
});

test('what needs review goes only with its name: as --confirm, or typed', async () => {
  const { run, azure, writes } = await leakyCluster(0);
  azure.put(plainNic('jumpbox'), plainNic('bastion'));
  const unconfirmed = await run(['delete', 'jumpbox', '--confirm', 'bastion', '--yes']);
  expect([unconfirmed.code, unconfirmed.stdout]).toEqual([1, expect.stringContaining('--confirm jumpbox')]);
  expect((await run(['delete', 'jumpbox'], { answers: ['y', 'y'] })).code).toBe(1);
  expect((await run(['sweep'], { answers: ['jumpbox', 'y'] })).code).toBe(0);
  expect(writes()).toEqual([]);

  expect((await run(['delete', 'jumpbox', '--confirm', 'jumpbox', '--yes'])).code).toBe(0);
  expect((await run(['delete', 'bastion'], { answers: ['bastion', 'y'] })).code).toBe(0);
  expect(azure.names('nic')).toEqual([LIVE]);
});

test.each([
  {
    how: '--snapshot-first',
    words: ['--confirm', DISK, '--snapshot-first', '--yes'],
    answers: undefined,
    snapshots: 1,
  },
  { how: 'the offer accepted', words: [], answers: [DISK, '', 'y'], snapshots: 1 },
  { how: 'the offer declined', words: [], answers: [DISK, 'n', 'y'], snapshots: 0 },
])('a disk with $how', async ({ words, answers, snapshots }) => {
  const { run, azure } = await leakyCluster(0);
  azure.put(csiDisk(DISK));
  expect((await run(['delete', DISK, ...words], { answers })).code).toBe(0);
  expect([azure.names('disk'), azure.names('snapshot').length]).toEqual([[], snapshots]);
});

test('--snapshot-first takes a NIC beside a disk, and refuses a VM beside it', async () => {
  const { run, sandbox, azure, leaked, writes } = await leakyCluster(1);
  azure.put(csiDisk(DISK));
  const vm = addLeakedVm(sandbox, 'general-vm000');
  const words = ['--confirm', DISK, '--snapshot-first', '--yes'];

  const refused = await run(['delete', DISK, azureId('vm', vm.name), ...words]);
  expect([refused.code, refused.stderr, writes()]).toEqual([
    2,
    expect.stringContaining('cannot snapshot azure-vm'),
    [],
  ]);

  expect((await run(['delete', DISK, leaked[0], ...words])).code).toBe(0);
  expect([
    azure.names('snapshot').length,
    azure.names('disk').includes(DISK),
    azure.names('nic').includes(leaked[0]),
  ]).toEqual([1, false, false]);
});

test('--snapshot-first refuses a kind that cannot be snapshotted', async () => {
  const { run, leaked, writes } = await leakyCluster(1);
  const { code, stderr } = await run(['delete', leaked[0]!, '--snapshot-first', '--yes']);
  expect([code, stderr, writes()]).toEqual([2, expect.stringContaining('cannot snapshot azure-nic'), []]);
});

test('the offer of a snapshot says what it would keep, and the confirmation that it is made', async () => {
  const { run, sandbox, azure } = await leakyCluster(0);
  azure.put(csiDisk(DISK));
  const vm = addLeakedVm(sandbox, 'general-vm000');
  const { code, stderr } = await run(['delete', DISK, azureId('vm', vm.name)], { answers: [DISK, 'y', 'y'] });
  expect(stderr.replace(/\s+/g, ' ')).toMatch(
    new RegExp(`cannot snapshot ${vm.name}, so .*\\[Y/n\\].*Skipping ${vm.name}.*Snapshots 1 disk first`),
  );
  expect([code, azure.names('vm').includes(vm.name), azure.names('disk').includes(DISK)]).toEqual([1, true, false]);
});

test('resources of one name are asked about once, so none is declined and then deleted', async () => {
  const { run, azure, writes } = await leakyCluster(0);
  azure.put(plainNic('twin'), csiDisk('twin'));
  const words = ['delete', azureId('nic', 'twin'), azureId('disk', 'twin')];
  const { code, stderr } = await run(words, { answers: ['no', 'twin', 'y', 'y'] });
  expect(stderr).toContain('2 resources named twin need review');
  expect([code, writes()]).toEqual([1, []]);
  expect((await run(words, { answers: ['twin', 'n', 'y'] })).code).toBe(0);
  expect(writes()).toHaveLength(2);
});
