import { afterAll, beforeAll, expect, test } from 'vitest';
import { azureId, startDemo, type Demo } from '../../src/sandbox/index.ts';
import { listAt, textAt } from '../../src/sandbox/json.ts';

let demo: Demo;
beforeAll(async () => {
  demo = await startDemo();
});
afterAll(() => demo.close());

test('it has 810 NICs for 375 nodes, and nothing refers to the 435 leaked ones', () => {
  const { machines, leakedNics } = demo.planted.fleet;
  expect([machines.length, leakedNics.length, new Set([...machines, ...leakedNics]).size]).toEqual([375, 435, 810]);
  expect(demo.azure.names('nic')).toEqual(expect.arrayContaining([...machines, ...leakedNics]));
  expect(demo.cluster.names('nodes')).toEqual(expect.arrayContaining(machines));

  const possibleUsers = JSON.stringify([demo.cluster.list(), demo.azure.list('vm')]);
  expect(leakedNics.filter((name) => possibleUsers.includes(name.replace('aks-', '')))).toEqual([]);
});

test('the leaked NICs hold 30 addresses each, over two subnets, and no address twice', () => {
  const { machines, leakedNics } = demo.planted.fleet;
  const configurations = (names: string[]): unknown[] =>
    names.flatMap((name) => listAt(demo.azure.get(azureId('nic', name)), 'properties.ipConfigurations'));
  const distinct = (names: string[], path: string): number =>
    new Set(configurations(names).map((each) => textAt(each, `properties.${path}`))).size;
  expect([configurations(leakedNics).length, distinct(leakedNics, 'subnet.id')]).toEqual([435 * 30, 2]);
  expect(distinct([...machines, ...leakedNics], 'privateIPAddress')).toBe(810 * 30);
});

test('no NIC goes with a leaked VM', () => {
  const { leakedVms } = demo.planted.lookAlikes;
  const nics = leakedVms.map((name) => demo.azure.get(azureId('vm', name))?.properties.networkProfile);
  expect(nics).toEqual([{ networkInterfaces: [] }, { networkInterfaces: [] }]);
});

test('the seed decides names and identity', async () => {
  const [same, other] = [await startDemo(), await startDemo({ seed: 'other' })];
  await Promise.all([same.close(), other.close()]);
  const identity = ({ cluster, azure }: Demo): unknown[] => [
    cluster.uid,
    azure.list('nic').map(({ name, properties }) => [name, properties.resourceGuid]),
  ];
  expect(identity(same)).toEqual(identity(demo));
  expect(other.cluster.uid).not.toBe(demo.cluster.uid);
  expect(other.planted.fleet.leakedNics).not.toEqual(demo.planted.fleet.leakedNics);
});
