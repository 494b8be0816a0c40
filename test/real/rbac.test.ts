// Applies deploy/kubernetes to a real API server, and runs the command line as a pod would under each role.

import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { karpenterTypes } from '../../src/sandbox/kubernetes/resource-types.ts';
import { lease, startDemo, type Demo } from '../../src/sandbox/index.ts';
import { commandLine, namesWith } from '../cli/support.ts';
import { kubectl } from './support/kubectl.ts';
import { startKubernetes, type PolicyRule, type RealKubernetes } from './support/kubernetes.ts';
import { waitUntil } from './support/tools.ts';

const ROLES = fileURLToPath(new URL('../../deploy/kubernetes/roles.yaml', import.meta.url));
const CRONJOB = fileURLToPath(new URL('../../deploy/kubernetes/cronjob.yaml', import.meta.url));
const REVIEWS = ['selfsubjectaccessreviews', 'selfsubjectrulesreviews', 'selfsubjectreviews'];

let demo: Demo;
let aks: RealKubernetes;
let gke: RealKubernetes;

beforeAll(async () => {
  demo = await startDemo({ throttle: false });
  aks = await deployTo(await startKubernetes({ crds: karpenterTypes(['v1']) }), 'demo-aks');
  gke = await deployTo(await startKubernetes({ crds: [] }), demo.planted.gke.context);
});
afterAll(() => Promise.all([demo.close(), aks.close(), gke.close()]));

test('flotsam-scan is enough for every command that only reads', async () => {
  for (const kubernetes of [aks, gke]) {
    const { json } = await asPod(kubernetes, 'scanner');
    for (const words of [['scan'], ['diagnose'], ['snapshot', 'snapshot.json'], ['sweep', '--dry-run']]) {
      const { code, document, stderr } = await json(words);
      expect([words, code, document.complete], stderr).toEqual([words, 0, true]);
      expect(document.target.cluster.name).toBe('in-cluster');
    }
    const { checks } = (await json(['doctor'])).document;
    const denied = checks.filter((check: { status: string }) => check.status === 'denied');
    expect(denied).not.toEqual([]);
    for (const { check } of denied) expect(check).toMatch(/^(delete|patch) /);
  }
});

test('flotsam-scan allows no write and no Secret', async () => {
  const token = await tokenFor(aks, 'scanner');
  const review = { spec: { namespace: 'kube-node-lease' } };
  const { body } = await aks.request('POST', '/apis/authorization.k8s.io/v1/selfsubjectrulesreviews', review, {
    token,
  });
  const rules = (body.status?.resourceRules as unknown as PolicyRule[]).filter(
    ({ resources }) => !REVIEWS.includes(resources[0]!),
  );
  expect(new Set(rules.flatMap((rule) => rule.verbs))).toEqual(new Set(['get', 'list', 'watch']));
  for (const path of ['/api/v1/secrets', '/api/v1/configmaps', '/api/v1/namespaces/kube-system/pods/any/log']) {
    expect((await aks.request('GET', path, undefined, { token })).status, path).toBe(403);
  }

  const { json } = await asPod(aks, 'scanner');
  const before = await kubectl(aks, 'get', 'leases', '-n', 'kube-node-lease', '-o', 'name');
  const { code, document } = await json(['sweep', '--kind', 'node-lease', '--yes']);
  expect([code, namesWith(document.results, 'failed').length > 0]).toEqual([1, true]);
  expect(await kubectl(aks, 'get', 'leases', '-n', 'kube-node-lease', '-o', 'name')).toBe(before);
});

test("the CronJob's command runs under its service account, which can delete only node leases", async () => {
  const cronJob = JSON.parse(await kubectl(aks, 'get', 'cronjob', 'flotsam', '-n', 'flotsam', '-o', 'json'));
  const args: string[] = cronJob.spec.jobTemplate.spec.template.spec.containers[0].args;
  const { json } = await asPod(aks, 'flotsam');
  const dryRun = await json(args);
  expect([dryRun.code, dryRun.document.dryRun, dryRun.document.missingAccess]).toEqual([0, true, []]);

  const { code, document } = await json(args.map((word) => (word === '--dry-run' ? '--yes' : word)));
  const { fleet, lifecycle } = demo.planted;
  expect([code, namesWith(document.results, 'deleted').sort()]).toEqual([
    0,
    [...fleet.leakedNics, ...lifecycle.leakedLeases].sort(),
  ]);

  const token = await tokenFor(aks, 'flotsam');
  for (const path of ['/api/v1/nodes/any', '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/any']) {
    expect((await aks.request('DELETE', path, undefined, { token })).status, path).toBe(403);
  }
});

test('flotsam-sweep alone is enough to sweep and to repair', async () => {
  await aks.putBackdated(lease('long-gone'));
  for (const [kubernetes, leak] of [
    [aks, 'long-gone'],
    [gke, demo.planted.gke.leakedRecords[0]],
  ] as const) {
    const { json } = await asPod(kubernetes, 'sweeper');
    expect((await json(['doctor'])).document.healthy).toBe(true);

    const { findings } = (await json(['diagnose'])).document;
    const repairable = findings.filter((finding: { repair?: string }) => finding.repair);
    expect(repairable).not.toEqual([]);
    for (const { object } of repairable) {
      const { document, stderr } = await json(['repair', object.id, '--yes']);
      expect(document.results, stderr).toMatchObject([{ outcome: 'repaired' }]);
    }

    const { code, document, stderr } = await json(['sweep', '--yes']);
    expect([code, namesWith(document.results, 'deleted')], stderr).toEqual([0, expect.arrayContaining([leak])]);
  }
});

test("flotsam-sweep has every rule of flotsam-scan, and flotsam-logs opens one namespace's logs", async () => {
  const [scan, sweep] = parseAllDocuments(readFileSync(ROLES, 'utf8')).map((document) => document.toJS());
  expect(sweep.rules).toEqual(expect.arrayContaining(scan.rules));

  await kubectl(
    aks,
    'create',
    'rolebinding',
    'logs',
    '-n',
    'kube-system',
    '--clusterrole=flotsam-logs',
    '--serviceaccount=flotsam:scanner',
  );
  const token = await tokenFor(aks, 'scanner');
  const statusIn = async (namespace: string) =>
    (await aks.request('GET', `/api/v1/namespaces/${namespace}/pods/absent/log`, undefined, { token })).status;
  await waitUntil('the binding holds', async () => (await statusIn('kube-system')) === 404);
  expect(await statusIn('default')).toBe(403);
});

async function deployTo(kubernetes: RealKubernetes, context: string) {
  await kubernetes.load(demo.clusters[context]!);
  // A warning would mean a pod that its namespace's security level refuses.
  await kubectl(kubernetes, 'apply', '--validate=strict', '--warnings-as-errors', '-f', ROLES, '-f', CRONJOB);
  await kubectl(kubernetes, 'label', 'namespace', 'flotsam', 'pod-security.kubernetes.io/warn=restricted');
  await kubectl(kubernetes, 'create', 'job', 'once', '-n', 'flotsam', '--from=cronjob/flotsam', '--warnings-as-errors');
  for (const [account, role] of Object.entries({ scanner: 'flotsam-scan', sweeper: 'flotsam-sweep' })) {
    await kubectl(kubernetes, 'create', 'serviceaccount', account, '-n', 'flotsam');
    await kubectl(
      kubernetes,
      'create',
      'clusterrolebinding',
      account,
      `--clusterrole=${role}`,
      `--serviceaccount=flotsam:${account}`,
    );
  }
  return kubernetes;
}

/** No kubeconfig: only what a kubelet gives a pod. */
async function asPod(kubernetes: RealKubernetes, account: string) {
  const { hostname, port } = new URL(kubernetes.url);
  const cli = commandLine({
    ...demo.env,
    KUBECONFIG: undefined,
    KUBERNETES_SERVICE_HOST: hostname,
    KUBERNETES_SERVICE_PORT: port,
  });
  writeFileSync(cli.path('token'), await tokenFor(kubernetes, account));
  writeFileSync(cli.path('ca.crt'), kubernetes.ca);
  return { json: (words: string[]) => cli.json(words, { env: { FLOTSAM_SERVICE_ACCOUNT_DIR: cli.env.HOME } }) };
}

async function tokenFor(kubernetes: RealKubernetes, account: string) {
  return (await kubectl(kubernetes, 'create', 'token', account, '-n', 'flotsam')).trim();
}
