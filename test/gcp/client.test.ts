import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { sourcesOf } from '../../src/engine/model/kind.ts';
import { seenItems, type Item, type Source } from '../../src/engine/model/source.ts';
import { systemClock } from '../../src/net/clock.ts';
import { backendServices } from '../../src/providers/gcp/backend-service/descriptor.ts';
import { gcp as cloud } from '../../src/providers/gcp/cloud.ts';
import { permissionsTo } from '../../src/providers/gcp/collection.ts';
import type { ComputeDescriptor } from '../../src/providers/gcp/descriptor.ts';
import { LOAD_BALANCER_KINDS } from '../../src/providers/gcp/load-balancer/kinds.ts';
import { negs } from '../../src/providers/gcp/neg/descriptor.ts';
import { SUBNETWORK_PERMISSION } from '../../src/providers/gcp/subnets/subnetwork.ts';
import { gkeIdentity } from '../../src/sandbox/gcp/identity.ts';
import { ingressChain, instanceGroups, legacyChain } from '../../src/sandbox/gcp/load-balancers.ts';
import { backendService, computeError, GKE, neg } from '../../src/sandbox/index.ts';
import { gke, type World } from './world.ts';

const LIST = { path: 'aggregated/networkEndpointGroups' };
const NOW = { headers: { 'retry-after': '0' } };

/** A clock that skips every wait. */
function connect({ gcp }: World, env = {}) {
  const clock = { ...systemClock, sleep: () => Promise.resolve() };
  return cloud.connect({ options: { project: GKE.project }, providerIds: [], env: { ...gcp.env, ...env }, clock });
}

async function withLoneNeg() {
  const world = await gke();
  const lone = world.group().negs[0]!;
  world.gcp.put(lone);
  return { world, lone, traffic: world.gcp.traffic };
}

const requestIds = ({ gcp }: World) => gcp.traffic.writes().map(({ query }) => query.get('requestId'));

describe('a list', () => {
  it('merges scopes across pages, and keeps ids whole', async () => {
    const world = await gke();
    const all = Array.from({ length: 1001 }, (_, index) => neg(`neg-${index}`, { zone: GKE.zones[index % 3] }));
    world.gcp.put(...all);
    const reading = await (await connect(world)).gateway.list(negs, {});
    expect(reading.status).toBe('ok');
    expect(
      seenItems(reading)
        .map(({ uid }) => uid)
        .sort(),
    ).toEqual(all.map(({ id }) => id).sort());
    expect(world.gcp.traffic.requests()).toHaveLength(3);
  });

  const empty = { kind: 'compute#networkEndpointGroupAggregatedList' };
  const inZone = (list: object) => ({ status: 200, body: { ...empty, items: { 'zones/a': list } } });

  it.each([
    ['an empty project', { status: 200, body: empty }, 'ok'],
    ['unreachables', { status: 200, body: { ...empty, unreachables: ['zones/a'] } }, 'partial'],
    ['a warning on the whole', { status: 200, body: { ...empty, warning: { code: 'PARTIAL_SUCCESS' } } }, 'partial'],
    ['a new kind of warning', inZone({ warning: { code: 'SOMETHING_NEW' } }), 'partial'],
    ['an id that has lost digits', inZone({ networkEndpointGroups: [{ ...neg('a'), id: 2 ** 62 }] }), 'partial'],
    ['an empty object', { status: 200, body: {} }, 'failed'],
    ["a proxy's page", { status: 200, body: '<html>Sign in</html>' }, 'failed'],
    ['a wrong project', computeError('notFound'), 'failed'],
    ['a lasting rate limit', computeError('rateLimitExceeded'), 'failed'],
    ['a denial', computeError('forbidden'), 'forbidden'],
    ['a disabled API', computeError('accessNotConfigured'), 'forbidden'],
  ])('reads %s', async (_, reply, status) => {
    const world = await gke();
    world.gcp.traffic.fail(LIST, reply);
    expect(await (await connect(world)).gateway.list(negs, {})).toMatchObject({ status });
  });

  it('is partial when a later page fails', async () => {
    const world = await gke();
    world.plant();
    world.gcp.limitPageSize(2);
    world.gcp.traffic.fail({ ...LIST, skip: 1 }, computeError('backendError'));
    expect(await (await connect(world)).gateway.list(negs, {})).toMatchObject({ status: 'partial', found: [{}, {}] });
  });

  it.each([
    ['a rate limit sent as 403', computeError('rateLimitExceeded')],
    ['a 408', 408],
  ])('outlasts %s', async (_, reply) => {
    const world = await gke();
    world.gcp.traffic.fail({ times: 2 }, reply);
    expect(await (await connect(world)).gateway.list(negs, {})).toMatchObject({ status: 'ok' });
  });

  it('gives up on a silent server', async () => {
    const world = await gke();
    world.gcp.traffic.hang({});
    const { gateway } = await connect(world, { FLOTSAM_REQUEST_TIMEOUT_SECONDS: '0.1' });
    expect(await gateway.list(negs, {})).toMatchObject({ status: 'failed', error: expect.stringContaining('in time') });
  });

  it('follows no redirect', async () => {
    const world = await gke();
    world.gcp.traffic.fail({}, { status: 307, headers: { location: world.sandbox.azure.url } });
    expect(await (await connect(world)).gateway.list(negs, {})).toMatchObject({ status: 'failed' });
    expect(world.sandbox.azure.traffic.requests()).toEqual([]);
  });
});

describe('a direct read', () => {
  it("is missing only on Compute Engine's own word", async () => {
    const world = await gke();
    const { gateway } = await connect(world);
    const id = `projects/${GKE.project}/zones/europe-west1-b/networkEndpointGroups/gone`;
    expect(await gateway.get(negs, id)).toEqual({ status: 'missing' });
    expect(await gateway.get(negs, id.replace(GKE.project, 'elsewhere'))).toMatchObject({ status: 'failed' });
    world.gcp.traffic.fail({}, 404);
    expect(await gateway.get(negs, id)).toMatchObject({ status: 'failed' });
  });
});

describe('a delete', () => {
  it('is re-checked before each retry, and keeps its request id', async () => {
    const { world, traffic } = await withLoneNeg();
    traffic.fail({ method: 'DELETE', times: 1 }, { ...computeError('rateLimitExceeded'), ...NOW });
    traffic.fail({ method: 'DELETE', times: 1 }, { ...computeError('backendError'), ...NOW });
    expect(await world.sweep()).toMatchObject([{ outcome: 'deleted' }]);
    const onTheNeg = traffic.requests({ path: /zones\/.*\/networkEndpointGroups\// }).map(({ method }) => method);
    expect(onTheNeg).toEqual(['GET', 'DELETE', 'GET', 'DELETE', 'GET', 'DELETE']);
    expect(new Set(requestIds(world))).toEqual(new Set([expect.stringMatching(/^[0-9a-f-]{36}$/)]));
  });

  it.each([
    ['rateLimitExceeded', 'already-gone'],
    ['backendError', 'deleted'],
  ] as const)('that finds it gone after %s is %s', async (reason, outcome) => {
    const { world, traffic } = await withLoneNeg();
    traffic.fail({ method: 'DELETE', times: 1 }, { ...computeError(reason), ...NOW });
    traffic.fail({ method: 'DELETE' }, computeError('notFound'));
    expect(await world.sweep()).toMatchObject([{ outcome }]);
  });

  it('is not sent again after a lost reply', async () => {
    const { world, traffic } = await withLoneNeg();
    traffic.dropReply({ method: 'DELETE' });
    expect(await world.sweep()).toMatchObject([{ outcome: 'deleted' }]);
    expect(traffic.writes()).toHaveLength(1);
  });

  it('is done only when its operation is, also for a role that cannot read operations', async () => {
    const { world, lone } = await withLoneNeg();
    world.gcp.setOperationDuration(500);
    world.gcp.forbid('compute.zoneOperations.get');
    expect(await world.sweep()).toMatchObject([{ outcome: 'deleted' }]);
    expect(world.gcp.has(lone)).toBe(false);
  });

  it('says so when it hit a NEG that was created again in the last instant', async () => {
    const { world, lone, traffic } = await withLoneNeg();
    traffic.before({ method: 'DELETE' }, () => world.gcp.put({ ...lone, id: '42' }));
    expect(await world.sweep()).toMatchObject([{ outcome: 'failed', reason: expect.stringContaining('id 42') }]);
  });

  it('is deferred while its operation does not end', async () => {
    const { world, lone } = await withLoneNeg();
    world.gcp.endDeleteWith(lone, 'never');
    let now = Date.now();
    const clock = { now: () => now, sleep: async (ms: number) => void (now += 10 * ms) };
    const { gateway } = await cloud.connect({
      options: { project: GKE.project },
      providerIds: [],
      env: world.gcp.env,
      clock,
    });
    await gateway.prepare({ reads: 0, writes: 1 });
    const { address, uid } = negs.parse(lone);
    const clearance = { write: { request: { address, uid } } } as Parameters<typeof gateway.sendWrite>[0];
    expect(await gateway.sendWrite(clearance, new AbortController().signal)).toMatchObject({ status: 'deferred' });
  });
});

describe('access', () => {
  const PERMISSIONS = ['sweeper', 'scanner'].map(
    (role) => parse(readFileSync(`deploy/gcp/${role}.yaml`, 'utf8')).includedPermissions as string[],
  );

  it('reports what the scanning role may and may not do, and changes nothing', async () => {
    const { world, traffic } = await withLoneNeg();
    const ours = gkeIdentity(world.cluster.uid);
    const owner = { namespace: 'shop', name: 'web' };
    world.gcp.put(
      ...ingressChain(ours, { ...owner, hasTls: true }).all,
      ...legacyChain(ours, owner).all,
      ...instanceGroups(ours),
    );
    const connection = await connect(world);
    const kindsThatAre = async (expected: string) => {
      const checks = await connection.checkAccess(cloud.kinds);
      expect(checks.filter(({ deletes, status }) => !deletes && status !== 'ok')).toEqual([]);
      return checks.flatMap(({ deletes, status }) => (status === expected && deletes) || []);
    };
    const kinds = ['svcneg', 'gce-neg', ...LOAD_BALANCER_KINDS.map(({ name }) => name)].sort();
    expect((await kindsThatAre('ok')).sort()).toEqual(kinds);

    const [sweeper = [], scanner = []] = PERMISSIONS;
    for (const permission of sweeper.filter((each) => !scanner.includes(each))) world.gcp.forbid(permission);
    expect((await kindsThatAre('denied')).sort()).toEqual(kinds);
    expect(traffic.writes()).toEqual([]);
  });

  it('is granted by the roles for every list, direct read and delete, and the scanning role only reads', () => {
    const [sweeper = [], scanner = []] = PERMISSIONS;
    const collectionsOf = (sources: Source[]) =>
      sources.flatMap((source) => (source as ComputeDescriptor).collections ?? []);
    const judged = collectionsOf(cloud.kinds.map(({ candidates }) => candidates));
    const listed = collectionsOf([
      ...sourcesOf(cloud.kinds),
      ...cloud.kinds.flatMap(({ binding }) => binding?.helpedBy ?? []),
    ]);
    expect(scanner).toEqual(
      [...permissionsTo('list', listed), ...permissionsTo('get', judged), SUBNETWORK_PERMISSION].sort(),
    );
    expect(sweeper).toEqual(expect.arrayContaining([...scanner, ...permissionsTo('delete', judged)]));
  });

  it('names the permission that a list lacks', async () => {
    const world = await gke();
    world.gcp.forbid('compute.backendServices.list');
    expect(await (await connect(world)).checkAccess(cloud.kinds)).toContainEqual(
      expect.objectContaining({ status: 'denied', fix: expect.stringContaining('compute.backendServices.list') }),
    );
  });
});

describe('lists from gcloud', () => {
  const listed = [neg('web', { project: 'from-files' }), backendService('front', [])];

  it('are told apart, and survive being saved and read again', () => {
    expect(listed.map((raw) => [negs.recognises(raw), backendServices.recognises(raw)])).toEqual([
      [true, false],
      [false, true],
    ]);
    const item = negs.parse(listed[0]);
    const saved = JSON.parse(JSON.stringify(item));
    expect([negs.recognises(saved), negs.parse(saved)]).toEqual([true, item]);
  });

  it('speak only for the project that they list', () => {
    const read = <T extends Item>(source: Source<T>) => ({
      status: 'ok' as const,
      items: listed.filter((raw) => source.recognises(raw)).map((raw) => source.parse(raw)),
    });
    const hints = { options: { project: 'elsewhere' }, providerIds: ['gce://of-nodes/zone/node'] };
    expect(cloud.scopeOfFiles(hints, read)).toEqual({ side: 'gcp', account: 'from-files' });
    expect(cloud.scopeOfFiles({ options: {}, providerIds: [] }, () => ({ status: 'absent' }))).toBeUndefined();
  });
});
