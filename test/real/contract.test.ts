import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { lease, node, nodeClaim, startDemo, type Demo } from '../../src/sandbox/index.ts';
import { describeKubernetesContract } from '../sandbox/contract.ts';
import { bareWatcher } from '../sandbox/kubernetes-client.ts';
import { loadable, startKubernetes, type RealKubernetes } from './support/kubernetes.ts';
import { tool, waitUntil } from './support/tools.ts';

describe('a real API server', () => {
  let kubernetes: RealKubernetes;
  beforeAll(async () => {
    kubernetes = await startKubernetes({ users: [{ name: 'nobody' }] });
  });
  afterAll(() => kubernetes.close());

  describeKubernetesContract(() => ({
    send: kubernetes.request,
    sendUnprivileged: (method, path, body) =>
      kubernetes.request(method, path, body, { token: kubernetes.tokenOf('nobody') }),
    watch: bareWatcher({ url: kubernetes.url, ca: kubernetes.ca, token: kubernetes.tokenOf('admin') }),
    expireHistory: () => kubernetes.restart(),
    putBackdated: (object) => kubernetes.putBackdated(object),
    expireContinueTokens: () => kubernetes.expireContinueTokens(),
  }));
});

describe('the demo beside a real cluster', () => {
  let demo: Demo;
  let kubernetes: RealKubernetes;
  beforeAll(async () => {
    demo = await startDemo();
    kubernetes = await startKubernetes({ controllers: ['garbagecollector'], audit: true, users: [{ name: 'reader' }] });
    await kubernetes.load(demo.cluster);
  });
  afterAll(() => Promise.all([demo.close(), kubernetes.close()]));

  async function kubectl(kubeconfig: string, ...args: string[]): Promise<string[]> {
    const flags = ['--kubeconfig', kubeconfig, '--cache-dir', demo.directory];
    const { stdout } = await promisify(execFile)(await tool('kubectl'), [...flags, ...args], { env: demo.env });
    return stdout.trim().split('\n');
  }

  test('kubectl reads the same objects from both', async () => {
    const columns =
      'custom-columns=:kind,:metadata.name,:metadata.uid,:metadata.creationTimestamp,:spec.providerID,:status.providerID';
    const read = (kubeconfig: string): Promise<string[]> =>
      kubectl(kubeconfig, 'get', 'nodes,nodeclaims,nodepools,pv', '--chunk-size=100', '-o', columns);
    const fromSandbox = await read(demo.kubeconfigPath);
    expect(fromSandbox.length).toBeGreaterThan(2 * demo.planted.fleet.machines.length);
    expect(await read(kubernetes.kubeconfigPath)).toEqual(fromSandbox);
  });

  test('the real server finds each kind that was loaded', async () => {
    for (const object of new Map(loadable(demo.cluster).map((each) => [each.kind, each])).values()) {
      const { body } = await kubernetes.request('GET', kubernetes.pathOf(object));
      expect(body.metadata.uid, object.kind).toBe(object.metadata.uid);
    }
  });

  test('built objects pass validation, and deleting the owner collects the Lease on the record', async () => {
    const claim = await kubernetes.create(nodeClaim('built-aaaaa', { providerID: 'fake://built' }));
    expect(claim.status?.providerID).toBe('fake://built');
    const owner = await kubernetes.create(node('built'));
    const path = kubernetes.pathOf(await kubernetes.create(lease('built', { owner })));
    await kubernetes.request('DELETE', kubernetes.pathOf(owner));
    await waitUntil('the Lease is collected', async () => (await kubernetes.request('GET', path)).status === 404);
    expect(await readFile(kubernetes.auditLogPath, 'utf8')).toContain(`"requestURI":"${path}","verb":"delete"`);
  });

  test('a user has only the rights granted', async () => {
    await kubernetes.grant('reader', [{ apiGroups: [''], resources: ['namespaces'], verbs: ['list'] }]);
    const kubeconfig = await kubernetes.kubeconfigFor('reader');
    expect(await kubectl(kubeconfig, 'get', 'namespaces', '-o', 'name')).toContain('namespace/kube-system');
    await expect(kubectl(kubeconfig, 'get', 'nodes')).rejects.toThrow('Forbidden');
  });
});
