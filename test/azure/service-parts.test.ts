import { expect, test } from 'vitest';
import type { ResourceReport } from '../../src/engine/scan/report.ts';
import { azure } from '../../src/providers/azure/cloud.ts';
import { terminalWriter } from '../../src/report/next-steps.ts';
import {
  AKS,
  azureId,
  frontendId,
  hours,
  karpenterNic,
  loadBalancer,
  networkSecurityGroup,
  node,
  privateLinkService,
  publicIp,
  service,
  serviceFrontendName,
  uuidFor,
  type FrontendOptions,
  type ServiceOptions,
} from '../../src/sandbox/index.ts';
import { clusterData, judgeObjects } from '../support/rules.ts';
import { openWorld, type PartKind, type World } from './world.ts';

const A = (label: string): string => serviceFrontendName(uuidFor(label));
const live = (label: string, options: ServiceOptions = {}) =>
  service(label, {
    address: '192.0.2.250',
    ...options,
    overrides: { ...options.overrides, metadata: { uid: uuidFor(label) } },
  });
const annotated = (key: string, value: string): ServiceOptions => ({
  annotations: { [`service.beta.kubernetes.io/azure-${key}`]: value },
});
const frontend = (label: string, more: Partial<FrontendOptions> = {}): FrontendOptions => ({
  name: A(label),
  rules: [`${A(label)}-TCP-80`],
  ...more,
});
const EGRESS: FrontendOptions = { name: uuidFor('egress'), outboundRule: 'aksOutboundRule' };
const ALLOW = 'k8s-azure-lb_allow_IPv4_556f7044ec033071ec0dfcf7cd85bc93';

function putBalancer(world: World, ...frontends: FrontendOptions[]): void {
  world.azure.put(loadBalancer('kubernetes', { frontends: [EGRESS, ...frontends] }));
}

/** The generated address of Service `default/<label>`, on its frontend. */
function putAddress(world: World, label: string, address: string): string {
  const resource = publicIp(`kubernetes-${A(label)}`, { services: [`default/${label}`], attached: true, address });
  world.azure.put(resource);
  return resource.id;
}

/** `lb rule delete NAME` for each step that has a command. */
function commandsOf({ release = [] }: ResourceReport): string[] {
  return release.map(terminalWriter({})).flatMap((step) => {
    const [, words, name] = /az network (.*) --subscription .* -n (.*)/.exec(step) ?? [];
    return words ? [`${words} ${name}`] : [];
  });
}

test('a Service’s UID gives the name of its frontend', async () => {
  const world = await openWorld();
  world.cluster.put(service('web', { overrides: { metadata: { uid: 'd362ac9e-f5dd-48ee-a167-91abf6c1be0a' } } }));
  putBalancer(world, { name: 'ad362ac9ef5dd48eea16791abf6c1be0' });
  expect((await world.scan()).find('lb-frontend', 'ad362ac9ef5dd48eea16791abf6c1be0')).toMatchObject({
    verdict: 'in-use',
    reason: 'Service default/web uses it.',
    namespace: 'default',
  });
});

test('a frontend is left over only when nothing at all uses it', async () => {
  const world = await openWorld();
  const theirs = azureId('publicIp', 'static', { resourceGroup: 'network' });
  const cases: [verdict: string, FrontendOptions][] = [
    ['blocked', frontend('dead')],
    ['blocked', frontend('dead', { name: `${A('dead')}-IPv6`, rules: [`${A('dead')}-TCP-80-IPv6`] })],
    ['blocked', frontend('subnet', { name: `${A('subnet')}-apps`, rules: [`${A('subnet')}-apps-TCP-80`] })],
    ['blocked', frontend('shouted', { name: A('shouted').toUpperCase() })],
    ['blocked', frontend('all-dead', { rules: [`${A('all-dead')}-TCP-80`, `${A('gone-too')}-TCP-81`] })],
    ['in-use', frontend('alive')],
    ['in-use', frontend('alive', { name: `${A('alive').toUpperCase()}-apps-IPv6`, rules: [] })],
    ['in-use', frontend('terminating')],
    ['in-use', frontend('retyped')],
    ['in-use', frontend('first', { rules: [`${A('second')}-TCP-443`] })],
    ['in-use', frontend('shown', { privateAddress: '10.0.0.1' })],
    ['in-use', frontend('selected', { privateAddress: '10.0.0.2' })],
    ['in-use', frontend('selected6', { privateAddress: 'fd00::2' })],
    ['in-use', frontend('public', { publicIpId: putAddress(world, 'public', '198.51.100.1') })],
    ['in-use', frontend('by-name', { publicIpId: theirs })],
    ['in-use', frontend('outbound', { outboundRule: 'egress' })],
    ['in-use', frontend('nat', { natRule: 'ssh' })],
    ['in-use', frontend('by-hand', { rules: ['https'] })],
    ['in-use', frontend('linked')],
    ['foreign', { name: 'frontend' }],
  ];
  world.cluster.put(
    live('alive'),
    live('terminating', { deletingForMs: hours(3), finalizers: ['service.kubernetes.io/load-balancer-cleanup'] }),
    live('retyped', { type: 'ClusterIP' }),
    live('second'),
    live('u1', { address: '10.0.0.1' }),
    live('u2', { overrides: { spec: { loadBalancerIP: '10.0.0.2' } } }),
    live('u3', annotated('load-balancer-ipv6', 'FD00:0:0:0:0:0:0:2')),
    live('u4', annotated('load-balancer-ipv4', '198.51.100.1')),
    live('u5', annotated('pip-name', 'static')),
  );
  putBalancer(world, ...cases.map(([, each]) => each));
  world.azure.put(privateLinkService('by-hand', { frontendId: frontendId('kubernetes', A('linked')) }));

  const scan = await world.scan();
  expect(scan.verdicts('lb-frontend')).toEqual({
    [EGRESS.name]: 'foreign',
    ...Object.fromEntries(cases.map(([verdict, { name }]) => [name, verdict])),
  });
  expect(scan.verdicts('private-link-service')).toEqual({ 'by-hand': 'foreign' });
  expect(scan.resources.filter(({ verdict, release }) => (verdict === 'blocked') !== Boolean(release))).toEqual([]);
  expect(scan.complete).toBe(true);
});

test('the steps remove all that a dead Service left, in order, and every part gives the same', async () => {
  const world = await openWorld();
  const name = A('web');
  const [rule, nsgRule] = [`${name}-TCP-80`, `${name}-TCP-80-Internet`];
  putBalancer(world, frontend('web', { publicIpId: putAddress(world, 'web', '198.51.100.1') }));
  world.azure.put(
    networkSecurityGroup('nsg', { rules: { [nsgRule]: ['198.51.100.1'] } }),
    privateLinkService(`pls-${name}`, {
      frontendId: frontendId('kubernetes', name),
      service: 'default/web',
      connections: { partner: 'Approved', refused: 'Rejected' },
    }),
  );
  const scan = await world.scan();
  const whole = scan.find('lb-frontend', name);
  expect(commandsOf(whole)).toEqual([
    `lb frontend-ip show ${name}`,
    'private-link-service connection delete partner.1',
    'private-link-service connection delete refused.1',
    `private-link-service delete pls-${name}`,
    `lb rule delete ${rule}`,
    `lb probe delete ${rule}`,
    `lb frontend-ip delete ${name}`,
    `nsg rule delete ${nsgRule}`,
  ]);
  expect(whole.release?.[1]).toMatch(
    /^Delete nothing yet: .* 1 connection of other people's private endpoints: partner in/,
  );
  expect(whole.reason).toContain('(default/web) is gone');

  const blocked = scan.resources.filter(({ verdict }) => verdict === 'blocked');
  expect(blocked.map(({ kind }) => kind)).toEqual(
    azure.kinds.map((kind) => kind.name).filter((kind) => !/-(nic|vm|disk)$/.test(kind)),
  );
  for (const each of blocked) expect(each).toMatchObject({ release: whole.release, namespace: 'default' });
});

test('none of it can be deleted, by a sweep or by name', async () => {
  const world = await openWorld();
  const name = A('web');
  putBalancer(world, frontend('web'));
  world.azure.put(
    networkSecurityGroup('nsg', { rules: { [ALLOW]: ['198.51.100.1'] } }),
    privateLinkService('pls', { frontendId: frontendId('kubernetes', name), service: 'default/web' }),
  );
  const connect = { allKinds: true, grace: '0' };
  const parts: [PartKind, string][] = [
    ['lb-frontend', name],
    ['lb-rule', `${name}-TCP-80`],
    ['lb-probe', `${name}-TCP-80`],
    ['nsg-entry', '198.51.100.1'],
    ['private-link-service', 'pls'],
  ];
  await world.sweep({ connect });
  for (const [kind, part] of parts)
    expect(await world.remove(kind, part, { confirm: true, connect })).toMatchObject({
      outcome: 'skipped',
      verdict: 'blocked',
    });
  const sent = world.azure.traffic
    .requests()
    .filter(({ method, path }) => method !== 'GET' && !path.includes('ResourceGraph'));
  expect(sent).toEqual([]);
});

test('on a shared frontend only the dead Service’s rule goes, and no probe that another uses', async () => {
  const world = await openWorld();
  const [dead, lent, common, lone] = [80, 81, 82, 83].map((port) => `${A('first')}-TCP-${port}`) as [
    string,
    string,
    string,
    string,
  ];
  const shared = 'cluster-service-shared-health-probe';
  const serving = `${A('second')}-TCP-443`;
  world.cluster.put(live('second'));
  const rules = [dead, lent, { name: common, probe: shared }, { name: serving, probe: lent }];
  const publicIpId = putAddress(world, 'first', '198.51.100.1');
  world.azure.put(
    loadBalancer('kubernetes', { frontends: [frontend('first', { rules, publicIpId })], probes: [lone] }),
  );

  const scan = await world.scan();
  expect(scan.verdicts('lb-frontend')).toEqual({ [A('first')]: 'in-use' });
  expect(scan.verdicts('lb-rule')).toEqual({
    [dead]: 'blocked',
    [lent]: 'blocked',
    [common]: 'blocked',
    [serving]: 'in-use',
  });
  expect(scan.verdicts('lb-probe')).toEqual({
    [dead]: 'blocked',
    [lent]: 'in-use',
    [shared]: 'foreign',
    [lone]: 'blocked',
  });
  expect(commandsOf(scan.find('lb-rule', dead))).toEqual([`lb rule delete ${dead}`, `lb probe delete ${dead}`]);
  expect(commandsOf(scan.find('lb-rule', lent))).toEqual([`lb rule delete ${lent}`]);
  expect(commandsOf(scan.find('lb-rule', common))).toEqual([`lb rule delete ${common}`]);
  expect(commandsOf(scan.find('lb-probe', lone))).toEqual([`lb probe delete ${lone}`]);
  // Only the rule shows that the address is still served.
  expect(scan.find('public-ip', `kubernetes-${A('first')}`)).toMatchObject({ verdict: 'in-use', release: undefined });
});

test('a re-created Service does not keep the old frontend, and one without an address is warned of', async () => {
  const world = await openWorld();
  putBalancer(
    world,
    ...['moved', 'pending'].map((label, index) =>
      frontend(label, { publicIpId: putAddress(world, label, `198.51.100.${index + 1}`) }),
    ),
  );
  world.cluster.put(
    service('moved', { ageMs: hours(2), address: '192.0.2.1' }),
    service('pending', { ageMs: hours(2) }),
  );
  const scan = await world.scan();
  const [moved, pending] = ['moved', 'pending'].map((label) => scan.find('lb-frontend', A(label)));
  expect(moved).toMatchObject({ verdict: 'blocked', chain: [{ type: 'Namesake Service', name: 'default/moved' }] });
  expect(JSON.stringify(moved?.release)).not.toContain('Delete nothing yet');
  expect(pending?.release?.[0]).toMatchObject({
    sentence: expect.stringContaining('Delete nothing yet: Service default/pending'),
  });
});

test('a Service that waits for an address may be selecting that of a public IP in another group', async () => {
  const world = await openWorld();
  putBalancer(world, frontend('old', { publicIpId: azureId('publicIp', 'static', { resourceGroup: 'network' }) }));
  expect((await world.scan()).find('lb-frontend', A('old')).verdict).toBe('blocked');
  world.cluster.put(service('new', annotated('load-balancer-ipv4', '198.51.100.9')));
  expect((await world.scan()).find('lb-frontend', A('old')).verdict).toBe('in-use');
});

test('an internal frontend holds a subnet address, and the last one gets no command', async () => {
  const world = await openWorld();
  world.azure.put(
    loadBalancer('kubernetes-internal', { frontends: [frontend('db', { privateAddress: '10.224.0.9' })] }),
  );
  const found = (await world.scan()).find('lb-frontend', A('db'));
  expect(found).toMatchObject({ verdict: 'blocked', holds: [{ subnet: 'aks-subnet', addresses: 1 }] });
  expect(commandsOf(found).filter((each) => each.includes('delete'))).toEqual([
    `lb rule delete ${A('db')}-TCP-80`,
    `lb probe delete ${A('db')}-TCP-80`,
  ]);
  expect(found.release?.at(-1)).toContain('it is the last of load balancer kubernetes-internal');
});

test('of a shared NSG rule only an address leaks, and no command deletes the rule', async () => {
  const world = await openWorld();
  const [own, gone] = [`${A('web')}-TCP-80-Internet`, `${A('gone')}-TCP-80-Internet`];
  world.cluster.put(
    live('web', { address: '198.51.100.1', ...annotated('additional-public-ips', '198.51.100.2') }),
    live('starting', { type: 'NodePort', address: undefined }),
    node('worker', { overrides: { status: { addresses: [{ type: 'InternalIP', address: '10.224.0.7' }] } } }),
  );
  putBalancer(world, frontend('starting', { privateAddress: '10.224.0.8' }));
  const rules = {
    [own]: ['198.51.100.1'],
    [gone]: ['198.51.100.8'],
    [ALLOW]: ['198.51.100.1', '198.51.100.2', '198.51.100.9', '10.224.0.7', '10.224.0.8', '10.0.0.0/8'],
    'k8s-azure-lb_deny-all_IPv4': ['198.51.100.9'],
    'k8s-azure-lb_allow_IPv6_0f': ['2001:db8::9'],
    'shared-TCP-80-Internet': ['198.51.100.7'],
    'allow-ssh': ['198.51.100.6'],
  };
  world.azure.put(networkSecurityGroup('nsg', { rules }));
  const scan = await world.scan();
  expect(scan.verdicts('nsg-entry')).toEqual({
    ...Object.fromEntries(
      [own, '198.51.100.1', '198.51.100.2', '10.224.0.7', '10.224.0.8'].map((name) => [name, 'in-use']),
    ),
    ...Object.fromEntries([gone, '198.51.100.9', '2001:db8::9', '198.51.100.7'].map((name) => [name, 'blocked'])),
    'allow-ssh': 'foreign',
  });
  expect(commandsOf(scan.find('nsg-entry', gone))).toEqual([`nsg rule delete ${gone}`]);
  expect(commandsOf(scan.find('nsg-entry', '198.51.100.9'))).toEqual([`nsg rule show ${ALLOW}`]);

  world.cluster.put(service('pending'));
  expect((await world.scan()).find('nsg-entry', '198.51.100.9').verdict).toBe('in-flight');
});

test('a private link service lives as long as its frontend, whatever its tag says', async () => {
  const world = await openWorld();
  world.cluster.put(live('second'), live('recreated'));
  putBalancer(world, frontend('first', { rules: [`${A('second')}-TCP-80`] }), frontend('earlier'));
  world.azure.put(
    privateLinkService('shared', { frontendId: frontendId('kubernetes', A('first')), service: 'default/first' }),
    privateLinkService('custom', { frontendId: frontendId('kubernetes', A('earlier')), service: 'default/recreated' }),
    privateLinkService('away', {
      frontendId: frontendId('kubernetes', A('x'), { resourceGroup: 'other' }),
      service: 'default/x',
    }),
  );
  expect((await world.scan()).verdicts('private-link-service')).toEqual({
    shared: 'in-use',
    custom: 'blocked',
    away: 'foreign',
  });
});

test('a load balancer outside the bound group is another cluster’s', async () => {
  const world = await openWorld();
  const data = clusterData(world.cluster, { side: 'azure', account: AKS.subscriptionId, group: AKS.nodeGroup });
  const away = { resourceGroup: 'MC_other' };
  const theirs = [
    loadBalancer('kubernetes', { ...away, frontends: [frontend('theirs')] }),
    networkSecurityGroup('nsg', { ...away, rules: { [ALLOW]: ['198.51.100.1'] } }),
  ];
  const { resources } = await judgeObjects({ ...data, kinds: azure.kinds, objects: [...data.objects, ...theirs] });
  expect(resources.map(({ verdict }) => verdict)).toEqual(['foreign', 'foreign', 'foreign', 'foreign']);
});

test('in a group that another cluster shares, only a load balancer that serves one of our Services is ours', async () => {
  const world = await openWorld();
  world.cluster.put(live('web'));
  putBalancer(world, frontend('web'), frontend('dead', { privateAddress: '10.0.0.1' }));
  world.azure.put(
    karpenterNic('aks-general-other', { tags: { 'karpenter.azure.com_cluster': 'staging' } }),
    loadBalancer('staging', { frontends: [frontend('theirs', { privateAddress: '10.0.0.2' })] }),
    networkSecurityGroup('nsg', { rules: { [ALLOW]: ['10.0.0.1', '10.0.0.2', '10.0.0.3'] } }),
  );
  const scan = await world.scan();
  expect(scan.verdicts('lb-frontend')).toMatchObject({ [A('dead')]: 'blocked', [A('theirs')]: 'foreign' });
  expect(scan.verdicts('nsg-entry')).toEqual({ '10.0.0.1': 'blocked', '10.0.0.2': 'foreign', '10.0.0.3': 'foreign' });
});

test('protecting any part withholds the commands of all that go with it', async () => {
  const world = await openWorld();
  putBalancer(world, frontend('web'));
  const link = { frontendId: frontendId('kubernetes', A('web')), service: 'default/web', tags: { 'flotsam-keep': '' } };
  world.azure.put(privateLinkService('pls', link));
  const { resources } = await world.scan();
  expect(resources.filter(({ verdict }) => verdict === 'protected')).toHaveLength(4);
  expect(resources.filter(({ release }) => release)).toEqual([]);
});

test.each([
  ['Services cannot be read', 'unknown', (world: World) => world.cluster.forbid('services')],
  [
    'private link services cannot be read',
    'unknown',
    (world: World) => world.azure.forbid('Microsoft.Network/privateLinkServices/read'),
  ],
  [
    'a UID is masked',
    'unknown',
    (world: World) => world.cluster.put(service('x', { overrides: { metadata: { uid: 'xxx' } } })),
  ],
  [
    'the provider is at work',
    'in-flight',
    (world: World) =>
      world.azure.patch(azureId('loadBalancer', 'kubernetes'), { properties: { provisioningState: 'Updating' } }),
  ],
])('while %s, nothing is left over', async (_, verdict, arrange) => {
  const world = await openWorld();
  putBalancer(world, frontend('web'));
  arrange(world);
  const parts = (await world.scan()).resources.filter(({ name }) => name.startsWith(A('web')));
  expect(parts.map((each) => [each.verdict, each.release])).toEqual([1, 2, 3].map(() => [verdict, undefined]));
});

test('under the first release’s role they are not examined, and a public IP is judged as before', async () => {
  const world = await openWorld();
  putBalancer(world, frontend('web', { publicIpId: putAddress(world, 'web', '198.51.100.1') }));
  for (const type of ['loadBalancers', 'networkSecurityGroups', 'privateLinkServices'])
    world.azure.forbid(`Microsoft.Network/${type}/read`);
  const scan = await world.scan();
  expect(scan.complete).toBe(true);
  expect(scan.coverage.notExamined.filter(({ kinds }) => kinds)).toMatchObject([
    {
      type: 'left-out',
      what: 'frontends, load balancer rules, probes, NSG entries and private link services',
      fix: expect.anything(),
    },
  ]);
  const address = scan.find('public-ip', `kubernetes-${A('web')}`);
  expect(address.verdict).toBe('blocked');
  expect(commandsOf(address)).toContain(`lb rule delete ${A('web')}-PROTOCOL-PORT`);
});

test('a name stays one word of its command', async () => {
  const world = await openWorld();
  const rule = `${A('web')}-$(reboot) x-TCP-80`;
  putBalancer(world, frontend('web', { rules: [rule] }));
  expect(commandsOf((await world.scan()).find('lb-rule', rule))).toContain(`lb rule delete '${rule}'`);
});
