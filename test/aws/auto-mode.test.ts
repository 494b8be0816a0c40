import { expect, test } from 'vitest';
import { AUTO_MODE_OPERATOR } from '../../src/sandbox/aws/resources.ts';
import { addLeakedInstance, registeredNode } from '../../src/sandbox/index.ts';
import { folderOf, json, list, sourceOf } from '../offline/support.ts';
import { openSession } from '../support/session.ts';
import type { TestSession } from '../support/test-session.ts';
import { eks, type World } from './world.ts';

const AUTO = { metadata: { labels: { 'eks.amazonaws.com/compute-type': 'auto' } } };

function hide({ aws, cluster }: World, { instance, eni, rootVolume, nodeName }: World['live']) {
  for (const part of [instance, eni, rootVolume]) aws.patch(part, { Operator: AUTO_MODE_OPERATOR });
  cluster.patch('nodes', nodeName, AUTO);
}

/** A running instance of Auto Mode, whose Node has stopped reporting. */
function addSilentMachine(world: World) {
  const machine = addLeakedInstance(world, 'general-silent');
  world.cluster.put(registeredNode(machine.nodeName, machine.claim, { ready: false, owner: undefined }));
  hide(world, machine);
  return machine;
}

const goneNodes = async (session: TestSession) =>
  (await session.diagnose()).findings.filter(({ code }) => code === 'instance-gone').map(({ object }) => object.name);

function openExport({ aws, cluster }: World, includeManagedResources: boolean) {
  const files = {
    'cluster.json': json(list(cluster.list())),
    'all-aws-instances.json': json(aws.dump('instance', { includeManagedResources })),
  };
  return openSession({}, { from: [folderOf(files)] });
}

test('a hidden instance is not gone, and its Node stays until it is', async () => {
  const world = await eks();
  const { id, nodeName, eni, rootVolume } = addSilentMachine(world);
  const ids = (await world.scan()).resources.map((each) => each.id);
  expect(ids).toEqual(expect.arrayContaining([id, eni.NetworkInterfaceId, rootVolume.VolumeId]));
  expect(await goneNodes(await world.open())).toEqual([]);
  await expect((await world.open()).planRepair(nodeName)).rejects.toThrow('no repair');

  world.aws.terminate(id);
  expect(await goneNodes(await world.open())).toEqual([nodeName]);
});

test('hidden instances bind the cluster, so a leak beside them still goes', async () => {
  const world = await eks();
  hide(world, world.live);
  const id = world.leakEni();
  expect(await world.sweep()).toMatchObject([{ id, outcome: 'deleted' }]);
});

test('an export without managed resources does not show a hidden instance to be gone', async () => {
  const world = await eks();
  addSilentMachine(world);
  const session = await openExport(world, false);
  expect(await goneNodes(session)).toEqual([]);
  expect(sourceOf((await session.scan()).report, 'aws-instances')).toMatchObject({
    status: 'partial',
    error: expect.stringContaining('Auto Mode'),
    fix: expect.stringContaining('describe-instances --include-managed-resources'),
  });
});

test('an export with them is whole, also when an instance has gone', async () => {
  const world = await eks();
  hide(world, world.live);
  const { id, nodeName } = addSilentMachine(world);
  world.aws.remove(id);
  const session = await openExport(world, true);
  expect(sourceOf((await session.scan()).report, 'aws-instances')?.status).toBe('ok');
  expect(await goneNodes(session)).toEqual([nodeName]);
});

test('an ENI is swept in an account too large to list without paging', async () => {
  const world = await eks();
  world.aws.limitPageSize(2);
  const ids = ['a', 'b', 'c'].map((key) => world.leakEni(key));
  expect((await world.sweep()).map(({ outcome }) => outcome)).toEqual(['deleted', 'deleted', 'deleted']);
  expect(ids.filter((id) => world.aws.has(id))).toEqual([]);
});
