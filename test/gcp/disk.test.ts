import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { ConnectOptions } from '../../src/common/connect-options.ts';
import { sentenceOf } from '../../src/common/next-step.ts';
import { gceDisk as diskKind } from '../../src/providers/gcp/disk/rule.ts';
import {
  gceBootDisk,
  gceDisk,
  gceVolumeDisk,
  GKE_CLUSTER_ID,
  gkeClusterId,
  PD_DRIVER,
  type GceVolumeOptions,
} from '../../src/sandbox/gcp/disks.ts';
import { base36Hash, gkeIdentity } from '../../src/sandbox/gcp/identity.ts';
import { l4Chain } from '../../src/sandbox/gcp/load-balancers.ts';
import { pathOf, type ComputeResource } from '../../src/sandbox/gcp/resources.ts';
import {
  computeResource,
  days,
  GKE,
  hours,
  kubeObject,
  persistentVolume,
  uuidFor,
  type KubeObject,
} from '../../src/sandbox/index.ts';
import { merge } from '../../src/sandbox/json.ts';
import { volumeClaim } from '../../src/sandbox/scenarios/stuck-builders.ts';
import { commandLine } from '../cli/support.ts';
import { clusterData, judgeObjects } from '../support/rules.ts';
import { gke } from './world.ts';

const CLAIM = 'shop/data-0';
const UID = uuidFor(CLAIM);
const NAME = `pvc-${UID}`;
const NODE = 'gke-demo-default-pool-b';
const OTHER_ID = 'a'.repeat(52);
const REGIONAL = { scope: `regions/${GKE.region}` };
const [ZONE, OTHER_ZONE] = GKE.zones;

const disk = (options?: GceVolumeOptions) => gceVolumeDisk(CLAIM, options);
const changed = (overrides: GceVolumeOptions['overrides']) => disk({ overrides });
const handle = (place: string, project: string = GKE.project) => `projects/${project}/${place}/disks/${NAME}`;
const pv = (volumeHandle: string, options: Partial<Parameters<typeof persistentVolume>[1]> = {}) =>
  persistentVolume('static', { driver: PD_DRIVER, volumeHandle, ...options });
const claim = (name: string, uid: string, volume?: string) =>
  merge(volumeClaim(name, { namespace: 'shop', volume }), { metadata: { uid } });
const inlinePod = (pdName: string) =>
  kubeObject(
    'v1',
    'Pod',
    'db',
    { spec: { volumes: [{ name: 'data', gcePersistentDisk: { pdName } }] } },
    { namespace: 'shop' },
  );

/** By the rule alone, beside a boot disk of this cluster unless others are given. */
async function ruling(subject: ComputeResource, objects: KubeObject[] = [], others = [gceBootDisk()]) {
  const { cluster } = await gke();
  const data = clusterData(cluster, { side: 'gcp', account: GKE.project });
  const all = [...data.objects, ...objects, ...others, subject];
  const report = await judgeObjects({ ...data, kinds: [diskKind], objects: all });
  return report.resources.find(({ id }) => id === pathOf(subject))!;
}

async function withDisk(subject = disk()) {
  const world = await gke();
  world.gcp.put(gceBootDisk(), subject);
  const judged = async (options?: ConnectOptions) =>
    (await world.scan(options)).resources.find(({ id }) => id === pathOf(subject));
  return { ...world, ...commandLine(world.sandbox.env), subject, judged };
}

const inTree = gceDisk(`gke-demo-42c4ea4b-dyna-${NAME}`, {
  description: { 'kubernetes.io/created-for/pv/name': NAME },
});

test.each<[string, ComputeResource, string]>([
  ['a zonal CSI disk', disk(), 'claim shop/data-0'],
  ['a regional one', disk(REGIONAL), 'claim shop/data-0'],
  [
    'one with the driver’s own label',
    disk({ clusterId: null, labels: { 'cluster-id-gke-io': GKE_CLUSTER_ID } }),
    'data.',
  ],
  ['one that failed', changed({ status: 'FAILED' }), 'claim shop/data-0'],
  ['one without labels', disk({ clusterId: null }), 'Nothing proves which cluster'],
  [
    'one without metadata',
    gceDisk(NAME, { description: 'Regional disk created by GCE-PD CSI Driver' }),
    'by Kubernetes',
  ],
  ['an in-tree disk, whose prefix proves nothing', inTree, 'Nothing proves which cluster'],
])('%s that nothing uses is for review', async (_, subject, reason) => {
  expect(await ruling(subject)).toMatchObject({ verdict: 'review', reason: expect.stringContaining(reason) });
});

const inTreePv = merge(pv(''), { spec: { csi: null, gcePersistentDisk: { pdName: inTree.name } } });
const released = { phase: 'Released', claim: { namespace: 'shop', name: 'data-0' }, phaseForMs: hours(3) } as const;

test.each<[string, ComputeResource, KubeObject[]]>([
  ['it is attached to a Node', disk({ attachedTo: NODE }), []],
  ['it is attached to any instance', disk({ attachedTo: 'bastion' }), []],
  ['a Bound volume has it', disk(), [pv(handle(`zones/${ZONE}`))]],
  ['an Available volume has it', disk(), [pv(handle(`zones/${ZONE}`), { phase: 'Available' })]],
  ['a Released volume retains it', disk(), [pv(handle(`zones/${ZONE}`), { ...released, reclaimPolicy: 'Retain' })]],
  ['a volume has it in its region', disk(REGIONAL), [pv(handle(REGIONAL.scope))]],
  ['a volume leaves its place open', disk(), [pv(handle('zones/UNSPECIFIED', 'UNSPECIFIED'))]],
  ['a volume leaves its region open', disk(REGIONAL), [pv(handle('regions/UNSPECIFIED'))]],
  ['a volume gives the project’s number', disk(), [pv(handle(`zones/${ZONE}`, '123456789012'))]],
  ['a multi-zone volume has its name', disk(), [pv(handle('zones/multi-zone'))]],
  [
    'it is labelled multi-zone',
    disk({ labels: { 'goog-gke-multi-zone': 'true' } }),
    [pv(handle(`zones/${OTHER_ZONE}`))],
  ],
  ['an in-tree volume names it', inTree, [inTreePv]],
  ['a static volume has another cluster’s disk', disk({ clusterId: OTHER_ID }), [pv(handle(`zones/${ZONE}`))]],
  ['a static volume has a hand-made disk', gceDisk(NAME), [pv(handle(`zones/${ZONE}`))]],
  ['a pod names it inline', disk(), [inlinePod(NAME)]],
  ['a claim has the UID in its name', disk(), [claim('any-name', UID)]],
  ['a claim has the UID in its in-tree name', inTree, [claim('any-name', UID)]],
  ['the claim that it describes was restored', disk(), [claim('data-0', uuidFor('restored'), NAME)]],
  ['the claim that it describes has no volume yet', disk(), [claim('data-0', uuidFor('pending'))]],
  ['the claim that it describes has a static volume', disk(), [claim('data-0', uuidFor('moved'), 'copy')]],
  ['it is a replica', changed({ asyncPrimaryDisk: { disk: handle('zones/us-east1-b') } }), []],
  [
    'it has a replica',
    changed({ asyncSecondaryDisks: { [handle('zones/us-east1-b')]: { asyncReplicationDisk: {} } } }),
    [],
  ],
])('it is in use when %s', async (_, subject, objects) => {
  expect((await ruling(subject, objects)).verdict).toBe('in-use');
});

test.each<[string, KubeObject]>([
  ['a volume of its namesake in another zone', pv(handle(`zones/${OTHER_ZONE}`))],
  ['a volume of its namesake in another project', pv(handle(`zones/${ZONE}`, 'elsewhere'))],
  ['a pod with another disk', inlinePod('other')],
  ['a claim that was made again and got its own volume', claim('data-0', uuidFor('again'), `pvc-${uuidFor('again')}`)],
])('%s does not keep it', async (_, object) => {
  expect((await ruling(disk(), [object])).verdict).toBe('review');
});

test.each<[string, string, ComputeResource]>([
  ['another cluster’s, for a claim of the same name', 'foreign', disk({ clusterId: OTHER_ID })],
  ['one whose two labels disagree', 'foreign', disk({ labels: { 'cluster-id-gke-io': OTHER_ID } })],
  ['a hand-made disk that is named like a volume', 'foreign', gceDisk(NAME, { description: 'Copy for the audit' })],
  ['a detached boot disk', 'foreign', merge(gceBootDisk('gke-gone'), { users: null })],
  ['a Node’s boot disk', 'in-use', gceBootDisk()],
  ...['CREATING', 'RESTORING', 'DELETING'].map((status): [string, string, ComputeResource] => [
    status,
    'in-flight',
    changed({ status }),
  ]),
  ['UNAVAILABLE', 'unknown', changed({ status: 'UNAVAILABLE' })],
  ['one made 23 h ago', 'in-flight', disk({ ageMs: hours(23) })],
  ['one detached 23 h ago', 'in-flight', disk({ detachedAgoMs: hours(23) })],
  ['one detached 25 h ago', 'review', disk({ detachedAgoMs: hours(25) })],
  ['one labelled flotsam-keep', 'protected', disk({ labels: { 'flotsam-keep': '' } })],
])('%s is %s', async (_, verdict, subject) => {
  expect((await ruling(subject)).verdict).toBe(verdict);
});

test.each(['Released', 'Failed'] as const)('a %s volume that is not reclaimed blocks it', async (phase) => {
  const stuck = pv(handle(REGIONAL.scope), { ...released, phase });
  const { verdict, release } = await ruling(disk({ ...REGIONAL, attachedTo: NODE }), [stuck]);
  expect(verdict).toBe('blocked');
  expect(JSON.stringify(release)).toContain(`--zone ${ZONE} --disk ${NAME} --disk-scope regional ${NODE}`);
});

describe('the cluster’s id', () => {
  const claimed = (clusterId: string) => gceVolumeDisk('shop/other', { clusterId });
  const claims = [claim('other', uuidFor('shop/other'))];

  test.each<[string, string, ComputeResource[]]>([
    ['no disk', 'unknown', []],
    ['the boot disk of a stranger’s node', 'unknown', [gceBootDisk('gke-other-node')]],
    ['a data disk on a Node', 'unknown', [gceVolumeDisk('lent/data', { attachedTo: NODE })]],
    ['the disk of one of its claims', 'review', [claimed(GKE_CLUSTER_ID)]],
    [
      'a boot disk, before a claim from a copy of etcd',
      'foreign',
      [gceBootDisk(NODE, OTHER_ID), claimed(GKE_CLUSTER_ID)],
    ],
  ])('learnt from %s leaves a labelled disk %s', async (_, verdict, others) => {
    expect((await ruling(disk(), claims, others)).verdict).toBe(verdict);
  });

  test('that cannot be learnt is told', async () => {
    const { gcp, scan } = await withDisk();
    gcp.remove(gceBootDisk());
    expect((await scan()).notices.map(sentenceOf).join()).toContain(`may be this cluster's: ${NAME}`);
  });

  test('is not learnt without a live Node, which leaves even an unlabelled disk unknown', async () => {
    const { cluster, scan, judged } = await withDisk(disk({ clusterId: null }));
    for (const { kind, metadata } of cluster.list()) if (kind === 'Node') cluster.remove('nodes', metadata.name);
    expect([
      (await judged({ project: GKE.project }))?.verdict,
      (await scan({ project: GKE.project })).complete,
    ]).toEqual(['unknown', false]);
  });
});

test.each([
  [{}, 'pd-balanced', 10],
  [{ ...REGIONAL, type: 'pd-ssd' }, 'pd-ssd Regional', 34],
  [{ type: 'hyperdisk-ml' }, 'hyperdisk-ml', null],
])('a disk with %j costs as %s', async (options, sku, monthlyUsd) => {
  const { judged, subject } = await withDisk(disk(options));
  const portalUrl = expect.stringContaining(`disksDetail/${pathOf(subject).split('/').slice(2).join('/')}?project=`);
  expect(await judged()).toMatchObject({ cost: { sku, monthlyUsd }, portalUrl, namespace: 'shop' });
});

test.each([{}, REGIONAL])('a disk with %j is never swept, and goes when its name is typed', async (options) => {
  const { gcp, run, subject } = await withDisk(disk(options));
  await run(['sweep', '--yes', '--all-kinds']);
  await run(['delete', NAME, '--yes']);
  expect(gcp.traffic.writes()).toEqual([]);
  const { code } = await run(['delete', NAME, '--yes', '--confirm', NAME]);
  expect([code, gcp.has(subject), gcp.list().length]).toEqual([0, false, 1]);
});

type World = Awaited<ReturnType<typeof withDisk>>;

test.each<[string, (world: World) => unknown]>([
  ['a volume', ({ cluster }) => cluster.put(pv(handle(`zones/${ZONE}`)))],
  ['a claim', ({ cluster }) => cluster.put(claim('data-0', uuidFor('restored')))],
  ['a pod', ({ cluster }) => cluster.put(inlinePod(NAME))],
  ['a past attachment', ({ gcp }) => gcp.put(disk({ detachedAgoMs: days(2) }))],
  ['a refusal to list pods', ({ cluster }) => cluster.traffic.fail({ path: '/pods' }, 403)],
])('%s that turns up after the plan keeps it', async (_, change) => {
  const world = await withDisk();
  const { api } = await world.open();
  const proposal = await api.plan({ type: 'delete', scanned: await api.scan(), ids: [pathOf(world.subject)] });
  change(world);
  const { results } = await api.apply(proposal, { approval: { confirmedNames: [NAME] } });
  expect([results[0].outcome, world.gcp.traffic.writes()]).toEqual(['skipped', []]);
});

test('pods are listed only once a disk is in question', async () => {
  const { cluster, gcp, scan } = await withDisk(disk({ attachedTo: NODE }));
  await scan();
  expect(cluster.traffic.requests({ path: '/pods' })).toEqual([]);
  gcp.put(disk());
  await scan();
  expect(cluster.traffic.requests({ path: '/pods' })).toHaveLength(1);
});

describe('a retired cluster’s node tag', () => {
  // A label and a tag that one real cluster had.
  const clusterId = 'ilcousyn4jd5zogknbsdzq3bgvozybox6tluz34w624j3zi6h4wa';
  const nodeTag = 'gke-cluster1-42c4ea4b-node';
  const retired = { retiredCluster: nodeTag, project: GKE.project };
  const vm = { ...computeResource('instances', 'node-1', { scope: `zones/${ZONE}` }), tags: { items: [nodeTag] } };

  test.each<[string, string, GceVolumeOptions, (world: World) => unknown]>([
    ['its disk', 'review', { clusterId }, () => undefined],
    ['a neighbour’s', 'foreign', {}, () => undefined],
    ['an unlabelled one', 'foreign', { clusterId: null }, () => undefined],
    ['its disk while a VM has the tag', 'in-use', { clusterId }, ({ gcp }) => gcp.put(vm)],
    ['its disk while a node of it runs', 'in-use', { clusterId }, ({ gcp }) => gcp.put(gceBootDisk('n', clusterId))],
    [
      'its disk while GKE’s own firewall rule stands',
      'in-use',
      { clusterId },
      ({ gcp }) => gcp.put(computeResource('firewalls', 'gke-cluster1-42c4ea4b-all')),
    ],
    [
      'its disk while rules cannot be listed',
      'unknown',
      { clusterId },
      ({ gcp }) => gcp.forbid('compute.firewalls.list'),
    ],
  ])('makes %s %s', async (_, verdict, options, arrange) => {
    const world = await withDisk(disk(options));
    arrange(world);
    expect((await world.judged(retired))?.verdict).toBe(verdict);
  });

  test.each([vm, computeResource('firewalls', 'gke-cluster1-42c4ea4b-vms')])(
    'with a mistyped name still finds $name alive',
    async (sign) => {
      const { gcp, judged } = await withDisk(disk({ clusterId }));
      gcp.put(sign);
      expect((await judged({ ...retired, retiredCluster: 'gke-clutser1-42c4ea4b-node' }))?.verdict).toBe('in-use');
    },
  );

  test('lets its disk go by name, and is not taken for a typo', async () => {
    const { gcp, scan, subject, deleteByName } = await withDisk(disk({ clusterId }));
    expect((await scan(retired)).notices).toEqual([]);
    await deleteByName(NAME, retired);
    expect(gcp.has(subject)).toBe(false);
  });

  test('is found from its kube-system UID through a firewall rule of its own', async () => {
    const gone = gkeIdentity(uuidFor('gone'), 'gone');
    const { gcp, judged } = await withDisk(disk({ clusterId: gkeClusterId('gone') }));
    const byUid = { retiredCluster: gone.uid, project: GKE.project };
    expect((await judged(byUid))?.verdict).toBe('foreign');
    const name = `k8s2-${base36Hash(gone.uid)}-l4-shared-hc-fw`;
    gcp.put({ ...computeResource('firewalls', name), targetTags: [gone.nodeTag] });
    expect((await judged(byUid))?.verdict).toBe('review');
  });
});

test('a teardown that has lost the proof of a disk leaves it, and tells how to reach it', async () => {
  const gone = gkeIdentity(uuidFor('gone'), 'gone');
  const labels = { 'goog-k8s-cluster-name': 'gone' };
  const { gcp, run, subject } = await withDisk(disk({ clusterId: gkeClusterId('gone'), labels }));
  const { all } = l4Chain(gone, { namespace: 'shop', name: 'ledger' });
  gcp.put(...all);
  const teardown = (cluster: string, ...more: string[]) =>
    run(['teardown', '--retired-cluster', cluster, '--project', GKE.project, '--yes', '--confirm', cluster, ...more]);

  expect([(await teardown(gone.uid)).code, gcp.has(subject)]).toEqual([1, true]);
  for (const each of all) gcp.remove(each);
  const { stdout, stderr } = await teardown(gone.uid, '--confirm', NAME);
  expect([stdout + stderr, gcp.has(subject)]).toEqual([expect.stringContaining(gone.nodeTag), true]);
  expect([(await teardown(gone.nodeTag, '--confirm', NAME)).code, gcp.has(subject)]).toEqual([0, false]);
});

test('gcloud’s export is judged with kubectl’s, and not without the pods', async () => {
  const { cluster, gcp, json, path } = await withDisk();
  cluster.put(pv('other'), claim('other', uuidFor('other')));
  const verdict = async () => {
    writeFileSync(path('disks.json'), JSON.stringify(gcp.list()));
    writeFileSync(path('cluster.json'), JSON.stringify({ apiVersion: 'v1', kind: 'List', items: cluster.list() }));
    const { document } = await json(['scan', '--kind', 'gce-disk', '--from', path('disks.json'), path('cluster.json')]);
    return document.resources.find(({ name }: { name: string }) => name === NAME).verdict;
  };
  expect(await verdict()).toBe('unknown');
  cluster.put(inlinePod('other'));
  expect(await verdict()).toBe('review');
});

test('with only a retired cluster’s UID, disks are named and none can be deleted', async () => {
  const { gcp, run } = await withDisk(disk({ clusterId: null }));
  const retired = ['--retired-cluster', uuidFor('retired'), '--project', GKE.project];
  const { stdout, stderr } = await run(['scan', ...retired]);
  expect(stdout + stderr).toMatch(new RegExp(`retired\\s+cluster's:\\s+${NAME}.*gcloud compute disks list`, 's'));
  await run(['delete', NAME, '--yes', '--confirm', NAME, ...retired]);
  expect(gcp.traffic.writes()).toEqual([]);
});

test.each<[string, (world: World) => unknown]>([
  ['disks', ({ gcp }) => gcp.forbid('compute.disks.list')],
  ['claims', ({ cluster }) => cluster.traffic.fail({ path: '/persistentvolumeclaims' }, 403)],
])('under a role that may not list %s, disks are not examined and a scan ends as it did', async (_, forbid) => {
  const world = await withDisk();
  forbid(world);
  const { code, document } = await world.json(['scan']);
  expect([code, document.coverage.examined.includes('gce-disk')]).toEqual([0, false]);
  expect((await world.run(['scan', '--kind', 'gce-disk'])).code).toBe(1);
  await world.run(['delete', NAME, '--yes', '--confirm', NAME]);
  expect(world.gcp.traffic.writes()).toEqual([]);
});

test('a saved scan gives the same verdicts', async () => {
  const { cluster, gcp, run, json, path } = await withDisk();
  const inline = gceVolumeDisk('shop/inline');
  gcp.put(inline, gceVolumeDisk('shop/theirs', { clusterId: OTHER_ID }));
  cluster.put(inlinePod(inline.name));
  await run(['snapshot', path('saved.json')]);
  const verdicts = async (...flags: string[]) =>
    (await json(['scan', '--kind', 'gce-disk', ...flags])).document.resources
      .map(({ name, verdict }: Record<string, string>) => `${verdict} ${name}`)
      .sort();
  const live = await verdicts();
  expect(live.map((line: string) => line.split(' ')[0])).toEqual(['foreign', 'in-use', 'in-use', 'review']);
  expect(await verdicts('--from', path('saved.json'))).toEqual(live);
});
