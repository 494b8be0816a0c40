// Installs the chart on a real API server, and runs each container as a kubelet would: the Dockerfile's files and entry
// point, with the container's own arguments, environment, volumes and service account.

import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { once } from 'node:events';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { startDemo } from '../../src/sandbox/index.ts';
import { commandLine, namesWith } from '../cli/support.ts';
import { metricsOf } from '../support/metrics.ts';
import { CHART, helm } from './support/helm.ts';
import { kubectl } from './support/kubectl.ts';
import { startKubernetes, type PolicyRule, type RealKubernetes } from './support/kubernetes.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const RELEASE = ['flotsam', CHART, '--namespace', 'flotsam'];
const MONITORED = { serviceMonitor: { enabled: true }, prometheusRule: { enabled: true, labels: { release: 'kps' } } };
const [CLIENT_ID, OTHER_CLIENT_ID] = ['aaaaaaaa', 'bbbbbbbb'].map((start) => `${start}-0000-0000-0000-000000000000`);
const AKS = { cloud: 'aks', watcher: { identity: CLIENT_ID } };
const SWEEPER = { enabled: true, identity: OTHER_CLIENT_ID, kinds: ['azure-nic'] };

async function rendered(values: object) {
  const objects = parseAllDocuments(await helm(['template', ...RELEASE], values)).map((each) => each.toJS());
  return (kind: string) => objects.filter((object) => object?.kind === kind);
}

describe('helm template', () => {
  test('gives by default a watcher, and no right to write', async () => {
    const all = await rendered(AKS);
    expect([all('Deployment').length, all('CronJob'), all('Role'), all('ServiceMonitor')]).toEqual([1, [], [], []]);
    const verbs = all('ClusterRole').flatMap(({ rules }) => rules.flatMap((rule: PolicyRule) => rule.verbs));
    expect(new Set(verbs)).toEqual(new Set(['get', 'list', 'watch']));
  });

  test('gives a sweeper that only makes dry runs, keeps its journal, and may write only its kinds', async () => {
    const all = await rendered({ ...AKS, sweeper: SWEEPER });
    const { args } = all('CronJob')[0].spec.jobTemplate.spec.template.spec.containers[0];
    expect([args.includes('--dry-run'), args.includes('--yes')]).toEqual([true, false]);
    expect([all('Role'), all('ClusterRole').length]).toEqual([[], 1]);
    const kept = all('PersistentVolumeClaim').filter(
      ({ metadata }) => metadata.annotations?.['helm.sh/resource-policy'],
    );
    expect(kept.map(({ metadata }) => metadata.name)).toEqual(['flotsam-sweeper']);
  });

  const [ARN, ADDRESS] = ['arn:aws:iam::111122223333:role/flotsam', 'flotsam@shop.iam.gserviceaccount.com'];
  test.each([
    ['aks', CLIENT_ID, { 'azure.workload.identity/client-id': CLIENT_ID }, {}],
    ['eks', ARN, { 'eks.amazonaws.com/role-arn': ARN }, {}],
    ['eks', '', undefined, { FLOTSAM_AWS_CREDENTIAL: 'container' }],
    ['gke', ADDRESS, { 'iam.gke.io/gcp-service-account': ADDRESS }, { FLOTSAM_GCP_WORKLOAD_IDENTITY: 'true' }],
    ['gke', '', undefined, { FLOTSAM_GCP_WORKLOAD_IDENTITY: 'true' }],
  ])('signs in to %s as "%s"', async (cloud, identity, annotations, env) => {
    const all = await rendered({ cloud, watcher: { identity } });
    const { metadata, spec } = all('Deployment')[0].spec.template;
    expect(all('ServiceAccount')[0].metadata.annotations).toEqual(annotations);
    expect(envOf(spec.containers[0])).toEqual({ FLOTSAM_STATE_DIR: '/state', ...env });
    expect(metadata.labels['azure.workload.identity/use']).toBe(cloud === 'aks' ? 'true' : undefined);
  });

  test('wraps the plain alert rules, and scrapes the port of the watcher alone', async () => {
    const all = await rendered({ ...AKS, ...MONITORED, sweeper: SWEEPER });
    const [[rule], [monitor], [service]] = ['PrometheusRule', 'ServiceMonitor', 'Service'].map(all);
    expect(rule.spec).toEqual(parse(readFileSync(join(CHART, 'alerts.yaml'), 'utf8')));
    expect([rule.metadata.labels.release, monitor.metadata.labels.release]).toEqual(['kps', undefined]);
    expect(service.metadata.labels).toMatchObject(monitor.spec.selector.matchLabels);
    expect(monitor.spec.endpoints[0].port).toBe(service.spec.ports[0].name);
    expect(all('Deployment')[0].spec.template.metadata.labels).toMatchObject(service.spec.selector);
    expect(all('CronJob')[0].spec.jobTemplate.spec.template.metadata.labels).not.toMatchObject(service.spec.selector);
  });

  test('mounts an existing policy, and passes on other flags', async () => {
    const extraArgs = ['--max-machines', '3'];
    const watcher = { ...AKS.watcher, extraArgs: ['--kind', 'azure-vm'] };
    const all = await rendered({ ...AKS, watcher, existingPolicy: 'ours', sweeper: { ...SWEEPER, extraArgs } });
    const { volumes, containers } = all('CronJob')[0].spec.jobTemplate.spec.template.spec;
    expect([all('ConfigMap'), volumes[1].configMap, containers[0].args.slice(-2)]).toEqual([
      [],
      { name: 'ours' },
      extraArgs,
    ]);
  });

  test('takes null for any value as empty, or names that value', async () => {
    const pathsIn = (values: object): string[] =>
      Object.entries(values).flatMap(([key, value]) => [
        key,
        ...(value.constructor === Object ? pathsIn(value).map((path) => `${key}.${path}`) : []),
      ]);
    const values = {
      cloud: 'eks',
      watcher: { identity: ARN, state: { existingClaim: 'one' } },
      sweeper: { enabled: true, kinds: ['aws-eni'] },
      ...MONITORED,
    };
    const paths = pathsIn(parse(readFileSync(join(CHART, 'values.yaml'), 'utf8')));
    const accepted: string[] = [];
    for (const path of paths) {
      await helm(['template', ...RELEASE, '--set', `${path}=null`], values).then(
        () => accepted.push(path),
        ({ stderr }) => {
          const key = path.split('.').at(-1);
          expect(stderr, path).toMatch(new RegExp(`missing property '${key}'|${key}': got null|Set ${path}`));
        },
      );
    }
    const empty = ['extraArgs', 'nodeSelector', 'identity'].flatMap((key) => [`watcher.${key}`, `sweeper.${key}`]);
    expect(accepted).toEqual(expect.arrayContaining(empty));
  });

  const claimed = { state: { existingClaim: 'one' } };
  test.each([
    [{ cloud: '' }, "must be one of 'aks', 'eks', 'gke'"],
    [{ image: { repository: '' } }, 'Set image.repository'],
    [{ watcher: { identity: '' } }, 'watcher.identity must be the client id'],
    [{ cloud: 'eks' }, 'watcher.identity must be the ARN'],
    [{ sweeper: { ...SWEEPER, identity: CLIENT_ID.toUpperCase() } }, 'so the watcher could delete'],
    [{ watcher: { ...AKS.watcher, ...claimed }, sweeper: { ...SWEEPER, ...claimed } }, 'could change the journal'],
    [{ sweeper: { ...SWEEPER, kinds: [] } }, 'Set sweeper.kinds'],
    [{ sweeper: { ...SWEEPER, dryRun: null } }, 'dryRun'],
    [{ sweeper: { ...SWEEPER, dryrun: true } }, 'dryrun'],
    [{ sweeper: { ...SWEEPER, kinds: ['azure-nics'] } }, 'azure-nics, which is no kind on aks. Those are: azure-'],
    [{ sweeper: { ...SWEEPER, kinds: ['node-lease', 'aws-eni'] } }, 'aws-eni, which is no kind on aks'],
    [{ sweeper: { ...SWEEPER, extraArgs: ['--kind', 'azure-vm'] } }, 'may not have --kind. Set sweeper.kinds'],
    [{ sweeper: { ...SWEEPER, extraArgs: ['-v', '--kind=azure-vm'] } }, 'may not have --kind.'],
    [{ sweeper: { ...SWEEPER, extraArgs: ['--all-kinds'] } }, 'may not have --all-kinds.'],
    [{ sweeper: { ...SWEEPER, extraArgs: ['--yes'] } }, 'Set sweeper.dryRun'],
    [{ sweeper: { ...SWEEPER, extraArgs: ['--policy', '/a'] } }, 'sweeper.extraArgs may not have --policy.'],
    [{ watcher: { ...AKS.watcher, extraArgs: ['--policy=/a'] } }, 'watcher.extraArgs may not have --policy.'],
    [{ policy: 'protect: [{ name: a }]', existingPolicy: 'ours' }, 'Both policy and existingPolicy'],
    [{ policy: ' ' }, '/policy'],
    [{ policy: null }, 'policy'],
    [{ watcher: { enabled: false }, ...MONITORED }, 'Only the watcher has metrics'],
  ])('refuses %j', async (values, message) => {
    await expect(rendered({ ...AKS, ...values })).rejects.toThrow(message);
  });
});

test.each([
  { cloud: 'aks', identities: [CLIENT_ID, OTHER_CLIENT_ID], kinds: ['azure-nic', 'node-lease'] },
  { cloud: 'eks', identities: ['', ''], kinds: ['aws-eni', 'aws-instance'] },
  { cloud: 'gke', identities: ['', ''], kinds: ['gce-neg', 'svcneg'] },
])('on $cloud, the watcher sees all and writes nothing, and the sweeper deletes', async (given) => {
  const { cloud, identities, kinds } = given;
  const demo = await startDemo({ throttle: false });
  onTestFinished(() => demo.close());
  const kubernetes = await startKubernetes({ crds: [] });
  onTestFinished(() => kubernetes.close());
  await kubernetes.load(demo.clusters[`demo-${cloud}`]!);
  for (const kind of ['ServiceMonitor', 'PrometheusRule']) {
    const plural = `${kind.toLowerCase()}s`;
    await kubernetes.installCrd({ group: 'monitoring.coreos.com', plural, kind, versions: ['v1'], namespaced: true });
  }
  const sweeper = { enabled: true, dryRun: false, identity: identities[1], kinds };
  const values = { cloud, clusterName: 'prod', watcher: { identity: identities[0] }, sweeper, ...MONITORED };
  expect(await helm(['lint', '--strict', CHART], values)).toContain('0 chart(s) failed');

  // A warning would mean a pod that the strictest security level refuses.
  await kubectl(kubernetes, 'create', 'namespace', 'flotsam');
  await kubectl(kubernetes, 'label', 'namespace', 'flotsam', 'pod-security.kubernetes.io/warn=restricted');
  const manifest = join(kubernetes.directory, 'chart.yaml');
  writeFileSync(manifest, await helm(['template', ...RELEASE], values));
  await kubectl(kubernetes, 'apply', '--dry-run=server', '--validate=strict', '--warnings-as-errors', '-f', manifest);
  expect(await helm(['install', ...RELEASE], values, kubernetes.env)).toContain('The sweeper DELETES');

  // The sandbox's ready tokens outrank Azure's and Google's workload identity, so neither is asked.
  const cloudEnv = { ...demo.env, ...(cloud === 'eks' && (await podIdentityAgent(demo.env))) };
  const { spec: deployment } = await get(kubernetes, 'deployment/flotsam-watcher');
  const watcher = await containerOf(kubernetes, deployment.template.spec, cloudEnv);
  const watch = watcher.start(watcher.args.map((word) => (word === ':9464' ? '127.0.0.1:0' : word)));
  const { origin, scrapeWhen } = await metricsOf(watch.output);
  const { of } = await scrapeWhen(({ of }) => of('subnet_readable').length);
  expect(of('scan_complete', { cluster: 'prod' }), watch.output.stdout).toEqual([1]);
  expect([of('gap_open'), of('kind_examined')].map((values) => [...new Set(values)])).toEqual([[0], [1]]);
  const [{ livenessProbe, readinessProbe }] = deployment.template.spec.containers;
  for (const { httpGet } of [livenessProbe, readinessProbe]) expect((await fetch(origin + httpGet.path)).ok).toBe(true);
  for (const namespace of ['kube-node-lease', 'default'])
    expect(await verbsOf(kubernetes, watcher.token, namespace)).toEqual(new Set(['get', 'list', 'watch']));

  const { spec: cronJob } = await get(kubernetes, 'cronjob/flotsam-sweeper');
  const job = await containerOf(kubernetes, cronJob.jobTemplate.spec.template.spec, cloudEnv);
  const policy = job.path('etc/flotsam/policy.yaml');
  const policyText = readFileSync(policy);
  rmSync(policy);
  expect(await job.start(job.args).ended).toMatchObject({ code: 2, stderr: expect.stringContaining('not exist') });
  expect([demo.azure, demo.aws, demo.gcp].flatMap(({ traffic }) => traffic.writes())).toEqual([]);
  writeFileSync(policy, policyText);

  const { code, stdout, stderr } = await job.start([...job.args, '-o', 'json']).ended;
  expect(code, stderr).toBe(0);
  const { results } = JSON.parse(stdout);
  for (const kind of kinds) {
    const ofKind = results.filter((result: { kind: string }) => result.kind === kind);
    expect(namesWith(ofKind, 'deleted'), kind).not.toEqual([]);
  }
  for (const path of ['/api/v1/nodes/any', '/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/any'])
    expect((await kubernetes.request('DELETE', path, undefined, { token: job.token })).status, path).toBe(403);

  watch.child.kill('SIGTERM');
  const ended = await watch.ended;
  const types = ended.stdout.match(/^.+/gm)!.map((line) => JSON.parse(line).type);
  expect([ended.code, types.includes('scan'), types.includes('gap')], ended.stderr).toEqual([0, true, false]);
});

interface Container {
  args: string[];
  env: { name: string; value: string }[];
  volumeMounts: { name: string; mountPath: string }[];
}

interface PodSpec {
  serviceAccountName: string;
  containers: Container[];
  volumes: { name: string; configMap?: { name: string }; persistentVolumeClaim?: { claimName: string } }[];
}

function envOf({ env }: Container) {
  return Object.fromEntries(env.map(({ name, value }) => [name, value]));
}

/** A scratch folder stands for the container's root. */
async function containerOf(kubernetes: RealKubernetes, pod: PodSpec, cloudEnv: Record<string, string | undefined>) {
  const [container] = pod.containers;
  const { hostname, port } = new URL(kubernetes.url);
  const { start, path } = commandLine({
    ...cloudEnv,
    KUBECONFIG: undefined,
    KUBERNETES_SERVICE_HOST: hostname,
    KUBERNETES_SERVICE_PORT: port,
  });
  const inRoot = (word: string) => (word.startsWith('/') ? path(word) : word);

  const dockerfile = readFileSync(join(ROOT, 'deploy/kubernetes/Dockerfile'), 'utf8');
  for (const [, from, to] of dockerfile.matchAll(/^COPY (\S+) (\S+)$/gm))
    cpSync(join(ROOT, from), path(to.endsWith('/') ? to + from : to), { recursive: true });
  const [, ...entryPoint] = JSON.parse(/^ENTRYPOINT (.*)$/m.exec(dockerfile)![1]);

  for (const { name, mountPath } of container.volumeMounts) {
    const { configMap, persistentVolumeClaim } = pod.volumes.find((volume) => volume.name === name)!;
    const source = configMap ? `configmap/${configMap.name}` : `pvc/${persistentVolumeClaim!.claimName}`;
    const { data = {} } = await get(kubernetes, source);
    mkdirSync(path(mountPath), { recursive: true });
    for (const [file, text] of Object.entries<string>(data)) writeFileSync(path(join(mountPath, file)), text);
  }
  const token = (await kubectl(kubernetes, 'create', 'token', pod.serviceAccountName, '-n', 'flotsam')).trim();
  writeFileSync(path('token'), token);
  writeFileSync(path('ca.crt'), kubernetes.ca);

  const own = Object.entries(envOf(container)).map(([name, value]) => [name, inRoot(value)]);
  const env = { ...Object.fromEntries(own), FLOTSAM_SERVICE_ACCOUNT_DIR: dirname(path('token')) };
  const launcher = [process.execPath, ...entryPoint.map(inRoot)];
  return { token, path, args: container.args.map(inRoot), start: (args: string[]) => start(args, { env, launcher }) };
}

/** Hands out the sandbox's keys on loopback, in place of those in the environment. */
async function podIdentityAgent(env: Record<string, string>) {
  const keys = {
    AccessKeyId: env.AWS_ACCESS_KEY_ID,
    SecretAccessKey: env.AWS_SECRET_ACCESS_KEY,
    Token: 'session',
    Expiration: new Date(Date.now() + 3_600_000),
  };
  const server = createServer((_, response) => response.end(JSON.stringify(keys))).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return {
    AWS_CONTAINER_CREDENTIALS_FULL_URI: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1/credentials`,
    AWS_ACCESS_KEY_ID: undefined,
    AWS_SECRET_ACCESS_KEY: undefined,
  };
}

/** Less the reviews of their own rights, which everybody may create. */
async function verbsOf(kubernetes: RealKubernetes, token: string, namespace: string) {
  const path = '/apis/authorization.k8s.io/v1/selfsubjectrulesreviews';
  const { body } = await kubernetes.request('POST', path, { spec: { namespace } }, { token });
  const rules = body.status?.resourceRules as unknown as PolicyRule[];
  return new Set(rules.flatMap(({ resources, verbs }) => (resources[0].startsWith('selfsubject') ? [] : verbs)));
}

async function get(kubernetes: RealKubernetes, object: string) {
  return JSON.parse(await kubectl(kubernetes, 'get', object, '-n', 'flotsam', '-o', 'json'));
}
