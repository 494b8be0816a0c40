import { describe, expect, test } from 'vitest';
import { kubeObject, lease, namespace, node, nodeClaim, type KubeObject } from '../../src/sandbox/index.ts';
import type { Answer, Send } from './kubernetes-client.ts';
import { describeWatchContract, type WatchedServer } from './watch-contract.ts';

/** A server that serves NodeClaims in v1 only, and no `example.com` API. */
export interface ContractServer extends WatchedServer {
  putBackdated(object: KubeObject): Promise<void> | void;
  expireContinueTokens(): Promise<void> | void;
}

const CLAIMS = '/apis/karpenter.sh/v1/nodeclaims';
const LEASES = '/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases';
const FINALIZER = 'karpenter.sh/termination';
const OTHER_UID = '00000000-0000-4000-a000-000000000000';

const names = ({ body }: Answer): string[] => body.items.map(({ metadata }) => metadata.name);
const failure = (status: number, reason: string): object => ({
  status,
  body: { kind: 'Status', code: status, reason },
});

/** What Flotsam relies on in the Kubernetes API. The sandbox and a real API server must both pass. */
export function describeKubernetesContract(server: () => ContractServer): void {
  const send: Send = (...args) => server().send(...args);
  const statusOf = async (path: string): Promise<number> => (await send('GET', path)).status;

  async function create(collection: string, object: KubeObject): Promise<KubeObject & { path: string }> {
    const answer = await send('POST', collection, object);
    expect(answer.status, answer.text).toBe(201);
    return { ...answer.body, path: `${collection}/${answer.body.metadata.name}` };
  }

  /** A new namespace with these ConfigMaps. Returns their collection. */
  async function configMaps(space: string, labelsByName: Record<string, Record<string, string>>): Promise<string> {
    await create('/api/v1/namespaces', namespace(space));
    const collection = `/api/v1/namespaces/${space}/configmaps`;
    for (const [name, labels] of Object.entries(labelsByName)) {
      await create(collection, kubeObject('v1', 'ConfigMap', name, {}, { labels }));
    }
    return collection;
  }

  describe('discovery', () => {
    test('gives the version, the groups and their resources', async () => {
      expect((await send('GET', '/version')).body).toMatchObject({
        major: '1',
        gitVersion: expect.stringMatching(/^v1\./),
      });
      expect((await send('GET', '/api')).body).toMatchObject({ kind: 'APIVersions', versions: ['v1'] });
      const version = { groupVersion: 'karpenter.sh/v1', version: 'v1' };
      const group = { name: 'karpenter.sh', versions: [version], preferredVersion: version };
      expect((await send('GET', '/apis')).body.groups).toContainEqual(group);
      expect((await send('GET', '/apis/karpenter.sh')).body).toMatchObject({ kind: 'APIGroup', ...group });
      expect((await send('GET', '/apis/karpenter.sh/v1')).body.resources).toContainEqual(
        expect.objectContaining({ name: 'nodeclaims', kind: 'NodeClaim', namespaced: false }),
      );
    });

    test.each(['/apis/example.com/v1/widgets', '/apis/karpenter.sh/v1beta1/nodeclaims', '/apis/example.com'])(
      'answers %s, which is not served, with a plain-text 404',
      async (path) => {
        expect(await send('GET', path)).toEqual({ status: 404, text: '404 page not found\n', body: undefined });
      },
    );

    test('answers a missing object with a Status', async () => {
      const answer = await send('GET', `${CLAIMS}/missing`);
      expect(answer).toMatchObject(failure(404, 'NotFound'));
      expect(answer.body.message).toBe('nodeclaims.karpenter.sh "missing" not found');
    });
  });

  describe('access', () => {
    test('refuses an unknown token', async () => {
      expect(await send('GET', CLAIMS, undefined, { token: 'wrong' })).toMatchObject(failure(401, 'Unauthorized'));
    });

    test('forbids a list whether or not its CRD exists, while discovery tells them apart', async () => {
      const { sendUnprivileged } = server();
      const answer = await sendUnprivileged('GET', CLAIMS);
      expect(answer).toMatchObject(failure(403, 'Forbidden'));
      expect(answer.body.message).toContain(
        'cannot list resource "nodeclaims" in API group "karpenter.sh" at the cluster scope',
      );
      expect(await sendUnprivileged('GET', '/apis/example.com/v1/widgets')).toMatchObject(failure(403, 'Forbidden'));
      expect((await sendUnprivileged('GET', '/apis/karpenter.sh')).status).toBe(200);
      expect((await sendUnprivileged('GET', '/apis/example.com')).status).toBe(404);
    });

    test('tells callers who they are and what they may do', async () => {
      const identity = await send('POST', '/apis/authentication.k8s.io/v1/selfsubjectreviews', {});
      expect(identity).toMatchObject({ status: 201, body: { status: { userInfo: { username: expect.any(String) } } } });
      const path = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
      const review = { spec: { resourceAttributes: { verb: 'delete', resource: 'nodes' } } };
      expect((await send('POST', path, review)).body.status).toMatchObject({ allowed: true });
      expect((await server().sendUnprivileged('POST', path, review)).body.status).toMatchObject({ allowed: false });
    });
  });

  describe('lists', () => {
    test('of a namespace that does not exist are empty', async () => {
      expect(await send('GET', '/api/v1/namespaces/nowhere/pods')).toMatchObject({ status: 200, body: { items: [] } });
    });

    test('leave kind and apiVersion off built-in items only', async () => {
      await create(CLAIMS, nodeClaim('shape-aaaaa'));
      const builtIn = (await send('GET', '/api/v1/namespaces')).body;
      expect(builtIn.kind).toBe('NamespaceList');
      expect(Object.keys(builtIn.items[0] ?? {}).sort()).toEqual(['metadata', 'spec', 'status']);
      expect((await send('GET', CLAIMS)).body.items[0]).toMatchObject({
        kind: 'NodeClaim',
        apiVersion: 'karpenter.sh/v1',
      });
    });

    test('page through one snapshot', async () => {
      const collection = await configMaps('paging', { a: {}, b: {}, c: {} });
      const first = await send('GET', `${collection}?limit=2`);
      await send('DELETE', `${collection}/c`);
      await create(collection, kubeObject('v1', 'ConfigMap', 'd'));
      const second = await send('GET', `${collection}?limit=2&continue=${first.body.metadata.continue}`);
      expect([names(first), names(second)]).toEqual([['a', 'b'], ['c']]);
      expect(second.body.metadata).toEqual({ resourceVersion: first.body.metadata.resourceVersion });
    });

    test('ignore the limit at resourceVersion 0', async () => {
      expect(names(await send('GET', '/api/v1/namespaces?limit=1&resourceVersion=0')).length).toBeGreaterThan(1);
    });

    test('refuse a malformed continue token', async () => {
      expect(await send('GET', '/api/v1/namespaces?limit=1&continue=nonsense')).toMatchObject(
        failure(400, 'BadRequest'),
      );
    });

    test('select by label and by field', async () => {
      const collection = await configMaps('selecting', { a: { tier: 'web' }, b: { tier: 'db', keep: '' }, c: {} });
      const expected = {
        'labelSelector=tier=web': ['a'],
        'labelSelector=tier!=web': ['b', 'c'],
        'labelSelector=tier in (web, db),!keep': ['a'],
        'labelSelector=tier notin (db)': ['a', 'c'],
        'labelSelector=keep': ['b'],
        'fieldSelector=metadata.name=b': ['b'],
        'fieldSelector=metadata.name!=b': ['a', 'c'],
      };
      for (const [query, wanted] of Object.entries(expected)) {
        expect(names(await send('GET', `${collection}?${encodeURI(query)}`)), query).toEqual(wanted);
      }
      expect(names(await send('GET', '/api/v1/configmaps?labelSelector=tier'))).toEqual(['a', 'b']);
    });

    test('cannot select Nodes by providerID', async () => {
      expect(await send('GET', '/api/v1/nodes?fieldSelector=spec.providerID=x')).toMatchObject(
        failure(400, 'BadRequest'),
      );
    });

    test('can hold metadata only', async () => {
      const accept = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';
      const { body } = await send('GET', '/api/v1/namespaces', undefined, { headers: { accept } });
      expect(body.kind).toBe('PartialObjectMetadataList');
      expect(Object.keys(body.items[0] ?? {}).sort()).toEqual(['apiVersion', 'kind', 'metadata']);
    });
  });

  describe('creates and updates', () => {
    test('stamp the object, refuse its name twice, and give a reused name a new UID', async () => {
      const first = await create(LEASES, lease('reused'));
      expect(Date.now() - Date.parse(first.metadata.creationTimestamp ?? '')).toBeLessThan(3_600_000);
      expect(await send('POST', LEASES, lease('reused'))).toMatchObject(failure(409, 'AlreadyExists'));
      await send('DELETE', first.path);
      expect((await create(LEASES, lease('reused'))).metadata.uid).not.toBe(first.metadata.uid);
    });

    test('generate a name, and need the namespace', async () => {
      const object = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { generateName: 'note-' } };
      const created = await send('POST', '/api/v1/namespaces/default/configmaps', object);
      expect(created.body.metadata.name).toMatch(/^note-[a-z0-9]{5}$/);
      expect(await send('POST', '/api/v1/namespaces/nowhere/configmaps', object)).toMatchObject(
        failure(404, 'NotFound'),
      );
    });

    test("write a claim's status only through its subresource", async () => {
      const claim = await create(CLAIMS, nodeClaim('status-aaaaa', { providerID: 'fake://1' }));
      expect(claim.status).toBeUndefined();
      const change = { status: { providerID: 'fake://2' }, metadata: { labels: { seen: 'yes' } } };
      const viaStatus = (await send('PATCH', `${claim.path}/status`, change)).body;
      expect([viaStatus.status, viaStatus.metadata.labels?.seen]).toEqual([change.status, undefined]);
      const viaObject = (await send('PATCH', claim.path, { ...change, status: null })).body;
      expect([viaObject.status, viaObject.metadata.labels?.seen]).toEqual([change.status, 'yes']);
    });

    test('refuse a stale resourceVersion, and keep it when nothing changes', async () => {
      const { path, ...stale } = await create(LEASES, lease('stale'));
      const change = { spec: { holderIdentity: 'other' } };
      const { resourceVersion } = (await send('PATCH', path, change)).body.metadata;
      expect((await send('PATCH', path, change)).body.metadata.resourceVersion).toBe(resourceVersion);
      expect(await send('PUT', path, stale)).toMatchObject(failure(409, 'Conflict'));
      const locked = { metadata: { resourceVersion: stale.metadata.resourceVersion, labels: { a: 'b' } } };
      expect(await send('PATCH', path, locked)).toMatchObject(failure(409, 'Conflict'));
    });

    test('let a PUT create a missing Lease, but not under its old UID, and no other kind', async () => {
      const { path, ...old } = await create(LEASES, lease('recreated'));
      await send('DELETE', path);
      expect(await send('PUT', path, old)).toMatchObject(failure(409, 'Conflict'));
      const withoutUid = { overrides: { metadata: { uid: null } } };
      expect((await send('PUT', path, lease('recreated', withoutUid))).status).toBe(201);
      expect(await send('PUT', '/api/v1/nodes/absent', node('absent', withoutUid))).toMatchObject(
        failure(404, 'NotFound'),
      );
    });

    test('honour ?dryRun on a patch', async () => {
      const { path } = await create(LEASES, lease('dry-patch'));
      const answer = await send('PATCH', `${path}?dryRun=All`, { spec: { holderIdentity: 'other' } });
      expect(answer.body.spec?.holderIdentity).toBe('other');
      expect((await send('GET', path)).body.spec?.holderIdentity).toBe('dry-patch');
    });

    test('refuse a strategic merge patch of a custom resource', async () => {
      const { path } = await create(CLAIMS, nodeClaim('strategic-aaaaa'));
      const headers = { 'content-type': 'application/strategic-merge-patch+json' };
      expect(await send('PATCH', path, {}, { headers })).toMatchObject(failure(415, 'UnsupportedMediaType'));
    });

    test('keep the times and status of a back-dated object', async () => {
      const claim = nodeClaim('old-aaaaa', { providerID: 'fake://old', deletingForMs: 60_000 });
      await server().putBackdated(claim);
      expect((await send('GET', `${CLAIMS}/old-aaaaa`)).body).toMatchObject(claim);
    });
  });

  describe('deletes', () => {
    test('answer Success, and then NotFound', async () => {
      const { path, metadata } = await create(LEASES, lease('plain'));
      const { uid, resourceVersion } = metadata;
      const answer = await send('DELETE', path, { preconditions: { uid, resourceVersion } });
      expect(answer).toMatchObject({ status: 200, body: { kind: 'Status', status: 'Success', details: { uid } } });
      expect(await send('DELETE', path)).toMatchObject(failure(404, 'NotFound'));
    });

    test('check their preconditions, in a dry run too', async () => {
      const { path, metadata } = await create(LEASES, lease('guarded'));
      await send('PATCH', path, { spec: { leaseDurationSeconds: 41 } });
      for (const preconditions of [{ uid: OTHER_UID }, { resourceVersion: metadata.resourceVersion }]) {
        expect(await send('DELETE', path, { preconditions })).toMatchObject(failure(409, 'Conflict'));
        expect(await send('DELETE', path, { preconditions, dryRun: ['All'] })).toMatchObject(failure(409, 'Conflict'));
      }
      expect(await statusOf(path)).toBe(200);
    });

    test.each([
      ['in-body', 'spares', '', { dryRun: ['All'] }],
      ['in-query-alone', 'spares', '?dryRun=All', undefined],
      ['in-query-beside-a-body', 'deletes', '?dryRun=All', { propagationPolicy: 'Background' }],
      ['misspelled', 'deletes', '', { dryrun: ['All'] }],
    ])('with dryRun %s: %s the object', async (name, effect, query, body) => {
      const { path } = await create(LEASES, lease(name));
      expect(await send('DELETE', path + query, body)).toMatchObject({ status: 200, body: { status: 'Success' } });
      expect(await statusOf(path)).toBe(effect === 'spares' ? 200 : 404);
    });

    test('wait for finalizers, which can be removed but not added', async () => {
      const { path, metadata } = await create(CLAIMS, nodeClaim('held-aaaaa'));
      const held = (await send('DELETE', path)).body;
      expect(held).toMatchObject({ kind: 'NodeClaim', metadata: { deletionTimestamp: expect.any(String) } });
      expect((await send('DELETE', path)).body.metadata).toEqual(held.metadata);

      const added = [{ op: 'add', path: '/metadata/finalizers/-', value: 'example.com/late' }];
      expect(await send('PATCH', path, added)).toMatchObject(failure(422, 'Invalid'));
      const release = (uid: string | undefined): object[] => [
        { op: 'test', path: '/metadata/uid', value: uid },
        { op: 'test', path: '/metadata/finalizers/0', value: FINALIZER },
        { op: 'remove', path: '/metadata/finalizers/0' },
      ];
      expect(await send('PATCH', path, release(OTHER_UID))).toMatchObject(failure(422, 'Invalid'));
      expect(await statusOf(path)).toBe(200);
      expect((await send('PATCH', path, release(metadata.uid))).status).toBe(200);
      expect(await statusOf(path)).toBe(404);
    });

    test('leave a namespace Terminating while no controller runs', async () => {
      const { path } = await create('/api/v1/namespaces', namespace('ending'));
      await send('DELETE', path);
      expect((await send('GET', path)).body.status).toMatchObject({ phase: 'Terminating' });
    });
  });

  describeWatchContract(server);

  test('an expired continue token gets 410 with a substitute', async () => {
    const { continue: token } = (await send('GET', '/api/v1/namespaces?limit=1')).body.metadata;
    await server().expireContinueTokens();
    const answer = await send('GET', `/api/v1/namespaces?limit=1&continue=${token}`);
    expect(answer).toMatchObject(failure(410, 'Expired'));
    expect(answer.body.metadata.continue).toEqual(expect.any(String));
  });
}
