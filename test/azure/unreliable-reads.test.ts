import { describe, expect, test } from 'vitest';
import {
  addLeakedNic,
  addLeakedVm,
  addMachine,
  azureError,
  azureId,
  karpenterNic,
  karpenterVm,
  nodeClaim,
} from '../../src/sandbox/index.ts';
import { openSession } from '../support/session.ts';
import { LIVE, openWorld, type World } from './world.ts';

const LEAK = 'aks-general-aaaaa';
const LEAK_ID = azureId('nic', LEAK);
/** Unattached and unclaimed: only its VM saves it. Both come after the first page of a direct list. */
const HELD = 'aks-general-zheld';

/** Direct lists have several pages here, so that scans lean on Resource Graph as they do in a large cluster. */
async function openPagedWorld(): Promise<World> {
  const world = await openWorld();
  world.azure.limits.pageSize = 1;
  addLeakedNic(world, 'general-aaaaa');
  addLeakedNic(world, 'general-zheld');
  world.azure.put(karpenterVm(HELD, { nics: [], ageMs: 0 }));
  return world;
}

describe('nothing is deleted when', () => {
  test.each<[string, string, (world: World) => unknown]>([
    ['NodeClaims are forbidden', 'nodeclaims', ({ cluster }) => cluster.forbid('nodeclaims')],
    ['VMs are hidden', 'azure-vms', ({ azure }) => azure.forbid('Microsoft.Compute/virtualMachines/read')],
  ])('%s', async (_, name, hide) => {
    const world = await openPagedWorld();
    hide(world);
    const scan = await world.scan();
    expect(scan.complete).toBe(false);
    expect(scan.sources).toContainEqual(expect.objectContaining({ name, status: 'forbidden' }));
    expect(scan.verdicts('nic')).toMatchObject({ [LEAK]: 'unknown', [LIVE]: 'in-use' });
    await world.sweep();
    expect(world.deleted()).toEqual([]);
  });

  test.each<[string, (world: World) => unknown]>([
    ['a claim appears', ({ cluster }) => cluster.put(nodeClaim('general-aaaaa'))],
    ['a VM of its name appears', ({ azure }) => azure.put(karpenterVm(LEAK, { ageMs: 0 }))],
    [
      'it is attached',
      ({ azure }) => azure.patch(LEAK_ID, { properties: { virtualMachine: { id: azureId('vm', 'x') } } }),
    ],
    ['it is tagged to be kept', ({ azure }) => azure.patch(LEAK_ID, { tags: { 'flotsam-keep': '1' } })],
    [
      'it is tagged for another cluster',
      ({ azure }) => azure.patch(LEAK_ID, { tags: { 'karpenter.azure.com_cluster': 'b' } }),
    ],
    ['its name is reused', ({ azure }) => (azure.remove(LEAK_ID), azure.put(karpenterNic(LEAK)))],
    ['NodeClaims become forbidden', ({ cluster }) => cluster.forbid('nodeclaims')],
    ['VMs become hidden', ({ azure }) => azure.forbid('Microsoft.Compute/virtualMachines/read')],
    ['the group goes', ({ azure }) => azure.removeGroup()],
    ['a proxy answers 404 for VMs', ({ azure }) => azure.traffic.fail({ path: '/virtualMachines' }, 404)],
    [
      'a proxy answers for it with a page',
      ({ azure }) => azure.traffic.fail({ path: LEAK_ID }, { status: 200, body: '<html>' }),
    ],
    [
      'a cache answers with another NIC',
      ({ azure }) => azure.traffic.fail({ path: LEAK_ID }, { status: 200, body: karpenterNic('aks-x-y') }),
    ],
  ])('after the plan, %s', async (_, change) => {
    const world = await openPagedWorld();
    world.azure.graph.freeze();
    const results = await world.sweep({ afterPlan: () => change(world) });
    expect(results).toContainEqual(expect.objectContaining({ kind: 'azure-nic', name: LEAK, outcome: 'skipped' }));
    expect(world.deleted()).toEqual([]);
  });
});

describe('the group is listed directly, and only the leak is deleted, when Resource Graph', () => {
  test.each<[string, (world: World) => unknown]>([
    ['is empty', ({ azure }) => (azure.graph.state = 'empty')],
    ['is down', ({ azure }) => (azure.graph.state = 'down')],
    ['is truncated', ({ azure }) => (azure.graph.truncateAt = 1)],
    ['finds even a small page too large', ({ azure }) => (azure.graph.maxPageBytes = 1)],
    ['lacks a VM', ({ azure }) => azure.graph.forget(azureId('vm', HELD))],
    ['lacks the leak', ({ azure }) => azure.graph.forget(LEAK_ID)],
    ['is forbidden', ({ azure }) => azure.traffic.fail({ method: 'POST' }, azureError('AuthorizationFailed'))],
    [
      'skips a row, because another went between two pages',
      ({ azure }) => {
        const first = karpenterNic('aks-a-first', { ageMs: 0 });
        azure.put(first);
        azure.graph.maxPageSize = 1;
        azure.traffic.after({ method: 'POST', body: 'networkinterfaces', times: 1 }, () => azure.remove(first.id));
      },
    ],
  ])('%s', async (_, spoil) => {
    const world = await openPagedWorld();
    spoil(world);
    const scan = await world.scan();
    expect(scan.complete).toBe(true);
    expect(scan.notices).toContainEqual(expect.stringContaining('listed directly'));
    expect(scan.verdicts('nic')).toEqual({ [LEAK]: 'orphan', [HELD]: 'in-use', [LIVE]: 'in-use' });
    await world.sweep();
    expect(world.deleted()).toEqual([LEAK]);
  });
});

test('a stale row nominates a NIC that has been attached since, and the re-check keeps it', async () => {
  const world = await openPagedWorld();
  world.azure.graph.freeze();
  world.azure.patch(LEAK_ID, { properties: { virtualMachine: { id: azureId('vm', 'other') } } });
  expect(await world.sweep()).toContainEqual(
    expect.objectContaining({ name: LEAK, outcome: 'skipped', verdict: 'in-use' }),
  );
  expect(world.deleted()).toEqual([]);
});

test('what a sweep deleted stays out of the next scan while Resource Graph still lists it', async () => {
  const world = await openPagedWorld();
  world.azure.graph.freeze();
  await world.sweep();
  expect((await world.scan()).verdicts('nic')).toEqual({ [HELD]: 'in-use', [LIVE]: 'in-use' });
});

test("a spent quota of Resource Graph's is waited out", async () => {
  const world = await openPagedWorld();
  Object.assign(world.azure.graph.quota, { queries: 2, windowMs: 1000 });
  world.azure.graph.maxPageSize = 1;
  expect(await world.scan()).toMatchObject({ complete: true, notices: [] });
  expect(world.azure.throttledCount).toBe(0);
});

test('a page that Resource Graph finds too large is asked for in halves, at once in later scans', async () => {
  const world = await openWorld();
  for (let index = 0; index < 300; index++) addLeakedNic(world, `general-${index}`, { addresses: 1 });
  const { graph, limits, traffic } = world.azure;
  limits.pageSize = 200;
  const { id, name, type, location, tags, properties } = karpenterNic('aks-general-100', { addresses: 1 });
  graph.maxPageBytes = 285 * JSON.stringify({ id, name, type, location, tags, properties }).length;
  const session = await openSession(world.env);
  const pageSizesOfScan = async () => {
    traffic.clearLog();
    expect((await session.scan()).report).toMatchObject({ notices: [], summary: { verdicts: { orphan: 300 } } });
    return traffic.requests({ body: 'networkinterfaces' }).map(({ body }) => JSON.parse(body).options.$top);
  };
  expect(await pageSizesOfScan()).toEqual([1000, 500, 250, 250]);
  expect(await pageSizesOfScan()).toEqual([250, 250]);
});

test("Resource Graph's refusal is given by its cause, not by its request for a support case", async () => {
  const world = await openPagedWorld();
  world.azure.graph.maxPageBytes = 1;
  expect((await world.scan()).notices).toContainEqual(expect.stringContaining('ResponsePayloadTooLarge: '));
});

test.each([
  [3, '0', true],
  [4, '0', false],
  [1, '3600000', false],
])('after %i refusals with x-ms-retry-after-ms %s, a complete scan is %s', async (times, waitMs, complete) => {
  const world = await openWorld();
  world.azure.traffic.fail({ path: /disks$/, times }, { status: 429, headers: { 'x-ms-retry-after-ms': waitMs } });
  expect(await world.scan()).toMatchObject({ complete });
});

test('without creation times, grace runs from the first sighting', async () => {
  const world = await openPagedWorld();
  world.azure.forbid('Microsoft.Resources/subscriptions/resourceGroups/resources/read');
  const scan = await world.scan();
  expect(scan).toMatchObject({ complete: true, notices: [expect.stringContaining('creation times of NICs')] });
  expect(scan.find('nic', LEAK)).toMatchObject({ verdict: 'in-flight', reason: expect.stringContaining('First seen') });
});

test('a list that breaks off is partial, and proves no VM absent', async () => {
  const world = await openPagedWorld();
  world.azure.graph.state = 'empty';
  world.azure.traffic.fail(
    { path: /virtualMachines$/, when: ({ query }) => query.has('$skiptoken') },
    azureError('AuthorizationFailed'),
  );
  const scan = await world.scan();
  expect(scan.sources).toContainEqual(expect.objectContaining({ name: 'azure-vms', status: 'partial' }));
  expect(scan.verdicts('nic')).toMatchObject({ [LEAK]: 'unknown', [HELD]: 'unknown' });
});

test('a missing resource group is a failure, not an empty one', async () => {
  const world = await openWorld();
  const scan = await world.scan({ connect: { resourceGroup: 'misspelt' } });
  expect(scan.sources).toContainEqual(
    expect.objectContaining({
      name: 'azure-nics',
      status: 'failed',
      error: expect.stringContaining('ResourceGroupNotFound'),
    }),
  );
});

test('a passing failure of a read is retried', async () => {
  const world = await openWorld();
  addLeakedVm(world, 'memory-aaaaa');
  world.azure.traffic.fail({ path: /virtualMachines$/, times: 1 }, azureError('SubscriptionRequestsThrottled'));
  world.azure.traffic.fail({ path: /disks$/, times: 1 }, 503);
  world.azure.traffic.dropReply({ path: /networkInterfaces$/, times: 1 });
  expect(await world.scan()).toMatchObject({ complete: true, summary: { verdicts: { orphan: 1 } } });
});

test('a server that never answers is given up, with the cause', async () => {
  const world = await openWorld();
  world.azure.traffic.hang({ path: /disks$/ });
  const scan = await world.scan({ env: { FLOTSAM_REQUEST_TIMEOUT_SECONDS: '3' } });
  expect(scan.sources).toContainEqual(
    expect.objectContaining({ name: 'azure-disks', error: expect.stringContaining('did not answer in time') }),
  );
});

test.each([
  ['one list where that is cheaper', 1000, { lists: 1, gets: 0 }],
  ['a GET each where the list is long', 1, { lists: 0, gets: 3 }],
])('a re-check looks for VMs with %s', async (_, pageSize, expected) => {
  const world = await openWorld();
  const { traffic, limits } = world.azure;
  limits.pageSize = pageSize;
  for (const suffix of ['a', 'b', 'c']) {
    addLeakedNic(world, `general-leak${suffix}`);
    addMachine(world, `general-live${suffix}`);
  }
  await world.sweep({ afterPlan: () => traffic.clearLog() });
  expect(world.deleted()).toHaveLength(3);
  expect({
    lists: traffic.requests({ path: /virtualMachines$/ }).length,
    gets: traffic.requests({ path: '/virtualMachines/' }).length,
  }).toEqual(expected);
  expect(traffic.requests({ method: 'POST' })).toEqual([]);
});
