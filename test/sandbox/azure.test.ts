import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import {
  addLeakedNic,
  addMachine,
  AKS,
  azureId,
  csiDisk,
  groupId,
  karpenterNic,
  karpenterVm,
  minutes,
  plainNic,
  publicIp,
  seconds,
  startSandbox,
  type ArmResource,
  type Azure,
  type Sandbox,
} from '../../src/sandbox/index.ts';

const NICS = `${groupId()}/providers/Microsoft.Network/networkInterfaces`;
const NIC_QUERY = "Resources | where type =~ 'Microsoft.Network/networkInterfaces' | order by id asc";
const READ_VMS = 'Microsoft.Compute/virtualMachines/read';

interface Answer {
  status: number;
  headers: Headers;
  body: ArmResource & { value: ArmResource[]; data: ArmResource[]; error?: { code: string }; nextLink?: string };
}

let sandbox: Sandbox;
let azure: Azure;
beforeEach(async () => {
  // The clock stands still unless a test moves it, so no bucket refills by chance.
  vi.useFakeTimers({ toFake: ['Date'] });
  sandbox = await startSandbox();
  azure = sandbox.azure;
});
afterEach(async () => {
  vi.useRealTimers();
  await sandbox.close();
});

async function send(method: string, target: string, body?: unknown, token = azure.token): Promise<Answer> {
  const url = new URL(target, azure.url);
  if (!url.searchParams.has('api-version')) url.searchParams.set('api-version', '2024-04-01');
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
  return { status: response.status, headers: response.headers, body: JSON.parse((await response.text()) || '{}') };
}

const query = (text = NIC_QUERY, options = {}, subscriptions: string[] = [AKS.subscriptionId]): Promise<Answer> =>
  send('POST', '/providers/Microsoft.ResourceGraph/resources', { subscriptions, query: text, options });
const follow = ({ headers }: Answer, header = 'azure-asyncoperation'): Promise<Answer> =>
  send('GET', headers.get(header) ?? '');
const names = ({ body }: Answer): string[] => (body.data ?? body.value).map(({ name }) => name);
const failure = ({ status, body }: Answer): unknown[] => [status, body.error?.code];
const addNics = (...all: string[]): void => azure.put(...all.map((name) => plainNic(name)));
const advance = (ms: number): void => void vi.setSystemTime(Date.now() + ms);

describe('Resource Graph', () => {
  test('lower-cases type and group, so only =~ and in~ match their usual spelling', async () => {
    addMachine(sandbox, 'general-aaaaa');
    const count = async (where: string): Promise<number> => names(await query(`Resources | where ${where}`)).length;
    expect(await count(`resourceGroup == '${AKS.nodeGroup}'`)).toBe(0);
    expect(await count(`resourceGroup =~ '${AKS.nodeGroup}'`)).toBe(2);
    expect(await count(`resourceGroup !~ '${AKS.nodeGroup}'`)).toBe(0);
    expect(await count(`type in~ ('Microsoft.Compute/virtualMachines', 'x') and resourceGroup !~ 'x'`)).toBe(1);
  });

  test('keeps syntax inside a string as text', async () => {
    azure.put(plainNic('a', { resourceGroup: "it's | odd and (so), on" }), plainNic('b'));
    const answer = await query(
      String.raw`Resources | where resourceGroup =~ 'it\'s | odd and (so), on' | project name, id`,
    );
    expect(answer.body.data).toEqual([{ name: 'a', id: expect.any(String) }]);
  });

  test.each([
    "Resources | where tags has 'x'",
    'Resources | project createdTime',
    'Resources | order by name',
    'Other',
  ])('refuses what it cannot evaluate: %s', async (text) =>
    expect(failure(await query(text))).toEqual([400, 'BadRequest']),
  );

  test('pages by offset, so a delete between pages skips a live row', async () => {
    addNics('d', 'c', 'b', 'a');
    const first = await query(NIC_QUERY, { $top: 2 });
    expect(first.body).toMatchObject({ totalRecords: 4, count: 2, resultTruncated: 'false' });
    azure.remove(azureId('nic', 'a'));
    const second = await query(NIC_QUERY, { $top: 2, $skipToken: first.body.$skipToken });
    expect([names(first), names(second), second.body.$skipToken]).toEqual([['a', 'b'], ['d'], undefined]);
  });

  test('truncates without a token when told to, or when the query has no id column', async () => {
    addNics('a', 'b', 'c');
    const withoutId = await query('Resources | project name', { $top: 2 });
    azure.graph.truncateAt = 2;
    for (const { body } of [withoutId, await query()]) {
      expect([body.count, body.totalRecords, body.resultTruncated, body.$skipToken]).toEqual([2, 3, 'true', undefined]);
    }
  });

  test('allows 15 queries in 5 s, and sends no Retry-After past that', async () => {
    for (let used = 1; used <= 15; used++) {
      expect((await query()).headers.get('x-ms-user-quota-remaining')).toBe(String(15 - used));
    }
    const refused = await query();
    expect(failure(refused)).toEqual([429, 'RateLimiting']);
    expect([refused.headers.get('x-ms-user-quota-resets-after'), refused.headers.get('retry-after')]).toEqual([
      '00:00:05',
      null,
    ]);
    advance(seconds(5));
    expect((await query()).status).toBe(200);
  });

  test('lags, goes stale and misses rows while direct reads stay true', async () => {
    addNics('a');
    azure.graph.lagMs = minutes(1);
    addNics('b');
    expect(names(await query())).toEqual(['a']);
    advance(minutes(1));
    expect(names(await query())).toEqual(['a', 'b']);

    azure.graph.freeze();
    azure.remove(azureId('nic', 'a'));
    azure.graph.forget(azureId('nic', 'b'));
    advance(minutes(10));
    expect([names(await query()), names(await send('GET', NICS))]).toEqual([['a'], ['b']]);
    azure.graph.catchUp();
    expect(names(await query())).toEqual([]);
  });

  test('can be empty or down', async () => {
    addNics('a');
    azure.graph.state = 'empty';
    expect((await query()).body).toMatchObject({ data: [], totalRecords: 0, resultTruncated: 'false' });
    azure.graph.state = 'down';
    expect((await query()).status).toBe(503);
  });

  test('hides unreadable VMs without a sign, which only a direct read reveals', async () => {
    const { vm } = addMachine(sandbox, 'general-aaaaa');
    const allow = azure.forbid(READ_VMS);
    expect((await query('Resources')).body).toMatchObject({ totalRecords: 1, resultTruncated: 'false' });
    expect(failure(await send('GET', vm.id))).toEqual([403, 'AuthorizationFailed']);
    expect(failure(await send('GET', `${vm.id}-missing`))).toEqual([403, 'AuthorizationFailed']);
    allow();
    expect((await query('Resources')).body.totalRecords).toBe(2);
    expect((await query(NIC_QUERY, {}, ['unknown'])).status).toBe(403);
  });
});

describe('direct reads', () => {
  test('ignore case, and tell a missing resource from a missing group or subscription', async () => {
    addNics('a');
    expect((await send('GET', azureId('nic', 'a').toUpperCase())).body.name).toBe('a');
    expect(failure(await send('GET', azureId('nic', 'b')))).toEqual([404, 'ResourceNotFound']);
    expect(failure(await send('GET', azureId('nic', 'a', { resourceGroup: 'x' })))).toEqual([
      404,
      'ResourceGroupNotFound',
    ]);
    expect(failure(await send('GET', azureId('nic', 'a', { subscriptionId: 'x' })))).toEqual([
      404,
      'SubscriptionNotFound',
    ]);
  });

  test('page by nextLink and stay inside the group', async () => {
    addNics('c', 'b', 'a');
    azure.put(plainNic('other', { resourceGroup: `${AKS.nodeGroup}2` }));
    azure.limits.pageSize = 2;
    const first = await send('GET', NICS);
    azure.remove(azureId('nic', 'a'));
    const second = await send('GET', first.body.nextLink ?? '');
    expect([names(first), names(second), second.body.nextLink]).toEqual([['a', 'b'], ['c'], undefined]);
  });

  test("show a NIC's age only in the expanded list", async () => {
    const { nic } = addMachine(sandbox, 'general-aaaaa', { ageMs: minutes(7) });
    azure.patch(nic.id, { tags: { changed: 'yes' } });
    const list = `${groupId()}/resources?$filter=resourceType eq '${nic.type}'`;
    for (const answer of [await send('GET', nic.id), await send('GET', list), await query()]) {
      expect(JSON.stringify(answer.body)).not.toMatch(/createdTime|timeCreated/);
    }
    const { value } = (await send('GET', `${list}&$expand=createdTime`)).body;
    expect(value.map(({ createdTime = '' }) => Date.now() - Date.parse(createdTime))).toEqual([minutes(7)]);
  });

  test('give a reused name a new unique id', async () => {
    const { id, properties } = addLeakedNic(sandbox, 'general-aaaaa');
    azure.remove(id);
    addLeakedNic(sandbox, 'general-aaaaa');
    expect((await send('GET', id)).body.properties.resourceGuid).not.toBe(properties.resourceGuid);
  });

  test('describe the tenant, the subscription and its groups', async () => {
    expect((await send('GET', '/tenants')).body.value).toMatchObject([{ tenantId: AKS.tenantId }]);
    expect((await send('GET', '/subscriptions')).body.value).toMatchObject([{ subscriptionId: AKS.subscriptionId }]);
    expect(names(await send('GET', `/subscriptions/${AKS.subscriptionId}/resourcegroups`))).toEqual([AKS.nodeGroup]);
    expect((await send('GET', groupId())).body.tags).toMatchObject({ 'aks-managed-cluster-name': AKS.clusterName });
  });

  test('need a live token', async () => {
    expect(failure(await send('GET', NICS, undefined, 'wrong'))).toEqual([401, 'InvalidAuthenticationToken']);
    azure.expireToken();
    expect(failure(await send('GET', NICS))).toEqual([401, 'ExpiredAuthenticationToken']);
  });
});

describe('deletes', () => {
  test('of a NIC answer 200 although they are still running', async () => {
    const { id } = addLeakedNic(sandbox, 'general-aaaaa');
    azure.operations.endWith(id, 'never');
    const accepted = await send('DELETE', id);
    expect([accepted.status, azure.get(id)?.properties.provisioningState]).toEqual([200, 'Deleting']);
    expect(await follow(accepted)).toMatchObject({ status: 200, body: { status: 'InProgress' } });
    expect((await follow(accepted, 'location')).status).toBe(202);

    azure.operations.finishAll();
    expect((await follow(accepted)).body.status).toBe('Succeeded');
    expect((await follow(accepted, 'location')).status).toBe(200);
    expect([azure.has(id), (await send('DELETE', id)).status]).toEqual([false, 204]);
  });

  test('can fail in the poll alone, whose URL must be used as given', async () => {
    const { id } = addLeakedNic(sandbox, 'general-aaaaa');
    azure.operations.endWith(id, 'Canceled', 1);
    const accepted = await send('DELETE', id);
    const error = { code: 'Canceled', details: [{ code: 'CanceledAndSupersededDueToAnotherOperation' }] };
    expect(await follow(accepted)).toMatchObject({ status: 200, body: { status: 'Canceled', error } });
    expect((await send('GET', accepted.headers.get('location')?.split('?')[0] ?? '')).status).toBe(400);
    expect(azure.get(id)?.properties.provisioningState).toBe('Succeeded');
    await send('DELETE', id);
    expect(azure.has(id)).toBe(false);
  });

  test('of a running VM go through, and take what has deleteOption Delete', async () => {
    const dataDisks = [
      { name: 'goes', deleteOption: 'Delete' },
      { name: 'stays', deleteOption: 'Detach' },
    ] as const;
    const { vm, name } = addMachine(sandbox, 'general-aaaaa', { osDisk: 'managed', dataDisks: [...dataDisks] });
    const other = karpenterVm('other', { nics: [{ name: 'stays', deleteOption: 'Detach' }] });
    azure.put(
      other,
      karpenterNic('stays', { vm: 'other' }),
      ...dataDisks.map((disk) => csiDisk(disk.name, { vm: name })),
    );
    expect([(await send('DELETE', vm.id)).status, (await send('DELETE', other.id)).status]).toEqual([202, 202]);
    expect(
      azure
        .list()
        .map(({ id }) => id)
        .sort(),
    ).toEqual([azureId('disk', 'stays'), azureId('nic', 'stays')]);
    expect(JSON.stringify(azure.list())).not.toMatch(/virtualMachines|"Attached"/);
  });

  test.each([
    [400, 'NicInUse', () => karpenterNic('a', { vm: 'a' })],
    [
      400,
      'NicInUseWithPrivateEndpoint',
      () => plainNic('a', { overrides: { properties: { privateEndpoint: { id: '/e' } } } }),
    ],
    [400, 'PublicIPAddressCannotBeDeleted', () => publicIp('a', { attached: true })],
    [409, 'OperationNotAllowed', () => csiDisk('a', { vm: 'a' })],
    [409, 'AnotherOperationInProgress', () => karpenterNic('a', { provisioningState: 'Updating' })],
  ])('of a held resource get %i %s', async (status, code, build) => {
    const resource = build();
    azure.put(resource);
    expect(failure(await send('DELETE', resource.id))).toEqual([status, code]);
    expect(azure.has(resource.id)).toBe(true);
  });

  test('of a reserved NIC are refused for 180 s', async () => {
    const { id } = addLeakedNic(sandbox, 'general-aaaaa');
    azure.reserveNic(id);
    advance(seconds(179));
    expect(failure(await send('DELETE', id))).toEqual([400, 'NicReservedForAnotherVm']);
    advance(seconds(1));
    expect((await send('DELETE', id)).status).toBe(200);
  });

  test.each([
    [403, 'AuthorizationFailed', () => azure.forbid('*/delete', groupId()), 'permissions', '*/delete'],
    [403, 'DenyAssignmentAuthorizationFailed', () => azure.denyWrites(), 'denyAssignments', '*/read'],
    [409, 'ScopeLocked', () => azure.lock(), 'locks', 'CanNotDelete'],
  ])('get %i %s while reads work and a list shows why', async (status, code, restrict, list, sign) => {
    const { id } = addLeakedNic(sandbox, 'general-aaaaa');
    const undo = restrict();
    expect(failure(await send('DELETE', id))).toEqual([status, code]);
    expect((await send('GET', id)).status).toBe(200);
    expect(
      JSON.stringify((await send('GET', `${groupId()}/providers/Microsoft.Authorization/${list}`)).body),
    ).toContain(sign);
    undo();
    expect((await send('DELETE', id)).status).toBe(200);
  });

  test('can demand MFA of a token that reads well', async () => {
    const { id } = addLeakedNic(sandbox, 'general-aaaaa');
    azure.requireMfa();
    expect((await send('GET', id)).status).toBe(200);
    const challenge = await send('DELETE', id);
    expect(failure(challenge)).toEqual([401, 'RequestDisallowedByAzure']);
    expect(challenge.headers.get('www-authenticate')).toMatch(/error="insufficient_claims", claims="[\w=]+"/);
    expect((await send('DELETE', id, undefined, azure.mfaToken)).status).toBe(200);
  });

  test.each([
    ['GET', 250, 25],
    ['DELETE', 200, 10],
  ])('%s has a bucket of %i that refills at %i a second', async (method, capacity, refill) => {
    const spendAll = async (): Promise<number> => {
      for (let granted = 0; ; granted++) {
        const { status, headers } = await send(method, azureId('nic', 'missing'));
        if (status === 429 && headers.get('retry-after') === '1') return granted;
      }
    };
    expect(await spendAll()).toBe(capacity);
    advance(seconds(1));
    expect([await spendAll(), azure.throttledCount]).toEqual([refill, 2]);
  });
});

test('a snapshot succeeds or fails through an operation, and needs its source', async () => {
  const disk = csiDisk('pvc-a');
  const body = {
    location: AKS.location,
    properties: { creationData: { createOption: 'Copy', sourceResourceId: disk.id } },
  };
  const [good, bad] = [azureId('snapshot', 'good'), azureId('snapshot', 'bad')];
  expect((await send('PUT', good, body)).status).toBe(404);

  azure.put(disk);
  azure.operations.endWith(bad, 'InternalServerError');
  for (const [id, ending] of [
    [good, 'Succeeded'],
    [bad, 'Failed'],
  ] as const) {
    expect((await follow(await send('PUT', id, body))).body.status).toBe(ending);
    const creationData = { sourceUniqueId: disk.properties.uniqueId };
    expect((await send('GET', id)).body.properties).toMatchObject({ provisioningState: ending, creationData });
  }
});
