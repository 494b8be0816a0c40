import { existsSync, readFileSync } from 'node:fs';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import {
  addMachine,
  hours,
  kubeObject,
  lease,
  nodeClaim,
  startSandbox,
  type Sandbox,
} from '../../src/sandbox/index.ts';
import { bareClient, type Send } from './kubernetes-client.ts';

let sandbox: Sandbox;
let send: Send;
beforeEach(async () => {
  sandbox = await startSandbox();
  send = bareClient(sandbox.cluster);
});
afterEach(async () => {
  vi.useRealTimers();
  await sandbox.close();
});

const statusOf = async (path: string): Promise<number> => (await send('GET', path)).status;

test('a second cluster has its own identity and token, and the first stays current', async () => {
  const other = await sandbox.addCluster('other');
  const kubeconfig = parse(readFileSync(sandbox.kubeconfigPath, 'utf8'));
  expect(kubeconfig).toMatchObject({
    'current-context': 'demo-aks',
    contexts: [{ name: 'demo-aks' }, { name: 'other' }],
  });
  expect(other.get('namespaces', 'kube-system')?.metadata.uid).not.toBe(sandbox.cluster.uid);
  expect((await bareClient(other)('GET', '/version', undefined, { token: sandbox.cluster.token })).status).toBe(401);
});

test('closing leaves no server and no file', async () => {
  await sandbox.close();
  expect(existsSync(sandbox.directory)).toBe(false);
  await expect(send('GET', '/version')).rejects.toThrow(/ECONNRE|hang up/);
});

test('NodeClaims can be served in v1beta1, or not at all', async () => {
  const statuses = (): Promise<number[]> =>
    Promise.all(['', '/v1/nodeclaims', '/v1beta1/nodeclaims'].map((path) => statusOf(`/apis/karpenter.sh${path}`)));
  sandbox.cluster.serveKarpenter(['v1beta1']);
  expect(await statuses()).toEqual([200, 404, 200]);
  sandbox.cluster.serveKarpenter([]);
  expect(await statuses()).toEqual([404, 404, 404]);
  expect(() => sandbox.cluster.put(nodeClaim('general-aaaaa'))).toThrow('does not serve');
});

test('one verb of one resource can be forbidden', async () => {
  const { name } = addMachine(sandbox, 'general-aaaaa');
  sandbox.cluster.forbid('nodes', ['list']);
  expect(await Promise.all(['nodes', `nodes/${name}`, 'pods'].map((path) => statusOf(`/api/v1/${path}`)))).toEqual([
    403, 200, 200,
  ]);
});

test('a live Lease keeps renewing and a leaked one does not', async () => {
  addMachine(sandbox, 'general-aaaaa');
  const leaked = lease('leaked');
  sandbox.cluster.put(leaked);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + hours(3) });
  const { items } = (await send('GET', '/apis/coordination.k8s.io/v1/leases')).body;
  expect(items.map(({ spec }) => Date.parse(String(spec?.renewTime)))).toEqual([
    Date.now(),
    Date.parse(String(leaked.spec?.renewTime)),
  ]);
});

test('a pod serves its log, its tail and its previous log', async () => {
  const pod = { namespace: 'karpenter', name: 'controller' };
  const path = '/api/v1/namespaces/karpenter/pods/controller/log';
  sandbox.cluster.put(kubeObject('v1', 'Pod', pod.name, {}, { namespace: pod.namespace }));
  sandbox.cluster.setPodLog(pod, 'one\ntwo\n');
  expect([(await send('GET', path)).text, (await send('GET', `${path}?tailLines=1`)).text]).toEqual([
    'one\ntwo\n',
    'two\n',
  ]);
  expect(await statusOf(`${path}?previous=true`)).toBe(400);
  sandbox.cluster.setPodLog({ ...pod, previous: true }, 'zero\n');
  expect((await send('GET', `${path}?previous=true`)).text).toBe('zero\n');
});

test("its controllers collect a removed Node's Lease, and no other", async () => {
  const { cluster } = sandbox;
  const [removed, kept] = [addMachine(sandbox, 'general-aaaaa'), addMachine(sandbox, 'general-bbbbb')];
  cluster.put(lease('ownerless'));
  cluster.runsControllers = true;
  await send('DELETE', `/api/v1/nodes/${removed.name}`);
  expect(cluster.has('leases', removed.name)).toBe(true);
  await send('PATCH', `/api/v1/nodes/${removed.name}`, { metadata: { finalizers: null } });
  expect(cluster.names('leases')).toEqual([kept.name, 'ownerless']);
});

test('its controllers remove a namespace once no finalizer holds its contents', async () => {
  const { cluster } = sandbox;
  cluster.put(kubeObject('v1', 'ConfigMap', 'held', {}, { namespace: 'shop', finalizers: ['example.com/hold'] }));
  cluster.runsControllers = true;
  await send('DELETE', '/api/v1/namespaces/shop');
  expect(cluster.has('namespaces', 'shop')).toBe(true);
  await send('PATCH', '/api/v1/namespaces/shop/configmaps/held', { metadata: { finalizers: [] } });
  expect(cluster.has('namespaces', 'shop')).toBe(false);
});
