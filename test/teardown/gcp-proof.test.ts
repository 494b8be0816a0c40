import { describe, expect, test } from 'vitest';
import { backendService } from '../../src/sandbox/gcp/builders.ts';
import { gceVolumeDisk } from '../../src/sandbox/gcp/disks.ts';
import { networkLink } from '../../src/sandbox/gcp/identity.ts';
import { ingressChain, l4Chain, legacyChain } from '../../src/sandbox/gcp/load-balancers.ts';
import { pathOf, type ComputeResource } from '../../src/sandbox/gcp/resources.ts';
import { computeResource, GKE } from '../../src/sandbox/index.ts';
import { commandLine } from '../cli/support.ts';
import { balanced, ofType, one, SHOP } from '../gcp/load-balancer-world.ts';

/** The context reaches `ours`. No VM of either cluster can be seen, as on Autopilot. */
async function hidden() {
  const world = await balanced();
  world.drop([...world.ours.vms, ...world.theirs.vms]);
  const { run } = commandLine(world.sandbox.env);
  const retired = (id: string) => ['--retired-cluster', id, '--project', GKE.project];
  return {
    ...world,
    tearDown: (id: string) => run(['teardown', ...retired(id), '--yes', '--confirm', id]),
    check: (id: string) => run(['scan', '--check', ...retired(id)]),
  };
}

type World = Awaited<ReturnType<typeof hidden>>;

describe.each(['uid', 'nodeTag'] as const)('with Shared VPC, a cluster given by its %s', (id) => {
  async function hosted() {
    const world = await hidden();
    return { world, ...world.leak(l4Chain(world.theirs, { ...SHOP, isInternal: true, hostProject: 'host' })) };
  }

  test("is refused while GKE's own rule is in the host project", async () => {
    const { world, parts } = await hosted();
    const name = world.theirs.nodeTag.replace(/node$/, 'vms');
    const rule = { ...computeResource('firewalls', name, { project: 'host' }), network: networkLink('host') };
    world.gcp.put(rule);
    const refused = await world.tearDown(world.theirs[id]);
    expect([refused.code, refused.stderr, world.deletes()]).toEqual([1, expect.stringContaining(name), []]);
    const { verdicts } = await world.scanned({ retiredCluster: world.theirs[id], project: GKE.project });
    expect(verdicts(parts.slice(0, 2))).toEqual(['in-use']);

    world.drop([rule]);
    expect([(await world.tearDown(world.theirs[id])).code, world.left(parts)]).toEqual([0, ofType(parts, 'firewall')]);
  });

  test("is refused where the host's rules cannot be read", async () => {
    const { world } = await hosted();
    world.gcp.traffic.fail({ path: 'projects/host/' }, 403);
    const { code, stderr } = await world.tearDown(world.theirs[id]);
    expect([code, stderr, world.deletes()]).toEqual([1, expect.stringMatching(/Cannot tell[^]*host project host/), []]);
  });
});

describe("the context's own node tag", () => {
  const emptyPool = ({ ours }: World) => legacyChain({ ...ours, vms: [] }, SHOP);
  test.each<[string, (world: World) => unknown]>([
    ["its Nodes' VMs", ({ gcp, ours }) => gcp.put(...ours.vms)],
    ["a name from a Service's UID", (world) => world.cluster.put(world.leak(emptyPool(world)).owner)],
    ['a name from its kube-system UID', (world) => world.leak(l4Chain(world.ours, { ...SHOP, isInternal: true }))],
    ['a pool that holds its Nodes', (world) => world.leak(legacyChain(world.ours, SHOP))],
    [
      'the disk of one of its claims',
      ({ gcp, cluster }) => {
        const disk = gceVolumeDisk('shop/data');
        gcp.put(disk);
        const metadata = { name: 'data', namespace: 'shop', uid: disk.name.replace('pvc-', '') };
        cluster.put({ apiVersion: 'v1', kind: 'PersistentVolumeClaim', metadata, spec: {} });
      },
    ],
  ])('is refused, and told by %s', async (_, plant) => {
    const world = await hidden();
    plant(world);
    const { code, stderr } = await world.tearDown(world.ours.nodeTag);
    expect([code, stderr, world.deletes()]).toEqual([2, expect.stringContaining('is not retired'), []]);
  });

  test('is not that of the cluster whose ingress-uid it was restored with', async () => {
    const world = await hidden();
    const dead = { ...world.theirs, ingressUid: world.ours.ingressUid };
    const live = [legacyChain(world.ours, SHOP), ingressChain(world.ours, { ...SHOP, version: 1 })];
    for (const chain of live) world.cluster.put(world.leak(chain).owner);
    const { parts } = world.leak(legacyChain(dead, { ...SHOP, name: 'old', isLocal: true }));
    await world.tearDown(dead.nodeTag);
    expect(world.deletes().sort()).toEqual(parts.map(pathOf).sort());
  });
});

describe.each([ingressChain, l4Chain])('the shared firewall rules beside %o', (build) => {
  async function left() {
    const world = await hidden();
    const chain = world.leak(build(world.theirs, SHOP));
    const others = [ingressChain, l4Chain].map((each) => world.leak(each(world.theirs, { ...SHOP, name: 'other' })));
    return { world, ...chain, firewalls: others.map(({ shared }) => one(shared, 'firewall')) };
  }

  test('go after every forwarding rule', async () => {
    const { world, all, firewalls } = await left();
    expect([(await world.tearDown(world.theirs.uid)).code, world.left(all)]).toEqual([0, []]);
    const lastRule = world.deletes().findLastIndex((path) => path.includes('/forwardingRules/'));
    for (const firewall of firewalls) expect(world.deletes().indexOf(pathOf(firewall))).toBeGreaterThan(lastRule);
  });

  test('stay while it is protected', async () => {
    const { world, parts, firewalls } = await left();
    world.edit(parts[0]!, { labels: { 'flotsam-keep': '1' } });
    await world.tearDown(world.theirs.uid);
    expect(world.left([...parts, ...firewalls])).toEqual([...parts, ...firewalls]);
  });

  test('stay while a rule that was made by hand uses it', async () => {
    const { world, parts, firewalls } = await left();
    world.gcp.put({ ...computeResource('forwardingRules', 'mine'), target: parts[1]!.selfLink });
    await world.tearDown(world.theirs.uid);
    expect(world.left(firewalls)).toEqual(firewalls);
  });
});

describe.each([1, 2] as const)('a cluster that had only a v%i Ingress on NEGs', (version) => {
  test.each([0, 5])('keeps its proof when given by its node tag, less %i parts, and is told its UID', async (gone) => {
    const world = await hidden();
    const { nodeTag, uid } = world.theirs;
    const { all, parts } = world.leak(ingressChain(world.theirs, { ...SHOP, version, hasTls: true }));
    world.drop(parts.slice(0, gone));
    const { stdout, stderr } = await world.tearDown(nodeTag);
    expect([stdout + stderr, world.deletes()]).toEqual([expect.stringContaining(`--retired-cluster ${uid}`), []]);
    expect((await world.check(nodeTag)).code).toBe(3);
    expect([(await world.tearDown(uid)).code, world.left(all)]).toEqual([0, []]);
  });
});

test('a cluster given by its UID is told the node tag of the older load balancers that it leaves', async () => {
  const world = await hidden();
  const { nodeTag, uid } = world.theirs;
  const all = [ingressChain, legacyChain].flatMap((build) => world.leak(build(world.theirs, SHOP)).all);
  const { stdout, stderr } = await world.tearDown(uid);
  expect(stdout + stderr).toContain(`--retired-cluster ${nodeTag}`);
  await world.tearDown(nodeTag);
  await world.tearDown(uid);
  expect(world.left(all)).toEqual([]);
});

describe('a teardown by node tag', () => {
  test.each<[string, (world: World) => ComputeResource[]]>([
    ['a firewall rule with its hash', (world) => world.leak(l4Chain(world.theirs, SHOP)).all],
    [
      'its ingress-uid alone',
      (world) => {
        const { negs } = ingressChain(world.theirs, SHOP);
        world.gcp.put(...negs);
        return [...negs, ...world.leak(legacyChain(world.theirs, SHOP)).all];
      },
    ],
  ])('gives the UID of the NEGs that %s ties to it, and is not then called clean', async (_, plant) => {
    const world = await hidden();
    const { nodeTag, uid } = world.theirs;
    const all = plant(world);
    const { code, stdout, stderr } = await world.tearDown(nodeTag);
    expect([code, stderr]).toEqual([0, expect.stringContaining(`--retired-cluster ${uid}`)]);
    expect(stdout).toContain("Not examined: the cluster's NEGs");
    expect(stdout).not.toMatch(/Examined: .*gce-neg/);

    const after = await world.check(nodeTag);
    expect([after.code, after.stdout + after.stderr]).toEqual([1, expect.stringMatching(`k8s2- parts[^]*${uid}`)]);
    expect([(await world.tearDown(uid)).code, world.left(all), (await world.check(nodeTag)).code]).toEqual([0, [], 0]);
  });

  test('is complete beside the NEGs of a cluster that has another tag, and still says what it cannot tell', async () => {
    const world = await hidden();
    world.leak(l4Chain(world.ours, SHOP));
    const { code, stdout } = await world.check(world.theirs.nodeTag);
    expect([code, stdout]).toEqual([0, expect.stringContaining("Not examined: the cluster's NEGs and k8s2- parts")]);
  });
});

test('a load balancer that was pointed at what replaced its cluster stays', async () => {
  const world = await hidden();
  const { parts } = world.leak(ingressChain(world.theirs, SHOP));
  const backend = backendService('monolith', []);
  world.gcp.put(backend);
  world.edit(one(parts, 'urlMap'), { defaultService: backend.selfLink });
  const { stdout } = await world.tearDown(world.theirs.uid);
  expect([stdout, world.left(parts)]).toEqual([expect.stringContaining('backend service monolith'), parts]);
});
