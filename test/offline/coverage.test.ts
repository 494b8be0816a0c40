import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { planSweep } from '../../src/engine/sweep/plan.ts';
import {
  days,
  EKS,
  eksMachine,
  graphRow,
  karpenterNic,
  karpenterVm,
  lease,
  machine,
  minutes,
  namespace,
  negGroup,
  service,
  type ArmResource,
} from '../../src/sandbox/index.ts';
import { openSession, spelled } from '../support/session.ts';
import {
  folderOf,
  json,
  kubeYaml,
  list,
  refusalOf,
  scanFiles,
  scanPaths,
  sourceOf,
  verdicts,
  type Files,
} from './support.ts';

const live = machine('general-aaaaa');
const leaked = karpenterNic('aks-general-leak1');
const LEAKED = 'azure-nic aks-general-leak1';
const cluster = json(list([live.node, live.claim, live.lease]));
const page = (resources: ArmResource[], more = {}) =>
  json({
    count: resources.length,
    data: resources.map(graphRow),
    skip_token: null,
    total_records: resources.length,
    ...more,
  });
/** As the Azure CLI prints it: the properties at the top, and no creation time. */
const flat = ({ properties, ...rest }: ArmResource) => ({ ...rest, ...properties, createdTime: undefined });
const forbidden = (type: string) =>
  `\nError from server (Forbidden): User "a" cannot list resource "${type}" at the cluster scope\n`;
const whole = { 'cluster.json': cluster, 'nics.json': json([live.nic, leaked]), 'vms.json': json([live.vm]) };

describe('what files prove', () => {
  it('finds an orphan when they hold everything that its rule reads', async () => {
    expect(verdicts(await scanFiles(whole))).toMatchObject({
      [LEAKED]: 'orphan',
      'azure-nic aks-general-aaaaa': 'in-use',
    });
  });

  const others = json(list([live.node, live.lease]));
  it.each<[string, Files, string, RegExp]>([
    [
      'a kind is missing',
      { 'cluster.json': others },
      'nodeclaims',
      /No file has them.*kubectl get nodeclaims\.karpenter\.sh .*> all-nodeclaims\.json/,
    ],
    ['an empty list names no kind', { 'cluster.json': others, 'claims.json': json(list([])) }, 'nodeclaims', /No file/],
    [
      'kubectl was refused, and still printed a list',
      { 'cluster.json': others, 'all-nodeclaims.json': json(list([])) + forbidden('nodeclaims') },
      'nodeclaims',
      /command that failed: .*Forbidden.* > all-nodeclaims\.json 2>&1$/,
    ],
    [
      'kubectl failed between two pages',
      { 'cluster.json': `${cluster}\nError from server (Expired): The provided continue parameter is too old\n` },
      'nodeclaims',
      /command that failed/,
    ],
    ['there is one object', { 'cluster.json': others, 'claim.json': json(live.claim) }, 'nodeclaims', /single object/],
    [
      'a page has a continue token',
      { 'cluster.json': others, 'claims.json': json(list([live.claim], { continue: 'x' })) },
      'nodeclaims',
      /only one page/,
    ],
    [
      'an object has lost its kind',
      { 'cluster.json': json(list([live.node, live.lease, live.claim, { ...live.claim, kind: 'nodeclaim' }])) },
      'nodeclaims',
      /without a valid kind/,
    ],
    ['an empty array names no kind', { 'vms.json': '[]' }, 'azure-vms', /az vm list --subscription \S+ -g MC_/i],
    [
      'a page has a skip token',
      { 'vms.json': page([live.vm], { skip_token: 'x', total_records: 2 }) },
      'azure-vms',
      /1 of 2/,
    ],
    ['a last page stands alone', { 'vms.json': page([live.vm], { total_records: 1001 }) }, 'azure-vms', /1 of 1,001/],
    ['a page has a next link', { 'vms.json': json({ value: [live.vm], nextLink: 'x' }) }, 'azure-vms', /only one page/],
    [
      'a query left out the properties',
      { 'vms.json': json([{ id: live.vm.id, name: live.name }]) },
      'azure-vms',
      /unexpected shape/,
    ],
    [
      'a list is of another group',
      { 'vms.json': json([karpenterVm('aks-x', { resourceGroup: 'other' })]) },
      'azure-vms',
      /None of those/,
    ],
  ])('gives unknown when %s', async (_, files, source, gap) => {
    const report = await scanFiles({ ...whole, ...files });
    expect(verdicts(report)[LEAKED]).toBe('unknown');
    expect(`${sourceOf(report, source)?.error} ${sourceOf(report, source)?.fix}`).toMatch(gap);
    expect(report.complete).toBe(false);
  });

  const other = machine('general-bbbbb');
  it.each<[string, Files, string, string]>([
    ['the suggested name', { 'all-azure-disks.json': '[]' }, 'azure-disks', 'ok'],
    [
      'a typed list',
      { 'pv.json': json({ apiVersion: 'v1', kind: 'PersistentVolumeList', items: [] }) },
      'persistentvolumes',
      'ok',
    ],
    [
      'kubectl’s error',
      { 'cluster.json': others, x: 'error: the server doesn\'t have a resource type "nodeclaims"\n' },
      'nodeclaims',
      'absent',
    ],
    [
      'pages in a row',
      { 'cluster.json': json(list([live.claim], { continue: 'x' })) + json(list([other.claim])) },
      'nodeclaims',
      'ok',
    ],
    [
      'pages that add up',
      {
        'vms.json': page([live.vm], { skip_token: 'x', total_records: 2 }),
        '2.json': page([other.vm], { total_records: 2 }),
      },
      'azure-vms',
      'ok',
    ],
    ['one namespace', { 'services.json': json(list([service('web')])) }, 'services', 'partial'],
    [
      'an empty namespace',
      { 'services.json': json({ apiVersion: 'v1', kind: 'ServiceList', items: [] }) },
      'services',
      'failed',
    ],
    [
      'two namespaces',
      { 'services.json': json(list([service('a'), service('b', { namespace: 'shop' })])) },
      'services',
      'ok',
    ],
    ['one namespace under the suggested name', { 'all-services.json': json(list([service('web')])) }, 'services', 'ok'],
    ['no Service at all, as when kubectl is refused', { 'all-services.json': json(list([])) }, 'services', 'failed'],
    [
      'a Service without its status',
      { 'all-services.json': json(list([{ ...service('web'), status: undefined }])) },
      'services',
      'partial',
    ],
    ['a list beside the refusal of another', { 'cluster.json': cluster + forbidden('pods') }, 'nodeclaims', 'ok'],
    [
      'a list of which some requests failed',
      { 'all-azure-disks.json': '[]\nWARNING: Some requests did not succeed.\n' },
      'azure-disks',
      'failed',
    ],
    ['no file', {}, 'azure-resource-group', 'ok'],
  ])('reads %s', async (_, files, source, status) => {
    expect(sourceOf(await scanFiles({ ...whole, ...files }), source)?.status).toBe(status);
  });

  it('gives the type of an API server’s list to its items', async () => {
    const bare = { ...live.node, kind: undefined, apiVersion: undefined };
    const nodes = json({ apiVersion: 'v1', kind: 'NodeList', items: [bare] });
    expect(sourceOf(await scanFiles({ nodes }), 'nodes')).toMatchObject({ status: 'ok', count: 1 });
  });

  it('refuses the files of two clusters', async () => {
    const system = (uid: string) => json(namespace('kube-system', { overrides: { metadata: { uid } } }));
    expect(await refusalOf(scanFiles({ a: system('1'), b: system('2') }))).toContain('different clusters');
  });
});

describe('ages', () => {
  it('count to the last heartbeat, however old the dump is', async () => {
    const heartbeat = lease(live.name, { ageMs: days(40), renewedAgoMs: days(30), owner: live.node });
    const recent = lease('just-gone', { ageMs: days(40), renewedAgoMs: days(30) + minutes(5) });
    const report = await scanFiles({ dump: json(list([live.node, heartbeat, recent])) });
    expect(verdicts(report)['node-lease just-gone']).toBe('in-flight');
    expect(report.notices[0]).toContain('last kubelet heartbeat');
  });

  it('count to when the file was saved if nothing in it is alive, and say so', async () => {
    const path = join(folderOf({ dump: json(list([lease('gone')])) }), 'dump');
    const saved = new Date('2026-01-02T03:04:05Z');
    utimesSync(path, saved, saved);
    const report = await scanPaths([path]);
    expect(report.scannedAt).toBe(saved.toISOString());
    expect(report.notices[0]).toContain('do not say when they were captured');
  });

  it('of NICs come from az resource list', async () => {
    const files = {
      'cluster.json': cluster,
      'nics.json': json([live.nic, leaked].map(flat)),
      'vms.json': json([flat(live.vm)]),
    };
    const undated = await scanFiles(files);
    expect(verdicts(undated)[LEAKED]).toBe('in-flight');
    expect(undated.notices.map(spelled).join()).toContain('az resource list');
    expect(verdicts(await scanFiles(files, { grace: '0' }))[LEAKED]).toBe('orphan');
    const created = json([{ id: leaked.id, name: leaked.name, properties: null, createdTime: leaked.createdTime }]);
    expect(verdicts(await scanFiles({ ...files, created }))[LEAKED]).toBe('orphan');
  });
});

it('reads gcloud lists, of a retired cluster too', async () => {
  const uid = '0b3f1c5e-0000-4000-8000-00000000abcd';
  const { negs } = negGroup(uid, { namespace: 'shop', service: 'web' });
  const files = { 'negs.json': json(negs), 'all-backend-services.json': 'Listed 0 items.\n[]\n' };
  const verdictsWith = async (options = {}) => new Set(Object.values(verdicts(await scanFiles(files, options))));
  expect(await verdictsWith()).toEqual(new Set(['unknown']));
  expect(await verdictsWith({ retiredCluster: uid })).toEqual(new Set(['review']));
});

it.each([
  ['JSON', json],
  ['YAML', kubeYaml],
])('reads the %s of aws ec2 describe, whose empty lists name their kind', async (_, write) => {
  const [claimed, lost] = [eksMachine('general-aaaaa'), eksMachine('general-bbbbb')];
  const Reservations = [claimed, lost].map(({ instance }) => ({ OwnerId: EKS.account, Instances: [instance] }));
  const files = {
    cluster: json(list([claimed.node, claimed.claim, claimed.lease])),
    instances: write({ Reservations }),
    enis: write({ NetworkInterfaces: [claimed.eni, lost.eni] }),
    volumes: write({ Volumes: [] }),
  };
  const report = await scanFiles(files);
  const verdictOf = (of: typeof report, id: string) => of.resources.find((each) => each.id === id)?.verdict;
  expect([claimed, lost].map(({ id }) => verdictOf(report, id))).toEqual(['in-use', 'orphan']);
  expect(report.target.cloud?.account).toBe(EKS.account);
  expect(['aws-enis', 'aws-volumes'].map((name) => sourceOf(report, name)?.status)).toEqual(['ok', 'ok']);
  const paged = await scanFiles({ ...files, instances: write({ Reservations, NextToken: 'x' }) });
  expect(sourceOf(paged, 'aws-instances')?.status).toBe('partial');
});

it('deletes nothing', async () => {
  const session = await openSession({}, { from: [folderOf(whole)] });
  const { report } = await session.scan();
  const plan = planSweep(report, report.resources);
  expect(plan.items).toHaveLength(1);
  expect(await refusalOf(session.apply(plan, { approval: {} }))).toContain('Nothing can be deleted from files');
});
