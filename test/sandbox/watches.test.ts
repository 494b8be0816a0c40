import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { addMachine, lease, node, nodeClaim, seconds, startSandbox, type Sandbox } from '../../src/sandbox/index.ts';
import { bareClient, bareWatcher, type OpenWatch } from './kubernetes-client.ts';

const NODES = '/api/v1/nodes';
const LEASES = '/apis/coordination.k8s.io/v1/leases';

let sandbox: Sandbox;
beforeEach(async () => {
  sandbox = await startSandbox();
});
afterEach(async () => {
  vi.useRealTimers();
  await sandbox.close();
});

const versionNow = async (): Promise<string | undefined> =>
  (await bareClient(sandbox.cluster)('GET', NODES)).body.metadata.resourceVersion;

async function watch(collection: string, from?: string): Promise<OpenWatch> {
  const query = `watch=1&allowWatchBookmarks=true&resourceVersion=${from ?? (await versionNow())}`;
  return bareWatcher(sandbox.cluster)(`${collection}?${query}`);
}

const seen = ({ events }: OpenWatch): string[] =>
  events.map(({ type, object }) => `${type} ${object.metadata.name ?? ''}`.trim());

test('changes made through the Cluster object are seen, and another UID is another object', async () => {
  const { cluster } = sandbox;
  const nodes = await watch(NODES);
  cluster.put(node('a'));
  cluster.patch('nodes', 'a', { spec: { unschedulable: true } });
  cluster.patch('nodes', 'a', { metadata: { uid: 'another' } });
  cluster.remove('nodes', 'a');
  cluster.watches.end();
  expect(await nodes.ended).toBe('finished');
  expect(seen(nodes)).toEqual(['ADDED a', 'MODIFIED a', 'DELETED a', 'ADDED a', 'DELETED a']);
});

test('removing a CRD deletes its objects and ends its watches', async () => {
  sandbox.cluster.put(nodeClaim('general-aaaaa'));
  const claims = await watch('/apis/karpenter.sh/v1/nodeclaims');
  sandbox.cluster.serveKarpenter([]);
  expect([await claims.ended, seen(claims)]).toEqual(['finished', ['DELETED general-aaaaa']]);
});

test('watching can be forbidden apart from listing', async () => {
  sandbox.cluster.forbid('nodes', ['watch']);
  const send = bareClient(sandbox.cluster);
  expect([(await send('GET', NODES)).status, (await send('GET', `${NODES}?watch=1`)).status]).toEqual([200, 403]);
});

test("a busy type's history is bounded, and does not expire a quiet type's", async () => {
  const from = await versionNow();
  const renewed = lease('busy');
  for (let count = 0; count < 25_000; count++) sandbox.cluster.put(renewed);
  const [leases, nodes] = [await watch(LEASES, from), await watch(NODES, from)];
  sandbox.cluster.watches.end();
  await Promise.all([leases.ended, nodes.ended]);
  expect([seen(leases), seen(nodes)]).toEqual([['ERROR'], []]);
});

test('a dropped watch is cut, and those of other types go on', async () => {
  const [nodes, leases] = [await watch(NODES), await watch(LEASES)];
  sandbox.cluster.watches.drop('nodes');
  sandbox.cluster.watches.end('leases');
  expect([await nodes.ended, await leases.ended]).toEqual(['cut', 'finished']);
});

test('a stalled watch sends nothing, and a blackout stalls new ones too', async () => {
  const { cluster } = sandbox;
  const before = await watch(NODES);
  const undo = cluster.watches.blackOut();
  const during = await watch(NODES);
  undo();
  const after = await watch(NODES);
  cluster.put(node('a'));
  cluster.watches.sendBookmarks();
  cluster.watches.end();
  await after.ended;
  await expect.poll(() => cluster.watches.count()).toBe(2);
  await sandbox.close();
  expect([await before.ended, await during.ended]).toEqual(['cut', 'cut']);
  expect([before, during, after].map(seen)).toEqual([[], [], ['ADDED a', 'BOOKMARK']]);
});

test('bookmarks come at their interval until they are turned off', async () => {
  const { watches } = sandbox.cluster;
  watches.bookmarkIntervalMs = 10;
  const marked = await watch(NODES);
  await expect.poll(() => seen(marked).slice(0, 2)).toEqual(['BOOKMARK', 'BOOKMARK']);
  watches.bookmarks = false;
  const unmarked = await watch(NODES);
  watches.sendBookmarks();
  watches.end();
  await unmarked.ended;
  expect(seen(unmarked)).toEqual([]);
});

test("a bookmark with the store's revision comes just before the timeout", async () => {
  const nodes = await watch(NODES, `${await versionNow()}&timeoutSeconds=3`);
  sandbox.cluster.put(lease('a'));
  await nodes.ended;
  const object = { kind: 'Node', apiVersion: 'v1', metadata: { resourceVersion: await versionNow() } };
  expect(nodes.events).toEqual([{ type: 'BOOKMARK', object }]);
});

test('a server that was down answers nothing, and then has forgotten its history', async () => {
  const from = await versionNow();
  const open = await watch(NODES);
  const comeBack = sandbox.cluster.goDown();
  expect(await open.ended).toBe('cut');
  await expect(versionNow()).rejects.toThrow();
  comeBack();
  const resumed = await watch(NODES, from);
  await resumed.ended;
  expect(resumed.events).toMatchObject([{ type: 'ERROR', object: { code: 410 } }]);
});

test('Leases renew under a watch with no other request, one after another', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  const [first, second] = ['general-aaaaa', 'general-bbbbb'].map((claim) => addMachine(sandbox, claim).name);
  const leases = await watch(LEASES);
  vi.setSystemTime(Date.now() + seconds(5));
  await expect.poll(() => seen(leases), { timeout: 10_000 }).toEqual([`MODIFIED ${first}`]);
  vi.setSystemTime(Date.now() + seconds(5));
  await expect.poll(() => seen(leases), { timeout: 10_000 }).toEqual([`MODIFIED ${first}`, `MODIFIED ${second}`]);
});
