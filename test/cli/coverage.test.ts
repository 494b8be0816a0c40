import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { Coverage } from '../../src/engine/scan/coverage.ts';
import {
  addEksMachine,
  addLeakedNic,
  addMachine,
  AKS,
  cniEni,
  csiDisk,
  EKS,
  GKE,
  karpenterVm,
  makeGke,
  namespace,
  negGroup,
  persistentVolume,
  node,
  type KubeObject,
} from '../../src/sandbox/index.ts';
import { emptySandbox } from '../support/session.ts';
import { commandLine, leakyCluster } from './support.ts';

const PART_KINDS = [
  'azure-lb-frontend',
  'azure-lb-rule',
  'azure-lb-probe',
  'azure-nsg-entry',
  'azure-private-link-service',
];
const AZURE_KINDS = ['azure-nic', 'azure-vm', 'azure-public-ip', 'azure-disk', ...PART_KINDS, 'node-lease'];
const LAUNCHED = { level: 'INFO', logger: 'controller', message: 'launched nodeclaim', NodeClaim: { name: 'a' } };

const entries = ({ coverage }: { coverage: Coverage }, type: string) =>
  coverage.notExamined.filter((entry) => entry.type === type);

async function clusterOf(...objects: KubeObject[]) {
  const sandbox = await emptySandbox();
  sandbox.cluster.put(...objects);
  return { sandbox, ...commandLine(sandbox.env) };
}

async function eks() {
  const world = await clusterOf();
  addEksMachine(world.sandbox, 'general-alive');
  return world;
}

describe('every report says what it examined', () => {
  test('in each format', async () => {
    const { run, json } = await leakyCluster(0);
    const { document, stderr } = await json(['scan']);
    expect([document.coverage.examined, stderr]).toEqual([AZURE_KINDS, '']);
    expect(entries(document, 'unsupported').map(({ what }) => what)).toContain('DNS records');

    const said = /Examined: azure-nic.*\n.*Not examined: application gateways/;
    expect((await run(['scan'])).stdout).toMatch(said);
    expect((await run(['scan', '-o', 'markdown'])).stdout).toMatch(said);
    const csv = await run(['scan', '-o', 'csv']);
    expect(csv.stderr).toMatch(said);
    expect(csv.stdout).not.toContain('xamined');
  });

  test('for each command, and when it got nowhere', async () => {
    const { json, leaked, path, cluster } = await leakyCluster(1);
    for (const words of [['explain', leaked[0]], ['diagnose'], ['doctor'], ['snapshot', path('s.json')]]) {
      const more = words[0] === 'diagnose' ? ['stuck-deletions'] : [];
      expect((await json(words)).document.coverage.examined, words[0]).toEqual([...AZURE_KINDS, ...more]);
    }
    cluster.expireToken();
    const { document } = await json(['scan']);
    expect(document.coverage).toMatchObject({ examined: [], notExamined: [{ what: 'everything' }] });
  });

  test('an unreadable list takes out only the kinds that need it', async () => {
    const { json, cluster } = await leakyCluster(0);
    cluster.forbid('services');
    const { document } = await json(['scan']);
    const kinds = ['azure-public-ip', ...PART_KINDS];
    expect(document.coverage.examined).toEqual(AZURE_KINDS.filter((kind) => !kinds.includes(kind)));
    expect(entries(document, 'unreadable')).toMatchObject([{ kinds, fix: expect.any(String) }]);
  });

  test('kinds that were not asked for are named, and those that a snapshot lacks fail only if asked for', async () => {
    const { json, run, path } = await leakyCluster(0);
    const { document } = await json(['snapshot', path('s.json'), '--kind', 'azure-nic']);
    expect(entries(document, 'left-out')).toMatchObject([{ kinds: AZURE_KINDS.slice(1) }]);

    const whole = await json(['scan', '--from', path('s.json')]);
    expect([whole.code, whole.document.coverage.examined]).toEqual([0, ['azure-nic']]);
    expect(entries(whole.document, 'left-out')).toMatchObject([{ fix: 'Make a new snapshot.' }]);
    const asked = await run(['scan', '--from', path('s.json'), '--kind', 'azure-nic,azure-vm']);
    expect([asked.code, asked.stdout]).toEqual([1, expect.stringContaining('Could not judge VMs')]);
  });

  test('Nodes in another group, cloud or provider are named, and the exit code stays', async () => {
    const { json, sandbox, cluster } = await leakyCluster(0);
    addMachine(sandbox, 'general-other', { resourceGroup: 'second' });
    cluster.put(node('a', { providerID: 'aws:///eu-west-1a/i-0abc' }), node('b', { providerID: 'vsphere://42' }));
    const { code, document } = await json(['scan', '--resource-group', AKS.nodeGroup]);
    expect(code).toBe(0);
    expect(entries(document, 'left-out')).toMatchObject([
      { what: 'Azure outside this resource group, home to 1 Node' },
      { what: 'AWS, home to 1 Node', fix: 'Scan each by itself. Use --region.' },
    ]);
    expect(entries(document, 'unsupported')[0].what).toBe('vsphere://, home to 1 Node');
  });

  test("disks in another group and the machine API's VMs are named", async () => {
    const { json, sandbox, cluster } = await leakyCluster(0);
    sandbox.azure.put(karpenterVm('aks-aksmanagedap-12345-vm'));
    for (const resourceGroup of ['storage', AKS.nodeGroup]) {
      const volumeHandle = csiDisk('data', { resourceGroup }).id;
      cluster.put(persistentVolume(resourceGroup.slice(-6), { volumeHandle }));
    }
    const { document } = await json(['scan']);
    expect(entries(document, 'left-out')).toMatchObject([{ what: 'disks in resource group storage' }]);
    expect(entries(document, 'unsupported')[0].what).toBe("1 VM of AKS's machine API");
  });

  test('each list that the files lack gets its own export command', async () => {
    const { run, path, sandbox } = await eks();
    writeFileSync(path('nodes.json'), JSON.stringify({ kind: 'List', items: sandbox.cluster.list('nodes') }));
    const { code, stdout } = await run(['scan', '--from', path('nodes.json')]);
    const exported = [...stdout.matchAll(/aws ec2 describe-(\S+) --include-managed-resources/g)].map(
      ([, list]) => list,
    );
    expect([code, exported.sort()]).toEqual([1, ['instances', 'network-interfaces', 'volumes']]);
  });

  test('objects in files that no rule reads are named', async () => {
    const { json, path, sandbox } = await eks();
    writeFileSync(path('enis.json'), JSON.stringify({ NetworkInterfaces: [cniEni('leak')] }));
    writeFileSync(path('nodes.json'), JSON.stringify({ kind: 'List', items: sandbox.cluster.list('nodes') }));
    writeFileSync(path('databases.json'), JSON.stringify({ DBInstances: [{ DBInstanceArn: 'arn:aws:x' }] }));
    writeFileSync(path('issued.json'), JSON.stringify([{ CertificateArn: 'arn:aws:y' }]));
    const files = ['databases', 'enis', 'issued', 'nodes'].flatMap((name) => ['--from', path(`${name}.json`)]);
    const { document } = await json(['scan', ...files]);
    expect(entries(document, 'unsupported').at(-1)?.what).toBe('DBInstances, Certificate in the files');
  });
});

describe('a cluster that names no cloud', () => {
  const uninitialized = { key: 'node.cloudprovider.kubernetes.io/uninitialized', effect: 'NoSchedule' };

  test.each([
    ['no Node', []],
    ['only a dead Node', [node('a', { ready: false })]],
    ['a Node that waits for its providerID', [node('a', { overrides: { spec: { taints: [uninitialized] } } })]],
  ])('with %s is incomplete, also in a snapshot, unless only its own kinds are asked for', async (_, nodes) => {
    const { run, json, path } = await clusterOf(...nodes);
    const { code, stdout } = await run(['scan', '--check']);
    expect([code, stdout]).toEqual([1, expect.stringContaining('no cloud was looked at')]);
    expect(stdout).not.toContain('No orphans');
    expect((await run(['scan', '--check', '--kind', 'node-lease'])).code).toBe(0);
    expect((await json(['scan', '--kind', 'azure-nic'])).code).toBe(1);
    expect((await json(['doctor'])).document.healthy).toBe(false);
    expect((await run(['snapshot', path('s.json')])).code).toBe(1);
    expect((await run(['scan', '--from', path('s.json')])).code).toBe(1);
  });

  test.each([
    ['kind://docker/kind/a', 'run on kind://'],
    [undefined, 'have no providerID'],
  ])('with live Nodes on %s is complete, and says that no cloud was examined', async (providerID, why) => {
    const { run } = await clusterOf(node('a', { providerID }));
    const { code, stdout } = await run(['scan', '--check']);
    expect([code, stdout]).toEqual([0, expect.stringContaining(`Not examined: cloud resources. The Nodes ${why}`)]);
  });
});

describe('a cloud that cannot be bound', () => {
  test("another account's credentials fail the scan and the doctor, with the fix", async () => {
    const { run, json } = await clusterOf(node('a', { providerID: `aws:///${EKS.region}a/i-0123456789abcdef0` }));
    const { code, document, stderr } = await json(['scan', '--check']);
    expect([code, document.complete, document.coverage.examined]).toEqual([1, false, ['node-lease']]);
    expect(stderr).toMatch(/error: Could not judge .*\n.*AWS_PROFILE/);
    expect((await run(['scan', '-o', 'markdown'])).stdout).toContain('**Warning:** Could not judge');
    const doctor = await run(['doctor']);
    expect(doctor.stdout).not.toContain('Leave out the scope options');
    expect([doctor.code, doctor.stdout]).toEqual([1, expect.stringMatching(/denied +Cluster and cloud belong/)]);
  });

  test('the doctor does not take a dead Node for proof, as the scan does not', async () => {
    const { json, sandbox } = await clusterOf();
    const { node: only } = addMachine(sandbox, 'general-alive');
    const together = async () =>
      (await json(['doctor'])).document.checks.find(({ check }: { check: string }) => check.includes('together'));
    expect(await together()).toMatchObject({ status: 'ok' });
    sandbox.cluster.stopRenewing(only.metadata.name);
    sandbox.cluster.patch('nodes', only.metadata.name, { status: node('a', { ready: false }).status });
    expect(await together()).toMatchObject({ status: 'denied' });
  });
});

describe('a name that nothing bears', () => {
  test('a typo for a namespace fails the check; one that exists, or left something, is known', async () => {
    const { run, sandbox } = await clusterOf(namespace('shops'));
    makeGke(sandbox.cluster);
    const { negs, record } = negGroup(sandbox.cluster.uid, { namespace: 'shop', service: 'web' });
    const gone = negGroup(sandbox.cluster.uid, { namespace: 'pr-41', service: 'web' });
    sandbox.gcp.put(...negs, ...gone.negs);
    sandbox.cluster.put(record);
    const check = (name: string) => run(['scan', '--check', '-n', name]);

    for (const slip of ['shpo', 'Shop', 'sho', 'shoop']) {
      expect(await check(slip)).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean shop?') });
    }
    expect(await run(['scan', '-n', 'shpo'])).toMatchObject({ code: 0, stdout: expect.stringContaining('warning:') });
    expect(await check('shops')).toMatchObject({ code: 0, stdout: expect.not.stringContaining('warning:') });
    expect(await check('pr-41')).toMatchObject({ code: 3, stdout: expect.not.stringContaining('warning:') });
    expect(await check('pr-42')).toMatchObject({ code: 0, stdout: expect.stringContaining('the cluster has none') });
  });

  test('a typo for a subnet fails the check, and its neighbour is only warned of', async () => {
    const { run } = await leakyCluster(1);
    expect((await run(['scan', '--fail-on', 'orphan', '--subnet', 'node-a'])).code).toBe(2);
    const { code, stdout } = await run(['scan', '--check', '--subnet', 'nodes-b']);
    expect([code, stdout]).toEqual([0, expect.stringContaining('The subnets seen: aks-subnet, nodes-a')]);
  });

  test("a slip in the last digit of a retired cluster's UID is not taken for the next of a series", async () => {
    const { run, sandbox } = await clusterOf();
    const uid = 'df384ae9-7c77-4d30-a162-6aab01f2eb21';
    sandbox.gcp.put(...negGroup(uid, { namespace: 'shop', service: 'web' }).negs);
    const words = ['scan', '--check', '--project', GKE.project, '--retired-cluster', uid.replace(/1$/, '2')];
    expect(await run(words)).toMatchObject({ code: 2, stderr: expect.stringContaining(`Did you mean ${uid}?`) });
  });

  test('a retired cluster fails the check while anything of its own is left', async () => {
    const { run, sandbox } = await eks();
    const left = cniEni('left', { cluster: 'payments' });
    const others = cniEni('others', { cluster: 'search' });
    sandbox.aws.put(left, others);
    sandbox.aws.tag(others, { 'flotsam-keep': '' });
    const check = (id: string) => run(['scan', '--check', '--retired-cluster', id, '--region', EKS.region]);

    const { code, stdout } = await check('payments');
    expect([code, stdout]).toEqual([3, expect.stringContaining('The retired cluster left 1 ')]);
    expect(stdout).not.toContain('No orphans');
    expect(stdout).not.toContain(others.NetworkInterfaceId);
    expect(await check('paymnets')).toMatchObject({ code: 2, stderr: expect.stringContaining('mean payments?') });
    sandbox.aws.tag(left, { 'flotsam-keep': '' });
    expect((await check('payments')).code).toBe(3);
    const marked = await run([
      'scan',
      '--summary',
      '-o',
      'markdown',
      '--retired-cluster',
      'payments',
      '--region',
      EKS.region,
    ]);
    expect(marked.stdout).toContain('The retired cluster left 1 ENI.');
    sandbox.aws.remove(left);
    expect(await check('payments')).toMatchObject({ code: 0, stdout: expect.stringContaining('it left nothing here') });
  });
});

describe('logs', () => {
  test.each([
    ['nothing', ''],
    ['blank lines', '\n\n'],
    ['an empty array', '[]\n'],
    ['prose', 'error: You must be logged in\n'],
    ["another program's entries", '{"level":"info","msg":"listening"}\n'],
  ])('one that holds %s is no clean result', async (_, text) => {
    const { run, path } = commandLine();
    writeFileSync(path('k.log'), text);
    for (const flag of ['--logs', '--audit-log']) {
      const { code, stdout } = await run(['diagnose', flag, path('k.log')]);
      expect([code, stdout]).toEqual([1, expect.stringContaining('Nothing could be diagnosed')]);
    }
  });

  test("a standby replica's quiet log is named, and does not fail the leader's", async () => {
    const { json, path } = commandLine();
    writeFileSync(path('leader.log'), JSON.stringify(LAUNCHED));
    writeFileSync(path('standby.log'), readFileSync(path('leader.log'), 'utf8').replace('launched', 'watching'));
    const { code, document } = await json(['diagnose', '--logs', path('leader.log'), '--logs', path('standby.log')]);
    expect([code, document.coverage.examined]).toEqual([0, ['karpenter-log']]);
    expect(entries(document, 'left-out').map(({ what }) => what)).toContain(path('standby.log'));
  });
});

describe('--fail-on, --verdict and --summary', () => {
  test('what waits is said in place of "No orphans", and fails only a scan that asks for it', async () => {
    const { run, sandbox } = await leakyCluster(0);
    addLeakedNic(sandbox, 'general-young', { ageMs: 1000 });
    const { code, stdout } = await run(['scan', '--check']);
    expect([code, stdout]).toEqual([0, expect.stringContaining('Nothing is a proven orphan, but 1 is in flight.')]);
    expect((await run(['scan', '--fail-on', 'orphan, review'])).code).toBe(0);
    expect((await run(['scan', '--fail-on', 'review,in-flight', '--verdict', 'orphan'])).code).toBe(3);
    expect(await run(['scan', '--fail-on', 'orphans'])).toMatchObject({ code: 2, stdout: '' });
    expect((await run(['scan', '--verdict', 'used'])).code).toBe(2);
  });

  test('rows are chosen in every format, and totals still count all', async () => {
    const { run, json, leaked } = await leakyCluster(2);
    const { document } = await json(['scan', '--verdict', 'in-use']);
    expect(document.resources.map(({ verdict }: { verdict: string }) => verdict)).toEqual(Array(3).fill('in-use'));
    expect((await json(['scan', '--summary'])).document).toMatchObject({ resources: [], summary: document.summary });
    expect(document.summary.verdicts.orphan).toBe(2);

    for (const format of ['table', 'csv', 'markdown']) {
      const row = new RegExp(`^(\\| )?orphan.*${leaked[0]}`, 'm');
      expect((await run(['scan', '--verdict', 'orphan', '-o', format])).stdout).toMatch(row);
      expect((await run(['scan', '--verdict', 'in-use', '-o', format])).stdout).not.toMatch(row);
      expect(await run(['scan', '--summary', '--check', '-o', format])).toMatchObject({
        code: 3,
        stdout: expect.not.stringMatching(row),
      });
    }
    expect((await run(['scan', '--summary', '-o', 'csv'])).stdout).toMatch(/^kind,orphan,.*\nazure-nic,2,/);
  });
});
