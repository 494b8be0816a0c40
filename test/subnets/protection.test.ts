// A policy's `subnet`, and `--subnet`, on what is in a subnet without holding an address there itself.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { matchResources } from '../../src/app/scan/select.ts';
import { planTargeted } from '../../src/engine/sweep/plan.ts';
import { GKE } from '../../src/sandbox/gcp/resources.ts';
import {
  addLeakedInstance,
  addLeakedNic,
  addLeakedVm,
  addMachine,
  azureId,
  balancerEni,
  EKS,
  hours,
  karpenterVm,
  legacyChain,
  subnetId,
  type Maker,
} from '../../src/sandbox/index.ts';
import { karpenterInstallation } from '../../src/sandbox/scenarios/lifecycle-builders.ts';
import { balancing, NO_GRACE } from '../aws/balancers.ts';
import { openWorld } from '../azure/world.ts';
import { commandLine } from '../cli/support.ts';
import { balanced, one, SHOP } from '../gcp/load-balancer-world.ts';
import { gke } from '../gcp/world.ts';
import { deletedAgo } from '../lifecycle/support.ts';
import { silenceKubelet } from '../support/kubelet.ts';
import { openSession, scratchFolder } from '../support/session.ts';

function policyOf(entry: string, path = join(scratchFolder(), 'policy.yaml')) {
  writeFileSync(path, `protect:\n  - ${entry}\n`);
  return path;
}

/** The names that `scan --subnet` lists. */
async function selected(env: Record<string, string>, subnet: string): Promise<string[]> {
  const { document } = await commandLine(env).json(['scan', '--all', '--subnet', subnet]);
  return document.resources.map(({ name }: { name: string }) => name).sort();
}

describe('on AWS', () => {
  const [PUBLIC, ELSEWHERE] = ['subnet-0bbbbbbbbbbbbbbb2', 'subnet-0ccccccccccccccc3'];

  async function leaked(options: { maker?: Maker; cluster?: string } = {}) {
    const world = await balancing();
    world.aws.subnets.put(PUBLIC, { name: 'public-b' });
    world.aws.subnets.put(ELSEWHERE, { name: 'elsewhere' });
    const { balancer, ids } = world.leak('shop/web', { ...options, subnets: [EKS.subnet, PUBLIC] });
    return { ...world, ...commandLine(world.sandbox.env), balancer, id: ids[0], name: balancer.LoadBalancerName };
  }

  test.each<Maker>(['ingress', 'service', 'cloud-classic'])(
    'the load balancer of %s is protected by any of its subnets, and by no other',
    async (maker) => {
      const world = await leaked({ maker });
      const verdicts = [];
      for (const subnet of [PUBLIC, 'public-b', ELSEWHERE, 'elsewhere'])
        verdicts.push((await world.resource(world.id, { policy: policyOf(`subnet: ${subnet}`) })).verdict);
      expect(verdicts).toEqual(['protected', 'protected', 'review', 'review']);
    },
  );

  test('neither delete nor teardown takes it or its groups', async () => {
    const policy = ['--yes', '--policy', policyOf('subnet: public-b')];
    const own = await leaked();
    const refused = await own.run(['delete', own.name, '--confirm', own.name, ...policy]);
    const retired = await leaked({ cluster: 'old' });
    const words = ['teardown', '--retired-cluster', 'old', '--region', EKS.region, '--confirm', 'old'];
    const tornDown = await retired.run([...words, ...policy]);
    for (const { stdout, stderr } of [refused, tornDown]) expect(stdout + stderr).toContain('protect');
    expect([own.aws.traffic.writes(), retired.aws.traffic.writes()]).toEqual([[], []]);
  });

  test('the re-check sees an entry that was written after the plan', async () => {
    const world = await leaked();
    const policy = policyOf('name: nothing');
    const session = await world.open({ ...NO_GRACE, policy });
    const { report } = await session.scan();
    const plan = planTargeted(report, matchResources(report, world.id));
    policyOf('subnet: public-b', policy);
    const [result] = (await session.apply(plan, { approval: { confirmedNames: [world.name] } })).results;
    expect(plan.items).toHaveLength(3);
    expect([result, world.aws.traffic.writes()]).toMatchObject([{ outcome: 'skipped', verdict: 'protected' }, []]);
  });

  test('a snapshot keeps its subnets, and without them it is unknown only under such an entry', async () => {
    const world = await leaked();
    const verdictIn = async (entry: string) => {
      await world.run(['snapshot', world.path('snapshot.json')]);
      const { document } = await world.json([
        'scan',
        '--from',
        world.path('snapshot.json'),
        '--policy',
        policyOf(entry),
      ]);
      return document.resources.find(({ id }: { id: string }) => id === world.id).verdict;
    };
    expect(await verdictIn(`subnet: ${PUBLIC}`)).toBe('protected');
    world.aws.elb.put({ ...world.balancer, AvailabilityZones: [{ ZoneName: EKS.zone }] });
    expect([await verdictIn(`subnet: ${PUBLIC}`), await verdictIn('name: nothing')]).toEqual(['unknown', 'review']);
  });

  test('--subnet selects it, and its address is counted once', async () => {
    const world = await leaked();
    world.aws.put({ ...balancerEni(world.balancer), SubnetId: PUBLIC });
    const { document } = await world.json(['scan', '--all', '--subnet', 'public-b']);
    expect(document.resources).toMatchObject([
      { name: world.name, holds: [] },
      { kind: 'aws-eni', holds: [{ subnet: PUBLIC, addresses: 1 }] },
    ]);
    expect(await selected(world.sandbox.env, 'elsewhere')).toEqual([]);
  });

  test('an instance is protected by an interface that stays, which does not make --subnet sweep it', async () => {
    const world = await leaked();
    const { id } = addLeakedInstance(world, 'general-lost');
    const eni = world.leakEni('staying', { subnet: ELSEWHERE, attachedTo: id, deleteOnTermination: false });
    const verdictUnder = async (subnet: string) =>
      (await world.judged(id, { policy: policyOf(`{ kind: aws-instance, subnet: ${subnet} }`) }))?.verdict;
    expect([await verdictUnder('elsewhere'), await verdictUnder('public-b')]).toEqual(['protected', 'orphan']);
    expect(await selected(world.sandbox.env, ELSEWHERE)).toEqual([eni]);
  });

  test('an entry is not said to match nothing while the names are unread, and each way out works', async () => {
    const world = await leaked();
    const allow = world.aws.forbid('DescribeSubnets');
    const scan = (entry: string) => world.run(['scan', '--policy', policyOf(entry)]);
    const { code, stdout, stderr } = await scan('subnet: aks-subnet');
    const said = (stdout + stderr).replace(/\s+/g, ' ');
    expect([code, said.includes('matches nothing')]).toEqual([1, false]);
    for (const words of ['It is not known what', 'give it a `kind`', 'ec2:DescribeSubnets'])
      expect(said).toContain(words);
    expect((await scan('{ kind: azure-*, subnet: aks-subnet }')).code).toBe(0);
    allow();
    const allowed = await scan('subnet: aks-subnet');
    expect([allowed.code, allowed.stdout + allowed.stderr]).toEqual([0, expect.stringContaining('matches nothing')]);
  });
});

describe('on Azure', () => {
  const VM = 'aks-memory-aaaaa';
  const OTHER = subnetId('aks-subnet', { network: 'other' });

  async function detaching() {
    const world = await openWorld();
    const { vm } = addLeakedVm(world, 'memory-aaaaa', { subnet: 'batch' });
    const { networkProfile } = karpenterVm(VM, { nics: [{ name: VM, deleteOption: 'Detach' }] }).properties;
    const put = (profile: unknown) =>
      world.azure.put({ ...vm, properties: { ...vm.properties, networkProfile: profile } });
    put(networkProfile);
    return { ...world, put };
  }

  test('a VM is protected by a NIC that stays, which does not make --subnet sweep it', async () => {
    const world = await detaching();
    const under = async (subnet: string) =>
      (await world.scan({ connect: { policy: policyOf(`subnet: ${subnet}`) } })).find('vm', VM);
    expect([await under('batch'), await under('aks-subnet')]).toMatchObject([
      { verdict: 'protected' },
      { verdict: 'orphan', holds: [] },
    ]);
    expect(await selected(world.env, 'batch')).toEqual([VM]);
  });

  test.each([
    ['batch', { outcome: 'skipped', verdict: 'protected' }],
    ['aks-subnet', { outcome: 'deleted' }],
  ])('the re-check reads that NIC, under a new entry for %s', async (subnet, result) => {
    const world = await detaching();
    const policy = policyOf('name: nothing');
    const results = await world.sweep({ connect: { policy }, afterPlan: () => policyOf(`subnet: ${subnet}`, policy) });
    expect(results).toMatchObject([{ kind: 'azure-vm', ...result }]);
  });

  test('a NIC that stays in another resource group matters only under an entry for a subnet', async () => {
    const world = await detaching();
    const id = azureId('nic', VM, { resourceGroup: 'network' });
    world.put({ networkInterfaces: [{ id, properties: { deleteOption: 'Detach' } }] });
    const scan = await world.scan({ connect: { policy: policyOf('subnet: batch') } });
    expect(scan.find('vm', VM)).toMatchObject({
      verdict: 'unknown',
      reason: expect.stringContaining('cannot be told'),
    });
    expect(await world.sweep()).toMatchObject([{ kind: 'azure-vm', outcome: 'deleted' }]);
  });

  test('a repair does not end a VM that an entry protects by its kind and subnet', async () => {
    const world = await openWorld();
    const { name, vm } = addMachine(world, 'general-bbbbb', { subnet: 'batch' });
    world.cluster.put(...karpenterInstallation('1.8.0', { stoppedAgoMs: hours(2) }));
    world.cluster.patch('nodeclaims', 'general-bbbbb', deletedAgo(hours(1)));
    silenceKubelet(world.cluster, name);
    const exists = [];
    for (const subnet of ['batch', 'elsewhere']) {
      const session = await openSession(world.env, { policy: policyOf(`{ kind: azure-vm, subnet: ${subnet} }`) });
      await session.apply(await session.planRepair('general-bbbbb'), { approval: {} });
      exists.push(world.azure.has(vm.id));
    }
    expect(exists).toEqual([true, false]);
  });

  test('a full id sweeps that subnet alone, and a name each that bears it', async () => {
    const world = await openWorld();
    addLeakedNic(world, 'general-bbbbb');
    addLeakedNic(world, 'general-ccccc', { subnet: OTHER });
    addLeakedVm(world, 'general-ddddd', { subnet: OTHER });
    const { json, run } = commandLine(world.env);
    const swept = async (subnet: string) =>
      (await json(['sweep', '--dry-run', '--subnet', subnet])).document.results.map(({ name }) => name.at(-1)).sort();
    expect(await swept(OTHER.toUpperCase())).toEqual(['c', 'd']);
    expect([await swept(subnetId()), await swept('aks-subnet')]).toEqual([['b'], ['b', 'c', 'd']]);
    const typo = await run(['scan', '--check', '--subnet', OTHER.replace('/other/', '/othre/')]);
    expect([typo.code, typo.stderr]).toEqual([2, expect.stringContaining('Did you mean /subscriptions/')]);
  });

  test.each([OTHER, `"${OTHER}, ${subnetId('unused')}"`])('subnet: %s protects', async (value) => {
    const world = await openWorld();
    addLeakedNic(world, 'general-bbbbb', { subnet: 'batch' });
    addLeakedNic(world, 'general-ccccc', { subnet: OTHER });
    const scan = await world.scan({ connect: { policy: policyOf(`subnet: ${value}`) } });
    expect(scan.verdicts('nic')).toMatchObject({ 'aks-general-bbbbb': 'orphan', 'aks-general-ccccc': 'protected' });
  });
});

describe('on Google Cloud', () => {
  const ID = `projects/${GKE.project}/regions/${GKE.region}/subnetworks/${GKE.subnet}`;

  test('NEGs and their record are protected by their subnet, which does not make --subnet sweep them', async () => {
    const world = await gke();
    world.plant();
    const verdicts = [];
    for (const subnet of [GKE.subnet, ID, 'elsewhere'])
      verdicts.push(await world.verdicts({ policy: policyOf(`subnet: ${subnet}`) }));
    expect(verdicts).toEqual([['protected'], ['protected'], ['orphan']]);
    expect(await selected(world.sandbox.env, GKE.subnet)).toEqual([]);
  });

  async function internal() {
    const world = await balanced();
    const { all } = world.leak(legacyChain(world.ours, { ...SHOP, isInternal: true, hasAddress: true }));
    return { ...world, all };
  }

  test('a full id or URL selects a rule and its address, counted once, and not those of a namesake', async () => {
    const world = await internal();
    const { document } = await commandLine(world.sandbox.env).json(['scan', '--subnet', ID]);
    expect(document.resources.map(({ kind }) => kind).sort()).toEqual(['gce-address', 'gce-forwarding-rule']);
    expect(document.summary.orphans.subnets).toMatchObject([{ subnet: GKE.subnet, addresses: 1 }]);
    expect(await selected(world.sandbox.env, `https://www.googleapis.com/compute/v1/${ID}`)).toHaveLength(2);
    expect(await selected(world.sandbox.env, ID.replace(GKE.project, 'host'))).toEqual([]);
  });

  test('an internal load balancer is protected whole, and an instance group by its own subnet', async () => {
    const world = await internal();
    const group = one(world.all, 'instanceGroup');
    world.edit(group, { subnetwork: ID.replace(GKE.subnet, 'extra') });
    const under = (subnet: string) => world.scanned({ policy: policyOf(`subnet: ${subnet}`) });
    const parts = ['forwardingRule', 'address', 'backendService'].map((type) => one(world.all, type));
    expect((await under(ID)).verdicts(parts)).toEqual(['protected']);
    expect((await under('extra')).of(group)).toMatchObject({ verdict: 'protected', holds: [] });
  });
});
