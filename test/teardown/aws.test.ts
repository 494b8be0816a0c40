import { writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { connect } from '../../src/app/index.ts';
import { idOf } from '../../src/sandbox/aws/resources.ts';
import { controlPlaneEni, serviceEni } from '../../src/sandbox/aws/retired.ts';
import {
  addLeakedBalancer,
  addLeakedInstance,
  cniEni,
  csiVolume,
  days,
  EKS,
  karpenterInstance,
  minutes,
  plainInstance,
  plainSecurityGroup,
  ruleNaming,
  type Sandbox,
} from '../../src/sandbox/index.ts';
import { commandLine, namesWith } from '../cli/support.ts';
import { emptySandbox } from '../support/session.ts';

const CLUSTER = 'shop';
const VPC = 'vpc-0aaaaaaaaaaaaaaaa';
const OWN = { cluster: CLUSTER, vpc: VPC, ageMs: days(9) };
const TEARDOWN = ['teardown', '--retired-cluster', CLUSTER, '--region', EKS.region];
const CONFIRMED = [...TEARDOWN, '--yes', '--confirm', CLUSTER];

type Aws = Sandbox['aws'];

/** A load balancer, and an instance that holds an interface and a data volume. A neighbour has the same in its VPC. */
async function retired() {
  const sandbox = await emptySandbox();
  const { aws } = sandbox;
  const stack = addLeakedBalancer(sandbox, 'shop/web', OWN);
  const node = addLeakedInstance(sandbox, 'general-aaaaa', OWN);
  const eni = cniEni('second', { ...OWN, attachedTo: node.id, deleteOnTermination: false });
  const volume = csiVolume('data', { ...OWN, attachedTo: node.id });
  aws.put(eni, volume);
  const neighbours = [
    ...addLeakedBalancer(sandbox, 'shop/web', { cluster: 'blog' }).ids,
    addLeakedInstance(sandbox, 'general-bbbbb', { cluster: 'blog' }).id,
  ];
  const own = [...stack.ids, node.id, idOf(eni)];
  const cli = commandLine(sandbox.env);
  return {
    ...cli,
    aws,
    stack,
    node,
    eni: idOf(eni),
    volume: idOf(volume),
    own,
    neighbours,
    existing: (ids: string[]) => ids.filter((id) => aws.has(id)),
    async propose() {
      const session = await connect({ retiredCluster: CLUSTER, region: EKS.region }, { face: 'cli', env: cli.env });
      const scanned = await session.scan();
      return { session, scanned, proposal: await session.plan({ type: 'teardown', scanned }) };
    },
  };
}

describe('confirming', () => {
  test("the cluster's name takes all but the data, in order, and the disk's own name takes that", async () => {
    const { json, own, volume, node, eni, stack, neighbours, existing } = await retired();
    const first = await json(CONFIRMED);
    expect([first.code, existing([...own, volume])]).toEqual([1, [volume]]);
    const results = new Map<string, { after?: string[]; fix?: string }>(
      first.document.results.map((result: { id: string }) => [result.id, result]),
    );
    expect(results.get(eni)?.after).toEqual([node.id]);
    expect(results.get(stack.ids[2]!)?.after).toEqual([stack.ids[0]]);
    expect(results.get(volume)?.fix).toContain(`--confirm ${volume}`);

    expect((await json([...CONFIRMED, '--confirm', volume])).code).toBe(0);
    expect(existing([volume, ...neighbours])).toEqual(neighbours);
    const { sweeps } = (await json(['history'])).document;
    expect(sweeps.flatMap(({ items }: { items: [] }) => namesWith(items, 'deleted'))).toHaveLength(own.length + 1);
  });

  test('a snapshot first is of the data disk, and does not keep the instance that holds it', async () => {
    const { json, own, volume, existing } = await retired();
    const { code, document } = await json([...CONFIRMED, '--confirm', volume, '--snapshot-first']);
    expect([code, existing([...own, volume])]).toEqual([0, []]);
    expect(document.results.flatMap(({ id, backup }: { id: string; backup?: object }) => (backup ? id : []))).toEqual([
      volume,
    ]);
  });

  test("without the cluster's name nothing goes, not even a disk that is named", async () => {
    const { run, aws, volume } = await retired();
    for (const names of [[], ['Shop'], ['blog'], [volume]]) {
      const words = [...TEARDOWN, '--yes', ...names.flatMap((name) => ['--confirm', name])];
      expect(await run(words)).toMatchObject({ code: 1, stderr: expect.stringContaining(`--confirm ${CLUSTER}`) });
    }
    expect((await run([...TEARDOWN, '--confirm', CLUSTER])).code).toBe(2);
    expect((await run(['teardown', '--yes', '--confirm', CLUSTER])).code).toBe(2);
    for (const last of ['y', 'blog']) expect((await run(TEARDOWN, { answers: [volume, 'n', last] })).code).toBe(1);
    expect(aws.traffic.writes()).toEqual([]);
  });

  test('a terminal asks for each disk, offers a snapshot, and asks for the cluster once', async () => {
    const { run, own, volume, existing } = await retired();
    const { code, stderr } = await run(TEARDOWN, { answers: [volume, '', CLUSTER] });
    expect([code, existing([...own, volume])]).toEqual([0, []]);
    expect(stderr).toMatch(/may hold data[^]*Snapshot 1 volume first[^]*Type the cluster's name/);
  });

  test('a terminal is not asked for the name when nothing could go on it', async () => {
    const { run, aws, volume } = await retired();
    await run(CONFIRMED);
    const { code, stderr } = await run(TEARDOWN, { answers: ['', CLUSTER] });
    expect([code, aws.has(volume)]).toEqual([1, true]);
    expect(stderr).toContain(`Skipping ${volume}`);
    expect(stderr).not.toContain("Type the cluster's name");
  });

  test("below the faces, the name must be this cluster's, and confirms no other plan", async () => {
    const { propose, aws, own, volume } = await retired();
    const { session, scanned, proposal } = await propose();
    const refused = { kind: 'refused' };
    for (const approval of [{ confirmedCluster: 'blog' }, { confirmedNames: [...own, volume] }])
      await expect(session.apply(proposal, { approval })).rejects.toMatchObject(refused);
    const picked = await session.plan({ type: 'delete', scanned, ids: own.slice(0, 1) });
    await expect(session.apply(picked, { approval: { confirmedCluster: CLUSTER } })).rejects.toMatchObject(refused);
    expect(aws.traffic.writes()).toEqual([]);
    await session.close();
  });

  test("a saved teardown is an ordinary plan, which the cluster's name does not confirm", async () => {
    const { propose, run, path, aws } = await retired();
    aws.put(cniEni('young', { ...OWN, ageMs: minutes(1) }));
    const { session, proposal } = await propose();
    const { digest } = await session.savePlan(proposal, path('plan.json'));
    await session.close();
    const words = [
      'sweep',
      ...TEARDOWN.slice(1),
      '--plan',
      path('plan.json'),
      '--digest',
      digest,
      '--yes',
      '--all-kinds',
    ];
    expect(await run(words)).toMatchObject({ code: 1, stdout: expect.stringContaining('It needs review') });
    expect(aws.traffic.writes()).toEqual([]);
  });

  test('the brake keeps every instance, and what they hold, until it is raised', async () => {
    const { run, aws, own, node, eni, volume, existing } = await retired();
    const more = Array.from({ length: 10 }, (_, index) => addLeakedInstance({ aws }, `batch-${index}`, OWN).id);
    const words = [...CONFIRMED, '--confirm', volume];
    expect(await run(words)).toMatchObject({ code: 1, stdout: expect.stringContaining('--max-machines 11') });
    expect(existing([...own, volume, ...more])).toEqual([node.id, eni, volume, ...more]);
    expect([(await run([...words, '--max-machines', '11'])).code, existing([...own, ...more])]).toEqual([0, []]);
  });
});

describe('what stays', () => {
  test('what is protected stays with all that it holds, and is listed as holding the VPC', async () => {
    const { json, path, own, stack, node, eni, volume, existing } = await retired();
    writeFileSync(path('.flotsam.yaml'), `version: 1\nprotect:\n  - id: ${stack.ids[0]}\n  - id: ${node.id}\n`);
    const { document } = await json([...CONFIRMED, '--confirm', volume]);
    expect(existing([...own, volume])).toEqual([...own, volume]);
    expect(namesWith(document.results, 'skipped')).toHaveLength(own.length + 1);
    const held = document.network.holders.map(({ id }: { id: string }) => id);
    expect(held.sort()).toEqual([stack.ids[0], stack.ids[2], node.id, eni].sort());
  });

  test("what another cluster's tag claims too is left to its own name", async () => {
    const { run, aws, node, eni, own, existing } = await retired();
    aws.tag(node.instance, { 'kubernetes.io/cluster/blog': 'owned' });
    expect((await run(CONFIRMED)).stdout).toContain('It is also tagged for cluster blog');
    expect(existing(own)).toEqual([node.id, eni]);
  });

  test.each<[string, number[], (world: Awaited<ReturnType<typeof retired>>) => unknown, string]>([
    [
      'load balancer',
      [0, 1, 2],
      ({ aws, stack }) => aws.elb.patch(stack.ids[0]!, { LoadBalancerName: 'corp' }),
      'Terraform',
    ],
    ['target group', [1], ({ aws, stack }) => aws.elb.patch(stack.ids[1]!, { TargetGroupName: 'blue' }), 'Terraform'],
    ['security group', [2], ({ aws, stack }) => aws.patch(stack.securityGroup, { GroupName: 'corp-vpn' }), 'Terraform'],
    [
      "neighbour's target",
      [1],
      ({ aws, stack, neighbours }) =>
        aws.elb.patch(stack.ids[1]!, { targets: [{ Id: neighbours.at(-1), State: 'unhealthy' }] }),
      'targets in cluster blog',
    ],
  ])("a person's %s is left to its own name", async (_, staying, change, told) => {
    const world = await retired();
    const { json, own, existing } = world;
    change(world);
    const { results } = (await json([...CONFIRMED, '--grace', '0'])).document;
    const kept = staying.map((index) => own[index]);
    expect(existing(own)).toEqual(kept);
    expect(results.find(({ id }: { id: string }) => id === kept[0]).reason).toContain(told);
  });

  test("a group that the Nodes' rule names is told of with that rule's command", async () => {
    const { run, aws, stack, own, existing } = await retired();
    aws.put(plainSecurityGroup('nodes', { vpc: VPC, ingress: [ruleNaming(stack.securityGroup.GroupId)] }));
    const { stdout } = await run(CONFIRMED);
    expect(existing(own)).toEqual([stack.ids[2]]);
    expect(stdout).toMatch(/Rule sgr-[^]*aws ec2 revoke-security-group-ingress .* --security-group-rule-ids sgr-/);
    expect(stdout).not.toContain('abandoned');
  });

  test('what is inside its grace says when that ends, and --wait waits for it', async () => {
    const { run, aws, volume } = await retired();
    const young = cniEni('young', { ...OWN, ageMs: minutes(1) });
    aws.put(young);
    const { stdout } = await run([...CONFIRMED, '--confirm', volume]);
    expect(stdout).toMatch(/1 resource still waits out its grace, which ends at [\d :-]+ UTC[^]*teardown .*--wait/);
    expect(aws.has(young)).toBe(true);

    aws.put(cniEni('young', { ...OWN, ageMs: 0 }));
    expect([(await run([...CONFIRMED, '--grace', '4s', '--wait'])).code, aws.has(young)]).toEqual([0, false]);
  });

  test('a security group that only a leftover instance has goes after it', async () => {
    const { run, aws, node, stack, own, volume, existing } = await retired();
    aws.put({ ...node.eni, Groups: [{ GroupId: stack.securityGroup.GroupId }] });
    const { code, stdout } = await run([...CONFIRMED, '--confirm', volume, '--grace', '0']);
    expect([code, existing(own)], stdout).toEqual([0, []]);
  });
});

describe('signs of life', () => {
  const nodeWith = (tags: Record<string, string>) => (aws: Aws) =>
    aws.put(plainInstance('alive', { tags: { 'eks:cluster-name': CLUSTER, ...tags } }));
  const serving = (State: string, maker?: 'cloud-classic') => (aws: Aws) =>
    addLeakedBalancer({ aws }, 'shop/api', { ...OWN, maker, targets: [{ Id: 'i-0123456789abcdef0', State }] });
  const SIGNS: [name: string, plant: (aws: Aws) => unknown, told: string][] = [
    ['a control plane', (aws) => aws.put(controlPlaneEni(CLUSTER, OWN)), 'control plane has interfaces'],
    ['a namesake in another VPC', (aws) => aws.put(controlPlaneEni(CLUSTER)), EKS.vpc],
    ['a control plane in another case', (aws) => aws.put(controlPlaneEni('Shop')), 'control plane has interfaces'],
    [
      'a detached interface of a control plane',
      (aws) => aws.put(controlPlaneEni(CLUSTER, { overrides: { Status: 'available', Attachment: null } })),
      'aws ec2 delete-network-interface',
    ],
    ['a managed node group', nodeWith({ 'eks:nodegroup-name': 'system' }), 'managed node group system'],
    ['a kOps control plane', nodeWith({ 'k8s.io/role/control-plane': '1' }), 'control plane has instances'],
    [
      'Auto Mode',
      (aws) => aws.put(karpenterInstance('auto', { ...OWN, overrides: { Operator: { Managed: true } } })),
      'EKS Auto Mode',
    ],
    ['a healthy target', serving('healthy'), 'i-0123456789abcdef0 (healthy)'],
    ['an instance in service', serving('healthy', 'cloud-classic'), 'i-0123456789abcdef0 (InService)'],
  ];

  test.each(SIGNS)('%s refuses it, and its dry run', async (_, plant, told) => {
    const { run, json, aws } = await retired();
    plant(aws);
    expect(await run(CONFIRMED)).toMatchObject({ code: 1, stderr: expect.stringContaining(told) });
    expect(await json([...TEARDOWN, '--dry-run'])).toMatchObject({ code: 1, document: { results: [] } });
    expect(aws.traffic.writes()).toEqual([]);
  });

  test.each(['DescribeNetworkInterfaces', 'DescribeInstances', 'DescribeTargetHealth', 'DescribeTags'])(
    'so does a role without %s',
    async (action) => {
      const { run, aws } = await retired();
      aws.forbid(action);
      expect(await run(CONFIRMED)).toMatchObject({ code: 1, stderr: expect.stringContaining('Cannot tell whether') });
      expect(aws.traffic.writes()).toEqual([]);
    },
  );

  test('what only resembles one does not, and a live neighbour in the VPC is warned of', async () => {
    const { run, aws, own, existing } = await retired();
    serving('unhealthy')(aws);
    aws.put(
      controlPlaneEni(`${CLUSTER}-2`, OWN),
      plainInstance('ended', { state: 'terminated', tags: { 'eks:cluster-name': CLUSTER, 'eks:nodegroup-name': 'a' } }),
      plainInstance('theirs', { tags: { 'eks:cluster-name': 'blog', 'eks:nodegroup-name': 'a' } }),
    );
    expect((await run(CONFIRMED)).stdout).toContain('Cluster shop-2 has a control plane or instances in the same VPC');
    expect(existing(own)).toEqual([]);
  });

  test('a self-managed cluster that may be alive is warned of before the question, and before the deletes', async () => {
    const { run, aws } = await retired();
    const tags = { [`kubernetes.io/cluster/${CLUSTER}`]: 'owned', 'aws:autoscaling:groupName': 'masters' };
    aws.put(plainInstance('stopped', { vpc: VPC, tags, state: 'stopped' }));
    expect((await run(TEARDOWN, { answers: ['', ''] })).stderr).not.toContain('may be alive');
    aws.put(plainInstance('master', { vpc: VPC, tags }), controlPlaneEni('blog', OWN));
    expect((await run(TEARDOWN, { answers: ['', ''] })).stderr).toMatch(/shop may be alive[^]*Type the cluster's name/);
    expect((await run(CONFIRMED)).stderr).toMatch(
      /shop may be alive[^]*blog has a control plane or instances in the same VPC[^]*About to delete/,
    );
  });

  test('a cluster that is rebuilt while the user confirms is seen', async () => {
    const { propose, aws } = await retired();
    const { session, proposal } = await propose();
    aws.put(controlPlaneEni(CLUSTER));
    await expect(session.apply(proposal, { approval: { confirmedCluster: CLUSTER } })).rejects.toThrow('looks alive');
    expect(aws.traffic.writes()).toEqual([]);
    await session.close();
  });

  test('so is one that is rebuilt halfway through a long teardown', async () => {
    const { propose, aws, eni, own, existing } = await retired();
    const { session, proposal } = await propose();
    onTestFinished(() => void vi.useRealTimers());
    const { results } = await session.apply(proposal, {
      approval: { confirmedCluster: CLUSTER },
      onEvent(event) {
        if (event.type !== 'finished' || event.result.kind !== 'aws-instance') return;
        aws.put(controlPlaneEni(CLUSTER));
        vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + minutes(1), shouldAdvanceTime: true });
      },
    });
    expect(results.find(({ id }) => id === eni)).toMatchObject({
      refused: true,
      reason: expect.stringContaining('looks alive'),
    });
    expect(existing(own)).toContain(eni);
    await session.close();
  });

  test('a typo is bad usage, and the wrong region is not taken for a clean one', async () => {
    const { run, aws } = await retired();
    const aimed = (cluster: string, region: string) =>
      run(['teardown', '--retired-cluster', cluster, '--region', region, '--yes', '--confirm', cluster]);
    expect(await aimed('shpo', EKS.region)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Did you mean shop?'),
    });
    const { stdout } = await aimed(CLUSTER, 'eu-west-1');
    expect(stdout).toContain('the name or scope is wrong');
    expect(stdout).toContain('what holds it is not known');
    expect(aws.traffic.writes()).toEqual([]);
  });
});

describe('what holds the VPC', () => {
  function addStrangers(aws: Aws) {
    const strangers = {
      'No tag names a cluster. Its Name tag is vpn.': plainInstance('vpn', { vpc: VPC, tags: { Name: 'vpn' } }),
      'which is gone. No tag names a cluster.': cniEni('untagged', { vpc: VPC, cluster: null }),
      'It is tagged for cluster blog.': cniEni('theirs', { vpc: VPC, cluster: 'blog' }),
      'NAT gateway nat-01.': serviceEni('Interface for NAT Gateway nat-01', 'nat_gateway', OWN),
      'EFS file system fs-01.': serviceEni('EFS mount target for fs-01 (fsmt-01)', 'efs', OWN),
      'It is tagged for the retired cluster.': plainSecurityGroup('eks-cluster-sg-shop-1', {
        vpc: VPC,
        tags: { [`kubernetes.io/cluster/${CLUSTER}`]: 'owned' },
      }),
    };
    aws.put(...Object.values(strangers), plainSecurityGroup('default', { vpc: VPC }));
    return Object.entries(strangers).map(([whose, each]) =>
      expect.objectContaining({ id: idOf(each), whose: expect.stringContaining(whose) }),
    );
  }

  test('a dry run foretells the list, and nothing in it is deleted', async () => {
    const { json, run, aws, volume } = await retired();
    const strangers = addStrangers(aws);
    const dry = await json([...TEARDOWN, '--dry-run']);
    expect([dry.code, aws.traffic.writes()]).toEqual([0, []]);
    expect((await run([...TEARDOWN, '--dry-run', '-o', 'markdown'])).stdout).toContain('would still hold VPC');
    expect((await run([...TEARDOWN, '--dry-run', '-o', 'csv'])).stderr).toContain('would still hold VPC');

    const { network } = (await json([...CONFIRMED, '--confirm', volume])).document;
    expect(network).toEqual(dry.document.network);
    expect(network).toMatchObject({ ids: [VPC], holders: expect.arrayContaining(strangers), unreadable: [] });
    expect(network.holders).toHaveLength(strangers.length);
    expect(network.holders.flatMap(({ fix }: { fix?: string }) => fix ?? [])).toEqual([
      expect.stringContaining(`delete-network-interface --region ${EKS.region}`),
    ]);
  });

  test('the VPC is known once the last resource has gone, in that run and the next, and is never called free', async () => {
    const { run, volume } = await retired();
    for (const words of [[...CONFIRMED, '--confirm', volume], CONFIRMED]) {
      const { code, stdout } = await run(words);
      expect([code, stdout]).toEqual([0, expect.stringContaining(`Nothing that was read still holds VPC ${VPC}.`)]);
      expect(stdout).toMatch(/were not read: subnets/);
      expect(stdout).not.toContain('scope is wrong');
    }
  });

  test('a list that cannot be read is said, and fails the run', async () => {
    const { json, aws } = await retired();
    aws.forbid('DescribeSecurityGroups');
    const { code, document } = await json([...TEARDOWN, '--dry-run']);
    expect([code, document.network.unreadable]).toEqual([
      1,
      [expect.objectContaining({ source: 'aws-security-groups' })],
    ]);
  });
});

test.each([1, 2, 3, 4, 5])('a teardown that is stopped after %i deletes is finished by the next', async (count) => {
  const { propose, run, own, volume, neighbours, existing } = await retired();
  const { session, proposal } = await propose();
  const stop = new AbortController();
  let finished = 0;
  const { stopped } = await session.apply(proposal, {
    approval: { confirmedCluster: CLUSTER, confirmedNames: [volume] },
    signal: stop.signal,
    onEvent: ({ type }) => type === 'finished' && ++finished === count && stop.abort(),
  });
  await session.close();
  expect(stopped).toBe(true);

  // A group that has lost its load balancer has no time but that of its first sighting.
  const { code, stdout } = await run([...CONFIRMED, '--confirm', volume, '--grace', '0']);
  expect([code, existing([...own, volume, ...neighbours])], stdout).toEqual([0, neighbours]);
});
