import { expect, test } from 'vitest';
import type { Clearance } from '../../src/engine/sweep/recheck.ts';
import { READ_STAGE } from '../../src/engine/model/source.ts';
import { kubeSource } from '../../src/providers/kubernetes/object.ts';
import { nodeClaims, nodes } from '../../src/providers/kubernetes/sources.ts';
import { deleteObject } from '../../src/providers/kubernetes/writes.ts';
import { kubeObject, kubernetesError, node, nodeClaim } from '../../src/sandbox/index.ts';
import { emptySandbox, openSession } from '../support/session.ts';

async function connected(env = {}) {
  const sandbox = await emptySandbox();
  const session = await openSession({ ...sandbox.env, ...env }, { kinds: ['node-lease'] });
  const gateway = session.connection.gateways.get('kubernetes')!;
  return {
    cluster: sandbox.cluster,
    gateway,
    list: (source: typeof nodes | typeof nodeClaims) => gateway.list(source, {}),
  };
}

test('empty, forbidden and absent are told apart', async () => {
  const { cluster, list } = await connected();
  expect(await list(nodeClaims)).toMatchObject({ status: 'ok', items: [] });
  const allow = cluster.forbid('nodeclaims');
  expect(await list(nodeClaims)).toMatchObject({ status: 'forbidden', error: expect.stringContaining('nodeclaims') });
  cluster.serveKarpenter([]);
  expect(await list(nodeClaims)).toEqual({ status: 'absent' });
  allow();
  expect(await list(nodeClaims)).toEqual({ status: 'absent' });
});

test('NodeClaims are read in whichever version is served, also across an upgrade', async () => {
  const { cluster, list } = await connected();
  cluster.serveKarpenter(['v1beta1']);
  cluster.put(nodeClaim('general-aaaaa', { version: 'v1beta1' }));
  expect(await list(nodeClaims)).toMatchObject({ status: 'ok', items: [{ id: 'nodeclaims/general-aaaaa' }] });
  cluster.serveKarpenter(['v1']);
  expect(await list(nodeClaims)).toMatchObject({ status: 'ok', items: [{ id: 'nodeclaims/general-aaaaa' }] });
});

test.each([
  ['a built-in type', nodes],
  ['a type that discovery lists', nodeClaims],
])('a 404 for %s is a failure, not absence', async (_, source) => {
  const { cluster, list, gateway } = await connected();
  cluster.traffic.fail({ path: `/${source.type.plural}` }, 404);
  expect(await list(source)).toMatchObject({ status: 'failed' });
  expect(await gateway.get(source, `${source.type.plural}/a`)).toMatchObject({ status: 'failed' });
});

test('a source with a name of its own is listed by its plural', async () => {
  const { cluster, gateway } = await connected();
  const type = { group: 'example.com', versions: ['v1'] as ['v1'], plural: 'widgets', kind: 'Widget' };
  cluster.install({ ...type, namespaced: true });
  cluster.put(kubeObject('example.com/v1', 'Widget', 'a', {}, { namespace: 'default' }));
  const source = kubeSource({ ...type, name: 'gadgets', isCustom: true, stage: READ_STAGE.clusterOwner }, {});
  expect(await gateway.list(source, {})).toMatchObject({ items: [{ id: 'widgets/default/a' }] });
});

async function fiveNodesInPages(env = {}) {
  const context = await connected(env);
  context.cluster.put(...['a', 'b', 'c', 'd', 'e'].map((name) => node(name)));
  context.cluster.limitPageSize(2);
  return context;
}

test('an expired continue token restarts the list', async () => {
  const { cluster, list } = await fiveNodesInPages();
  cluster.traffic.after({ path: '/nodes', skip: 1, times: 1 }, () => cluster.expireContinueTokens());
  expect(await list(nodes)).toMatchObject({ status: 'ok', items: { length: 5 } });
});

test.each([
  ['an error', kubernetesError(500, 'InternalError', 'etcd is down')],
  ['a page that is not a list', { status: 200, body: '<html>Sign in</html>' }],
])('%s on a later page makes the list partial', async (_, reply) => {
  const { cluster, list } = await fiveNodesInPages();
  cluster.traffic.fail({ path: '/nodes', skip: 1 }, reply);
  expect(await list(nodes)).toMatchObject({ status: 'partial', found: { length: 2 } });
});

test('throttling and a cut connection are ridden out', async () => {
  const { cluster, list } = await fiveNodesInPages();
  cluster.traffic.fail({ path: '/nodes', times: 1 }, 429);
  cluster.traffic.dropReply({ path: '/nodes', skip: 1, times: 1 });
  expect(await list(nodes)).toMatchObject({ status: 'ok', items: { length: 5 } });
});

test.each([
  [10, 'ok'],
  [11, 'failed'],
])('a server that asks %i times to be tried again gives a list that is %s', async (times, status) => {
  const { cluster, list } = await connected();
  cluster.traffic.fail({ path: '/nodes', times }, { status: 429, headers: { 'retry-after': '0' } });
  expect(await list(nodes)).toMatchObject({ status });
});

test('one malformed object makes the list partial', async () => {
  const { cluster, list } = await fiveNodesInPages();
  cluster.patch('nodes', 'c', { spec: { providerID: 7 } });
  expect(await list(nodes)).toMatchObject({ status: 'partial', error: expect.stringContaining('spec.providerID') });
});

test('a parsed object drops the applied manifest, and parses to itself', () => {
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': 'secret', 'flotsam-keep': '' };
  const parsed = nodes.parse({ metadata: { name: 'a', annotations }, spec: null });
  expect(parsed.metadata.annotations).toEqual({ 'flotsam-keep': '' });
  expect(nodes.parse(JSON.parse(JSON.stringify(parsed)))).toEqual(parsed);
});

test('an object is missing when the 404 names it, in whatever words', async () => {
  const { cluster, gateway } = await connected();
  const body = { kind: 'Status', reason: 'NotFound', message: 'Node not found', details: { name: 'a' } };
  cluster.traffic.fail({ path: '/nodes/a' }, { status: 404, body });
  expect(await gateway.get(nodes, 'nodes/a')).toEqual({ status: 'missing' });
});

test('a write whose evidence has grown old by the time that credentials are at hand is not sent', async () => {
  const { cluster, gateway } = await connected();
  const write = deleteObject(nodes, nodes.parse(node('a')), { last: true });
  const stale = { write, isFresh: () => false } as unknown as Clearance;
  expect(await gateway.sendWrite(stale, new AbortController().signal)).toMatchObject({
    status: 'retry',
    declined: true,
  });
  expect(cluster.traffic.writes()).toEqual([]);
});

test.each([
  [409, true],
  [429, true],
  [504, false],
])('a write that is answered with %i is declined: %s', async (status, declined) => {
  const { cluster, gateway } = await connected();
  cluster.traffic.fail({ method: 'DELETE' }, status);
  const write = deleteObject(nodes, nodes.parse(node('a')), { last: true });
  const fresh = { write, isFresh: () => true } as unknown as Clearance;
  expect(await gateway.sendWrite(fresh, new AbortController().signal)).toMatchObject({ status: 'retry', declined });
});
