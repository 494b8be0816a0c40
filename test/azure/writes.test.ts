import { describe, expect, test } from 'vitest';
import { disks } from '../../src/providers/azure/descriptors/disk.ts';
import { nics } from '../../src/providers/azure/descriptors/nic.ts';
import { publicIps } from '../../src/providers/azure/descriptors/public-ip.ts';
import { vms } from '../../src/providers/azure/descriptors/vm.ts';
import { deleteResource, snapshotDisk } from '../../src/providers/azure/writes.ts';
import { publicIp } from '../../src/sandbox/azure/builders.ts';
import {
  azureError,
  azureId,
  csiDisk,
  groupId,
  karpenterNic,
  karpenterVm,
  minutes,
  type AzureErrorCode,
} from '../../src/sandbox/index.ts';
import { connectTo, hastyClock, send, startAzure, startServer } from './gateway.ts';

const nic = karpenterNic('aks-general-aaaaa');
const deleteNic = deleteResource(nics, nics.parse(nic));
const POLL = { path: '/locations/' };

async function withNic() {
  const cloud = await startAzure();
  cloud.put(nic);
  const clock = hastyClock();
  return { cloud, clock, connection: await connectTo(cloud, { clock }) };
}

const OUTCOMES: [AzureErrorCode, object][] = [
  ['NicReservedForAnotherVm', { status: 'deferred', afterMs: minutes(3), declined: true }],
  ['NicInUse', { status: 'kept' }],
  ['NicInUseWithPrivateEndpoint', { status: 'kept' }],

  ['OperationNotAllowed', { status: 'kept' }],
  ['AnotherOperationInProgress', { status: 'retry', declined: true }],
  ['RetryableError', { status: 'retry', reason: expect.stringContaining('busy') }],
  ['Canceled', { status: 'retry', declined: true }],
  ['InternalServerError', { status: 'retry' }],
  ['ScopeLocked', { status: 'failed', fix: expect.stringContaining('lock') }],
  ['AuthorizationFailed', { status: 'failed', fix: expect.stringContaining('role') }],
  ['LinkedAuthorizationFailed', { status: 'failed', fix: expect.stringContaining('role') }],
  [
    'DenyAssignmentAuthorizationFailed',
    { status: 'failed', stopsSide: true, fix: expect.stringContaining('lockdown') },
  ],
];

test.each<[AzureErrorCode, object]>([
  ...OUTCOMES,
  ['SubscriptionRequestsThrottled', { status: 'retry', afterMs: 1000, declined: true }],
  ['RateLimiting', { status: 'retry', reason: expect.stringContaining('throttled') }],
  ['ServiceUnavailable', { status: 'retry' }],
  ['ResourceNotFound', { status: 'gone' }],
  ['ResourceGroupNotFound', { status: 'failed', fix: expect.stringContaining('--resource-group') }],
  ['SubscriptionNotFound', { status: 'failed', fix: expect.stringContaining('--subscription') }],
  ['ExpiredAuthenticationToken', { status: 'failed', stopsSide: true, fix: expect.stringContaining('a fresh token') }],
  ['RequestDisallowedByAzure', { status: 'failed', stopsSide: true, fix: expect.stringContaining('MFA') }],
])('a delete that is answered with %s is sent once, and has its outcome', async (code, outcome) => {
  const { cloud, connection } = await withNic();
  cloud.traffic.fail({ method: 'DELETE' }, azureError(code));
  expect(await send(connection, deleteNic)).toMatchObject(outcome);
  expect(cloud.traffic.writes()).toHaveLength(1);
});

test.each(['answer', 'operation'])('an address that Azure refuses to delete, in its %s, is kept', async (where) => {
  const { cloud, connection } = await withNic();
  const address = publicIp('held');
  cloud.put(address);
  if (where === 'answer') cloud.traffic.fail({ method: 'DELETE' }, azureError('PublicIPAddressCannotBeDeleted'));
  else cloud.operations.endWith(address.id, 'PublicIPAddressCannotBeDeleted');
  expect(await send(connection, deleteResource(publicIps, publicIps.parse(address)))).toMatchObject({ status: 'kept' });
});

test.each(OUTCOMES)('an operation that ends with %s has the same outcome', async (code, outcome) => {
  const { cloud, connection } = await withNic();
  cloud.operations.endWith(nic.id, code);
  expect(await send(connection, deleteNic)).toMatchObject(outcome);
});

test('a busy resource is waited for as long as the details say', async () => {
  const { cloud, connection } = await withNic();
  const error = {
    code: 'RetryableError',
    message: 'Retry.',
    details: [{ code: 'X', message: 'The operation can be retried in 14 seconds.' }],
  };
  cloud.traffic.fail({ method: 'DELETE' }, { status: 429, body: { error } });
  expect(await send(connection, deleteNic)).toMatchObject({ status: 'retry', afterMs: 14_000 });
});

test('a delete costs one poll, and a second finds it gone', async () => {
  const { cloud, connection } = await withNic();
  expect(await send(connection, deleteNic)).toEqual({ status: 'done' });
  expect(cloud.traffic.requests({ method: 'GET' })).toHaveLength(1);
  expect(await send(connection, deleteNic)).toEqual({ status: 'gone' });
});

test('a lost reply is left to a new re-check', async () => {
  const { cloud, connection } = await withNic();
  cloud.traffic.dropReply({ method: 'DELETE' });
  expect(await send(connection, deleteNic)).toMatchObject({
    status: 'retry',
    reason: expect.stringContaining('may have arrived'),
  });
  expect(cloud.traffic.writes()).toHaveLength(1);
});

describe('a long-running delete', () => {
  test.each([
    [vms, karpenterVm('aks-general-aaaaa')],
    [disks, csiDisk('pvc-1')],
  ])('is deferred at its time limit', async (source, resource) => {
    const { cloud, connection } = await withNic();
    cloud.put(resource);
    cloud.operations.retryAfterSeconds = 60;
    cloud.operations.endWith(resource.id, 'never');
    const result = await send(connection, deleteResource(source, source.parse(resource)));
    expect(result).toMatchObject({ status: 'deferred', reason: expect.stringContaining('after 10 min') });
    expect(cloud.traffic.requests(POLL).length).toBeLessThanOrEqual(11);
  });

  test('is reported as accepted when the wait is stopped', async () => {
    const { cloud, connection } = await withNic();
    const stop = new AbortController();
    cloud.operations.endWith(nic.id, 'never');
    cloud.traffic.after(POLL, () => stop.abort());
    expect(await send(connection, deleteNic, stop.signal)).toMatchObject({
      status: 'deferred',
      reason: expect.stringContaining('accepted'),
    });
  });

  test('outlasts failing polls', async () => {
    const { cloud, connection } = await withNic();
    cloud.traffic.fail({ ...POLL, times: 5 }, 503);
    expect(await send(connection, deleteNic)).toEqual({ status: 'done' });
  });

  test.each([
    [undefined, 'done'],
    ['never', 'deferred'],
  ] as const)('whose operation cannot be read is judged by the resource', async (ending, status) => {
    const { cloud, connection } = await withNic();
    if (ending) cloud.operations.endWith(nic.id, ending);
    cloud.traffic.fail(POLL, azureError('ResourceNotFound'));
    expect(await send(connection, deleteNic)).toMatchObject({ status });
  });

  test('is followed by Location when that is all there is', async () => {
    const { cloud, connection } = await withNic();
    cloud.traffic.fail({ method: 'DELETE' }, { status: 202, headers: { location: `${cloud.url}/locations/1` } });
    cloud.traffic.fail({ ...POLL, times: 2 }, { status: 202 });
    cloud.traffic.fail(POLL, { status: 204 });
    expect(await send(connection, deleteNic)).toEqual({ status: 'done' });
    expect(cloud.traffic.requests(POLL)).toHaveLength(3);
  });
});

test('a snapshot whose data is still being copied is not done', async () => {
  const { cloud, connection } = await withNic();
  const disk = csiDisk('pvc-1');
  cloud.put(disk);
  cloud.traffic.after({ method: 'PUT' }, ({ path }) => cloud.patch(path, { properties: { completionPercent: 40 } }));
  expect(await send(connection, snapshotDisk(disks.parse(disk), 'copy'))).toMatchObject({ status: 'deferred' });
});

test('no next page, polling address or redirect is followed to another origin', async () => {
  const { cloud, connection } = await withNic();
  const elsewhere = await startServer(() => ({ status: 200, body: { value: [], status: 'Succeeded' } }));

  cloud.traffic.fail(
    { method: 'GET', times: 1 },
    { status: 200, body: { value: [], nextLink: `${elsewhere.url}/next` } },
  );
  expect(await connection.gateway.listDirectly(nics, undefined)).toMatchObject({
    status: 'partial',
    error: expect.stringContaining('another origin'),
  });

  cloud.traffic.fail(
    { method: 'DELETE', times: 1 },
    { status: 202, headers: { 'azure-asyncoperation': `${elsewhere.url}/poll` } },
  );
  expect(await send(connection, deleteNic)).toMatchObject({ status: 'deferred' });

  cloud.traffic.fail({}, { status: 307, headers: { location: `${elsewhere.url}/moved` } });
  expect(await connection.gateway.get(nics, nic.id)).toMatchObject({ status: 'failed' });
  expect(await send(connection, deleteNic)).toMatchObject({ status: 'failed' });
  expect(elsewhere.traffic.requests()).toEqual([]);
});

test('a list whose next page is itself ends', async () => {
  const { cloud, connection } = await withNic();
  cloud.traffic.fail({}, { status: 200, body: { value: [], nextLink: `${cloud.url}/again` } });
  expect(await connection.gateway.listDirectly(nics, undefined)).toMatchObject({ status: 'partial' });
});

test.each([
  groupId(),
  azureId('vm', 'x'),
  azureId('nic', '..'),
  `${nic.id}/ipConfigurations/1`,
  azureId('nic', 'x', { subscriptionId: 'other' }),
])('a plan that gives %s as a NIC draws no request', async (id) => {
  const { cloud, connection } = await withNic();
  expect(await connection.gateway.get(nics, id)).toMatchObject({ status: 'failed' });
  expect(cloud.traffic.requests()).toEqual([]);
});

test("a VM's boot data stays out of what is journaled", async () => {
  const { cloud, connection } = await withNic();
  const vm = karpenterVm('aks-general-aaaaa', {
    overrides: { properties: { userData: 'SECRET', osProfile: { customData: 'SECRET' } } },
  });
  cloud.put(vm);
  const fetched = await connection.gateway.get(vms, vm.id);
  expect(fetched).toMatchObject({ raw: { properties: { osProfile: { adminUsername: 'azureuser' } } } });
  expect(JSON.stringify(fetched)).not.toContain('SECRET');
});

test('a batch waits for its slots when Azure says that others have spent them', async () => {
  const { cloud, clock, connection } = await withNic();
  await connection.gateway.prepare({ reads: 1, writes: 50 });
  expect(clock.sleptMs).toBe(0);
  cloud.traffic.fail(
    { times: 1 },
    { status: 200, body: nic, headers: { 'x-ms-ratelimit-remaining-subscription-reads': '0' } },
  );
  await connection.gateway.get(nics, nic.id);
  await connection.gateway.prepare({ reads: 100, writes: 0 });
  expect(clock.sleptMs).toBeGreaterThan(2000);
});

test('a cloud that lacks the newest api-version is asked in the newest that it has', async () => {
  const { cloud, connection } = await withNic();
  const message =
    "No registered resource provider found. The supported api-versions are '2023-09-01, 2024-05-01, 2024-10-01-preview'.";
  cloud.traffic.fail(
    { path: '/networkInterfaces', when: ({ query }) => query.get('api-version') !== '2024-05-01' },
    { status: 400, body: { error: { code: 'NoRegisteredProviderFound', message } } },
  );
  expect(await connection.gateway.get(nics, nic.id)).toMatchObject({ status: 'found' });
  expect(await send(connection, deleteNic)).toEqual({ status: 'done' });
  expect(cloud.traffic.writes()).toHaveLength(1);
});
