import { expect, test } from 'vitest';
import { beforeDestroy } from '../../src/lifecycle/before-destroy.ts';
import { Facts } from '../../src/engine/model/facts.ts';
import { ReadingBuilder } from '../../src/engine/model/parse.ts';
import type { Source } from '../../src/engine/model/source.ts';
import { gateways, ingresses, nodes, services } from '../../src/providers/kubernetes/sources.ts';
import { terminalWriter } from '../../src/report/next-steps.ts';
import { addMachine, gateway, ingress, node, service, type KubeObject } from '../../src/sandbox/index.ts';
import { GATEWAY_TYPE } from '../../src/sandbox/kubernetes/resource-types.ts';
import { commandLine } from '../cli/support.ts';
import { emptySandbox, scratchFolder } from '../support/session.ts';

const CLEANUP = { finalizers: ['service.kubernetes.io/load-balancer-cleanup'] };
const ELB = { hostname: 'a1.elb.amazonaws.com' };
const AKS_NODE = node('aks', { labels: { 'kubernetes.azure.com/cluster': 'MC_demo' } });
const azure = (annotations: Record<string, string>) => ({
  ...CLEANUP,
  annotations: Object.fromEntries(
    Object.entries(annotations).map(([key, value]) => [`service.beta.kubernetes.io/azure-${key}`, value]),
  ),
});

function adviceFor(side: string, ...objects: KubeObject[]) {
  const read = (source: Source) =>
    new ReadingBuilder(source).add(objects.filter((each) => source.recognises({ ...each }))).finish();
  const facts = new Facts(
    new Map([services, ingresses, gateways, nodes].map((source) => [source, { reading: read(source) }])),
  );
  const advice = beforeDestroy(facts, side);
  return (
    advice && { ...advice, names: advice.objects.map(({ name }) => name), steps: advice.steps.map(terminalWriter({})) }
  );
}

test('on AWS it names what has a load balancer of its own, and nothing that only shows one', () => {
  const group = { className: 'alb', finalizers: ['group.ingress.k8s.aws/public'] };
  const edge = gateway('mesh', { className: 'istio', ...ELB });
  const advice = adviceFor(
    'aws',
    gateway('api', { className: 'aws-alb', finalizers: ['gateway.k8s.aws/alb'] }),
    edge,
    service('mesh-istio', { ...CLEANUP, ...ELB, owner: edge }),
    ingress('web', group),
    ingress('cart', { ...group, namespace: 'shop' }),
    ingress('auto', { finalizers: ['ingress.eks.amazonaws.com/resources'] }),
    ingress('old', { annotations: { 'kubernetes.io/ingress.class': 'alb' }, ...ELB }),
    ingress('behind-nginx', { className: 'nginx', ...ELB }),
    service('nginx', { ...CLEANUP, ...ELB }),
    service('node-port', { type: 'NodePort', finalizers: ['service.k8s.aws/resources'] }),
    service('tailnet', { ...ELB, overrides: { spec: { loadBalancerClass: 'tailscale' } } }),
    service('never-served'),
    service('plain', { type: 'ClusterIP' }),
  );
  expect(advice?.summary).toMatch(/^Delete 2 Gateways, 4 Ingresses and 2 Services first\./);
  expect(advice?.steps.slice(1)).toEqual([
    'Delete those in default. Run: kubectl delete -n default gateway.gateway.networking.k8s.io/api ingress/web ingress/auto ingress/old gateway.gateway.networking.k8s.io/mesh service/nginx service/node-port',
    'Delete those in shop. Run: kubectl delete -n shop ingress/cart',
    expect.stringMatching(/controllers running until all are gone.*last of its Ingresses/),
  ]);
});

test('deletion protection has to be lifted before the delete', () => {
  const annotations = { 'alb.ingress.kubernetes.io/load-balancer-attributes': 'deletion_protection.enabled=true' };
  const advice = adviceFor('aws', ingress('web', { annotations, finalizers: ['ingress.k8s.aws/resources'] }));
  expect(advice?.steps[1]).toBe('Set deletion_protection.enabled=false on Ingress default/web.');
});

test('on GKE standalone NEGs count, and those of an Ingress go with it', () => {
  const neg = (value: string) => ({ type: 'ClusterIP', annotations: { 'cloud.google.com/neg': value } }) as const;
  const advice = adviceFor(
    'gcp',
    ingress('web', { finalizers: ['networking.gke.io/ingress-finalizer-V2'] }),
    service('web', neg('{"ingress": true}')),
    service('none', neg('{"exposed_ports": {}}')),
    service('standalone', neg('{"exposed_ports": {"80": {}}}')),
    service('internal', { finalizers: ['gke.networking.io/l4-ilb-v2'] }),
  );
  expect(advice?.names).toEqual(['web', 'standalone', 'internal']);
  expect(advice?.steps[1]).toBe('Take the NEGs of Service default/standalone out of your own backend services.');
  expect(advice?.steps.at(-1)).toContain('kubectl get svcneg -A');
});

test('on AKS only what may lie outside the node resource group needs deleting', () => {
  const plain = service('web', CLEANUP);
  expect(adviceFor('azure', AKS_NODE, plain)).toMatchObject({
    summary: expect.stringContaining('no Service needs'),
    steps: [],
  });
  const others = [
    service('linked', azure({ 'pls-create': 'true' })),
    service('unlinked', azure({ 'pls-create': 'false' })),
    service('elsewhere', azure({ 'load-balancer-resource-group': 'network' })),
    service('static', azure({ 'load-balancer-resource-group': 'network', 'load-balancer-ipv4': '198.51.100.1' })),
  ];
  expect(adviceFor('azure', AKS_NODE, plain, ...others)?.names).toEqual(['linked', 'elsewhere']);
  // Nothing says that a self-managed cluster's group goes with it.
  expect(adviceFor('azure', node('self-managed'), plain)?.names).toEqual(['web']);
});

test('a cluster without load balancers gets no advice', () => {
  expect(
    adviceFor('aws', service('plain', { type: 'ClusterIP' }), ingress('web', { className: 'nginx' })),
  ).toBeUndefined();
});

async function healthyCluster() {
  const sandbox = await emptySandbox();
  addMachine(sandbox, 'general-live1');
  sandbox.cluster.install(GATEWAY_TYPE);
  sandbox.cluster.put(service('db', { ...azure({ 'pls-create': 'true' }), namespace: 'shop', address: '10.0.0.1' }));
  const { run } = commandLine(sandbox.env);
  return { cluster: sandbox.cluster, flotsam: (...words: string[]) => run(words) };
}

test('it is no finding, and every format and a snapshot have it', async () => {
  const { flotsam } = await healthyCluster();
  const command = 'delete -n shop service/db';
  const table = await flotsam('diagnose');
  expect(table).toMatchObject({ code: 0, stdout: expect.stringContaining(command) });
  expect(table.stdout).toContain('No findings in what was examined.');
  expect((await flotsam('diagnose', '-o', 'markdown')).stdout).toContain('### If you mean to destroy this cluster');
  expect((await flotsam('diagnose', 'shop')).stdout).not.toContain('destroy');

  const file = `${scratchFolder()}/snapshot.json`;
  await flotsam('snapshot', file);
  for (const from of [[], ['--from', file]]) {
    expect(JSON.parse((await flotsam('diagnose', '-o', 'json', ...from)).stdout)).toMatchObject({
      complete: true,
      findings: [],
      beforeDestroy: {
        objects: [{ kind: 'Service', name: 'db' }],
        steps: expect.arrayContaining([expect.stringContaining(command)]),
      },
    });
  }
});

test('the terminal folds many namespaces, and keeps the last step', async () => {
  const { cluster, flotsam } = await healthyCluster();
  for (let index = 0; index < 40; index++)
    cluster.put(service('db', { ...azure({ 'pls-create': 'true' }), namespace: `team-${index}` }));
  const { stdout } = await flotsam('diagnose', '--rows', '3');
  expect(stdout.match(/kubectl .*delete/g)).toHaveLength(3);
  expect(stdout).toMatch(/\+ 38 more namespaces\.[^]*Keep the nodes and controllers running/);
});

test('a role that cannot list Gateways changes no exit code', async () => {
  const { cluster, flotsam } = await healthyCluster();
  cluster.patch('nodes', cluster.names('nodes')[0]!, {
    metadata: { labels: { 'kubernetes.azure.com/cluster': null } },
  });
  cluster.forbid('gateways');
  expect(await flotsam('diagnose')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('gateways could not be read'),
  });
  expect((await flotsam('diagnose', 'typo')).code).toBe(2);
  expect((await flotsam('snapshot', `${scratchFolder()}/snapshot.json`)).code).toBe(0);
});
