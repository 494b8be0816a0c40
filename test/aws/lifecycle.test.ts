import { expect, test } from 'vitest';
import { addEksMachine, addLeakedInstance, ago, hours, lease, registeredNode } from '../../src/sandbox/index.ts';
import { karpenterInstallation } from '../../src/sandbox/scenarios/lifecycle-builders.ts';
import { eks, type World } from './world.ts';

const findings = async (world: World) =>
  (await (await world.open()).diagnose()).findings.map(({ code, object }) => `${code} ${object.name}`);

async function repair(world: World, name: string) {
  const session = await world.open();
  return (await session.apply(await session.planRepair(name), { approval: {} })).results;
}

/** A machine whose claim is gone and whose Node has stopped reporting. */
function addSilentMachine(world: World) {
  const machine = addLeakedInstance(world, 'general-silent');
  world.cluster.put(registeredNode(machine.nodeName, machine.claim, { ready: false, owner: undefined }));
  return machine;
}

test('a healthy cluster raises no finding', async () => {
  expect(await findings(await eks())).toEqual([]);
});

test('under a release that has it, an instance with neither claim nor Node points to the launch race', async () => {
  const world = await eks();
  const { id } = addLeakedInstance(world, 'general-leaks');
  world.cluster.put(...karpenterInstallation('1.0.8'));
  expect(await findings(world)).toContain(`launch-terminate-race ${id}`);
});

test('the Node of a terminated instance is removed, and that of a stopped one is not', async () => {
  const world = await eks();
  const { id, nodeName } = addSilentMachine(world);
  world.aws.patch(id, { State: { Code: 80, Name: 'stopped' } });
  expect(await findings(world)).not.toContain(`instance-gone ${nodeName}`);
  await expect(repair(world, nodeName)).rejects.toThrow('no repair');

  world.aws.terminate(id);
  expect(await findings(world)).toContain(`instance-gone ${nodeName}`);
  expect(await repair(world, nodeName)).toMatchObject([{ outcome: 'repaired' }]);
  expect(world.cluster.names('nodes')).toEqual([world.live.nodeName]);
});

test("with another account's credentials no instance counts as gone", async () => {
  const world = await eks();
  const { id, nodeName } = addSilentMachine(world);
  for (const each of [id, world.live.id]) world.aws.remove(each);
  expect((await findings(world)).filter((finding) => finding.startsWith('instance-gone'))).toEqual([]);
  await expect(repair(world, nodeName)).rejects.toThrow(/No finding is about|has no repair/);
  expect(world.cluster.traffic.writes()).toEqual([]);
});

test('without Karpenter, a deleting claim is finished, and no finalizer goes before its instance has', async () => {
  const world = await eks();
  const { cluster, aws } = world;
  const { id, claim, nodeName } = addEksMachine(world, 'general-stuck');
  cluster.stopRenewing(nodeName);
  cluster.put(registeredNode(nodeName, claim, { ready: false }), lease(nodeName));
  cluster.put(...karpenterInstallation('1.8.2', { stoppedAgoMs: hours(5) }));
  cluster.patch('nodeclaims', 'general-stuck', { metadata: { deletionTimestamp: ago(hours(3)) } });
  aws.setShutdownDuration(500);
  const instanceAtWrites = new Set<boolean>();
  cluster.traffic.before({ when: ({ method }) => method === 'PATCH' || method === 'DELETE' }, () =>
    instanceAtWrites.add(aws.has(id)),
  );

  expect(await repair(world, 'general-stuck')).toMatchObject([{ outcome: 'repaired' }]);
  expect([...instanceAtWrites]).toEqual([false]);
  expect([cluster.names('nodeclaims'), cluster.names('nodes')]).toEqual([['general-alive'], [world.live.nodeName]]);
  expect(aws.has(world.live.id)).toBe(true);
});
