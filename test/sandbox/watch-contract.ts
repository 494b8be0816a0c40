import { describe, expect, onTestFinished, test } from 'vitest';
import { kubeObject, namespace, nodeClaim, type KubeObject } from '../../src/sandbox/index.ts';
import type { OpenWatch, OpenWatchAt, Send } from './kubernetes-client.ts';

export interface WatchedServer {
  send: Send;
  /** Sends as a user who is refused every resource. */
  sendUnprivileged: Send;
  watch: OpenWatchAt;
  /** Restarts the server, so that it forgets its history. */
  expireHistory(): Promise<void> | void;
}

const CLAIMS = '/apis/karpenter.sh/v1/nodeclaims';
const PATIENCE = { timeout: 60_000 };

const seen = ({ events }: OpenWatch): string[] => events.map(({ type, object }) => `${type} ${object.metadata.name}`);
const versionsOf = ({ events }: OpenWatch): number[] =>
  events.map(({ object }) => Number(object.metadata.resourceVersion));

/** What Flotsam relies on in a watch. The sandbox and a real API server must both pass. */
export function describeWatchContract(server: () => WatchedServer): void {
  async function change(method: string, path: string, body?: unknown): Promise<KubeObject> {
    const answer = await server().send(method, path, body);
    expect(answer.status, answer.text).toBeLessThan(300);
    return answer.body;
  }

  const versionOf = async (collection: string): Promise<string> =>
    (await change('GET', `${collection}?limit=1`)).metadata.resourceVersion ?? '';

  async function watch(collection: string, query: string, headers?: Record<string, string>): Promise<OpenWatch> {
    const opened = await server().watch(`${collection}?watch=1&${query}`, headers);
    onTestFinished(() => opened.close());
    expect(opened.status).toBe(200);
    return opened;
  }

  /** A new namespace. Returns the collection of its ConfigMaps, and a way to add one. */
  async function configMapsIn(space: string) {
    await change('POST', '/api/v1/namespaces', namespace(space));
    const path = `/api/v1/namespaces/${space}/configmaps`;
    const add = (name: string, labels?: Record<string, string>): Promise<KubeObject> =>
      change('POST', path, kubeObject('v1', 'ConfigMap', name, {}, { labels }));
    return { path, add };
  }

  describe('watches', { timeout: 120_000 }, () => {
    test("give every change since a list's resourceVersion, past and coming, in order", async () => {
      const { path, add } = await configMapsIn('watched');
      await add('listed');
      const from = await versionOf(path);
      const added = await add('a');
      const opened = await watch(path, `resourceVersion=${from}`);
      await change('PATCH', `${path}/a`, { data: { key: 'value' } });
      await change('PATCH', `${path}/a`, { data: { key: 'value' } });
      await change('DELETE', `${path}/a`);
      await expect.poll(() => seen(opened), PATIENCE).toEqual(['ADDED a', 'MODIFIED a', 'DELETED a']);
      // Unlike the items of a list, each has its kind.
      expect(opened.events[0]?.object).toEqual({ ...added, apiVersion: 'v1', kind: 'ConfigMap' });
      expect(opened.events[2]?.object).toMatchObject({ data: { key: 'value' } });
      expect(versionsOf(opened)).toEqual([...new Set(versionsOf(opened))].sort((a, b) => a - b));
    });

    test('start with what exists when given no resourceVersion', async () => {
      const { path, add } = await configMapsIn('watched-from-now');
      await add('a');
      const opened = await watch(path, '');
      await add('b');
      await expect.poll(() => seen(opened), PATIENCE).toEqual(['ADDED a', 'ADDED b']);
    });

    test('keep to their namespace and selectors, where leaving counts as DELETED', async () => {
      const [here, elsewhere] = [await configMapsIn('watched-here'), await configMapsIn('watched-elsewhere')];
      const from = `resourceVersion=${await versionOf(here.path)}`;
      const byLabel = await watch(here.path, `${from}&labelSelector=tier=web`);
      const byName = await watch('/api/v1/configmaps', `${from}&fieldSelector=metadata.name=b`);
      await elsewhere.add('b', { tier: 'web' });
      await here.add('a');
      await change('PATCH', `${here.path}/a`, { metadata: { labels: { tier: 'web' } } });
      await change('PATCH', `${here.path}/a`, { metadata: { labels: { tier: 'db' } } });
      await here.add('b', { tier: 'web' });
      await expect.poll(() => seen(byLabel), PATIENCE).toEqual(['ADDED a', 'DELETED a', 'ADDED b']);
      expect(byLabel.events[1]?.object.metadata.labels).toEqual({ tier: 'web' });
      await expect.poll(() => seen(byName), PATIENCE).toEqual(['ADDED b', 'ADDED b']);
    });

    test('can hold metadata only', async () => {
      const { path, add } = await configMapsIn('watched-metadata');
      const accept = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1';
      const opened = await watch(path, `resourceVersion=${await versionOf(path)}`, { accept });
      const { metadata } = await add('a');
      await expect
        .poll(() => opened.events, PATIENCE)
        .toEqual([
          { type: 'ADDED', object: { kind: 'PartialObjectMetadata', apiVersion: 'meta.k8s.io/v1', metadata } },
        ]);
    });

    test('show the removal of the last finalizer as one DELETED that still lists it', async () => {
      const name = 'finalized-aaaaa';
      await change('POST', CLAIMS, nodeClaim(name));
      await change('PATCH', `${CLAIMS}/${name}/status`, { status: { providerID: 'fake://1' } });
      const opened = await watch(CLAIMS, `resourceVersion=${await versionOf(CLAIMS)}`);
      await change('DELETE', `${CLAIMS}/${name}`);
      await change('PATCH', `${CLAIMS}/${name}`, { metadata: { finalizers: null, labels: { unseen: 'yes' } } });
      await expect.poll(() => seen(opened), PATIENCE).toEqual([`MODIFIED ${name}`, `DELETED ${name}`]);
      const last = opened.events[1]?.object;
      expect(last).toMatchObject({
        metadata: { finalizers: ['karpenter.sh/termination'], deletionTimestamp: expect.any(String) },
        status: { providerID: 'fake://1' },
      });
      expect(last?.metadata.labels).not.toHaveProperty('unseen');
    });

    // No bookmark is promised, and over etcd 3.4 none comes.
    test('end cleanly at their timeout, with nothing but the bookmarks that they allow', async () => {
      const { path } = await configMapsIn('watched-briefly');
      const from = await versionOf(path);
      const query = `resourceVersion=${from}&timeoutSeconds=3`;
      const [marked, unmarked] = [await watch(path, `${query}&allowWatchBookmarks=true`), await watch(path, query)];
      expect([await marked.ended, await unmarked.ended]).toEqual(['finished', 'finished']);
      expect(marked.events.filter(({ type }) => type !== 'BOOKMARK')).toEqual([]);
      expect(unmarked.events).toEqual([]);
    });

    test('are silent from a resourceVersion in the future', async () => {
      const { path, add } = await configMapsIn('watched-early');
      const future = Number(await versionOf(path)) + 1_000_000;
      const opened = await watch(path, `resourceVersion=${future}&timeoutSeconds=3&allowWatchBookmarks=true`);
      await add('a');
      expect([await opened.ended, opened.events]).toEqual(['finished', []]);
    });

    test('need the verb watch', async () => {
      const answer = await server().sendUnprivileged('GET', `${CLAIMS}?watch=1`);
      expect(answer.status).toBe(403);
      expect(answer.body.message).toContain('cannot watch resource "nodeclaims" in API group "karpenter.sh"');
    });

    test('answer an expired resourceVersion with HTTP 200 and an ERROR of 410', async () => {
      const { path, add } = await configMapsIn('watched-late');
      const from = await versionOf(path);
      await add('a');
      await add('b');
      await server().expireHistory();
      const opened = await watch(path, `resourceVersion=${from}`);
      expect(await opened.ended).toBe('finished');
      expect(opened.events).toMatchObject([
        { type: 'ERROR', object: { kind: 'Status', code: 410, reason: 'Expired' } },
      ]);
    });
  });
}
