import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sourcesOf } from '../../src/engine/model/kind.ts';
import type { ScanReport } from '../../src/engine/scan/report.ts';
import { kubeTypeOf } from '../../src/inventory/exports.ts';
import { aws } from '../../src/providers/aws/cloud.ts';
import { exportElb } from '../../src/sandbox/aws/elb/replies.ts';
import { addBalancer, EKS, frontNlb, ingress, plainSecurityGroup, ruleNaming } from '../../src/sandbox/index.ts';
import { commandLine } from '../cli/support.ts';
import { openSession, scratchFolder } from '../support/session.ts';
import { balancing, KINDS, NO_GRACE } from './balancers.ts';

const verdicts = ({ resources }: ScanReport) => Object.fromEntries(resources.map(({ id, verdict }) => [id, verdict]));

/** Some of every verdict, and the files that the documented export saves of it. */
async function exported() {
  const world = await balancing();
  const { cluster } = world;
  addBalancer(world, 'shop/live');
  addBalancer(world, 'blog/live', { group: 'team' });
  addBalancer(world, 'shop/db', { maker: 'cloud-classic' });
  const leaked = world.leak('shop/leaked', { maker: 'service' });
  const classic = world.leak('shop/classic', { maker: 'cloud-classic' });
  world.leak('shop/serving', { targets: [{ Id: '10.0.0.1', State: 'healthy' }] });
  world.leak('shop/guarded', { isProtected: true });
  world.leak('shop/kept', { tags: { 'flotsam-keep': '' } });
  world.aws.elb.put(...frontNlb(world.leak('shop/behind')));
  const lone = world.leakGroups('shop/lone');
  world.aws.put(plainSecurityGroup('nodes', { ingress: [ruleNaming(world.leakGroups('shop/named').groupId)] }));

  const folder = scratchFolder();
  const save = (name: string, value: object) => writeFileSync(join(folder, name), JSON.stringify(value, null, 4));
  for (const [name, value] of Object.entries(exportElb(world.aws.elb))) save(name, value);
  for (const type of ['instance', 'eni', 'volume', 'securityGroup'] as const)
    save(`${type}.json`, world.aws.dump(type));
  for (const source of sourcesOf(aws.kinds)) {
    const { plural = '', isCustom } = kubeTypeOf(source) ?? {};
    const name = `all-${source.name}.json`;
    if (isCustom && !cluster.customTypes.some((type) => type.plural === plural)) {
      writeFileSync(join(folder, name), `error: the server doesn't have a resource type "${plural}"\n`);
    } else if (plural) save(name, { apiVersion: 'v1', items: cluster.list(plural), kind: 'List' });
  }
  const scan = async (from = folder, more = {}) =>
    (await (await openSession({}, { from: [from], kinds: KINDS, ...NO_GRACE, ...more })).scan()).report;
  return { world, folder, scan, leaked, classic, lone };
}

test('the export and a snapshot both give the verdicts of a live scan', async () => {
  const { world, scan } = await exported();
  const live = await world.report();
  expect(new Set(Object.values(verdicts(live)))).toEqual(
    new Set(['orphan', 'review', 'blocked', 'in-use', 'foreign', 'protected']),
  );

  const fromFiles = await scan();
  expect(verdicts(fromFiles)).toEqual(verdicts(live));
  expect(fromFiles.complete).toBe(true);
  expect(fromFiles.coverage.notExamined.filter(({ what }) => what.includes('in the files'))).toEqual([]);

  const cli = commandLine(world.env);
  await cli.run(['snapshot', cli.path('snapshot.json')]);
  const fromSnapshot = await scan(cli.path('snapshot.json'));
  expect(verdicts(fromSnapshot)).toEqual(verdicts(live));
  const steps = ({ resources }: ScanReport) => resources.flatMap(({ release = [] }) => release);
  expect(steps(fromSnapshot)).toEqual(steps(live));
});

test.each([
  ['lb-tags.json', 'leaked', 0],
  ['health.json', 'leaked', 0],
  ['attributes.json', 'leaked', 0],
  ['endpoint-services.json', 'leaked', 0],
  ['tgs.json', 'leaked', 0],
  ['all-gateways.json', 'leaked', 0],
  ['clb-tags.json', 'classic', 0],
  ['clb-health.json', 'classic', 0],
  ['tg-tags.json', 'lone', 0],
  ['health.json', 'lone', 0],
  ['lbs.json', 'lone', 1],
  ['clbs.json', 'lone', 1],
  ['eni.json', 'lone', 1],
  ['all-eniconfigs.json', 'lone', 1],
] as const)('without %s, what needs it is unknown (%s)', async (file, stack, index) => {
  const { folder, scan, ...stacks } = await exported();
  rmSync(join(folder, file));
  const report = await scan();
  expect([report.complete, verdicts(report)[stacks[stack].ids[index]!]]).toEqual([false, 'unknown']);
});

test('a list that is cut after its first page, or interfaces without their groups, prove no absence', async () => {
  const { world, folder, scan, lone } = await exported();
  const save = (name: string, value: object) => writeFileSync(join(folder, name), JSON.stringify(value));
  const files = exportElb(world.aws.elb);
  for (const name of ['lbs.json', 'clbs.json']) {
    save(name, { ...files[name], NextMarker: 'more' });
    expect(verdicts(await scan())[lone.groupId], name).toBe('unknown');
    save(name, files[name]!);
  }
  save('eni.json', { NetworkInterfaces: world.aws.list('eni').map((eni) => ({ ...eni, Groups: undefined })) });
  expect(verdicts(await scan())[lone.groupId]).toBe('unknown');
});

test("the cloud's files alone show what a retired cluster left", async () => {
  const { scan, leaked } = await exported();
  const report = await scan(undefined, { retiredCluster: EKS.clusterName });
  expect(leaked.ids.map((id) => verdicts(report)[id])).toEqual(['review', 'blocked', 'blocked']);
});

test('a snapshot keeps the target groups that an action names, and nothing else of it', async () => {
  const { world, scan, lone } = await exported();
  const annotations = {
    'alb.ingress.kubernetes.io/actions.blue': JSON.stringify({ type: 'forward', targetGroupARN: lone.targetGroup }),
    'alb.ingress.kubernetes.io/actions.key': JSON.stringify({ fixedResponseConfig: { messageBody: 'very-secret' } }),
  };
  world.cluster.put(ingress('actions', { annotations }));
  const cli = commandLine(world.env);
  await cli.run(['snapshot', cli.path('snapshot.json')]);
  expect(readFileSync(cli.path('snapshot.json'), 'utf8')).not.toContain('very-secret');
  expect(verdicts(await scan(cli.path('snapshot.json')))[lone.targetGroup]).toBe('in-use');
});

test("an earlier release's dump stays complete, although it holds a part of the new lists", async () => {
  const world = await balancing();
  addBalancer(world, 'shop/web');
  const folder = scratchFolder();
  const files = {
    ...Object.fromEntries((['instance', 'eni', 'volume'] as const).map((type) => [type, world.aws.dump(type)])),
    cluster: { apiVersion: 'v1', items: world.cluster.list(), kind: 'List' },
    'all-persistentvolumes': { apiVersion: 'v1', items: [], kind: 'List' },
    lbs: exportElb(world.aws.elb)['lbs.json'],
  };
  for (const [name, value] of Object.entries(files)) writeFileSync(join(folder, `${name}.json`), JSON.stringify(value));
  const { code, document } = await commandLine().json(['scan', '--from', folder]);
  expect([code, document.complete]).toEqual([0, true]);
  expect(document.coverage.notExamined.flatMap(({ kinds = [] }) => kinds)).toEqual(expect.arrayContaining(KINDS));
});

describe.each(['targetgroupbindings', 'ingressclassparams'])('%s, which two API groups serve', (plural) => {
  const empty = '{"apiVersion":"v1","items":[],"kind":"List"}\n';
  const absent = (name = plural) => `error: the server doesn't have a resource type "${name}"\n`;
  const forbidden = `${empty}Error from server (Forbidden): User "old" cannot list resource "${plural}" in API group "elbv2.k8s.aws"\n`;

  test.each([
    ['no file', '', '', 'failed'],
    ['a refusal', `all-elbv2-${plural}.json`, forbidden, 'failed'],
    ['an empty list of either', `all-${plural}.json`, empty, 'failed'],
    ['the absence of either', `all-${plural}.json`, absent(), 'failed'],
    ["the other's empty list", `all-${plural}.eks.amazonaws.com.json`, empty, 'failed'],
    ["the other's absence", 'errors.json', absent(`${plural}.eks.amazonaws.com`), 'failed'],
    ['its own empty list', `all-${plural}.elbv2.k8s.aws.json`, empty, 'ok'],
    ['its own absence', 'errors.json', absent(`${plural}.v1beta1.elbv2.k8s.aws`), 'absent'],
  ])("with %s beside Auto Mode's absence", async (_, name, text, status) => {
    const { world, folder, scan, lone } = await exported();
    const ofGroup = world.leakGroups('shop/member', { group: 'gone' });
    for (const [file, value] of Object.entries(exportElb(world.aws.elb)))
      writeFileSync(join(folder, file), JSON.stringify(value));
    rmSync(join(folder, `all-elbv2-${plural}.json`));
    if (name) writeFileSync(join(folder, name), text);
    const report = await scan();
    const statusOf = (prefix: string) => report.sources.find((each) => each.name === `${prefix}-${plural}`)?.status;
    expect([statusOf('elbv2'), statusOf('auto-mode')]).toEqual([status, expect.stringMatching(/absent|ok/)]);
    const needing = plural === 'targetgroupbindings' ? lone : ofGroup;
    expect(verdicts(report)[needing.targetGroup]).toBe(status === 'failed' ? 'unknown' : 'orphan');
  });
});

test.each([
  '{"apiVersion":"v1","items":[],"kind":"List"}',
  `error: the server doesn't have a resource type "gateways"`,
])("Istio's Gateways say nothing of the Gateway API's: %s", async (text) => {
  const { folder, scan, leaked } = await exported();
  rmSync(join(folder, 'all-gateways.json'));
  writeFileSync(join(folder, 'all-gateways.networking.istio.io.json'), text);
  expect(verdicts(await scan())[leaked.ids[0]!]).toBe('unknown');
});
