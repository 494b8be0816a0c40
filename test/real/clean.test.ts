// Nothing is called clean that was not looked at. Each control shows that the same command sees a plain leak.
import { writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import type { Coverage } from '../../src/engine/scan/coverage.ts';
import {
  addEksMachine,
  addLeakedNic,
  addMachine,
  cniEni,
  EKS,
  GKE,
  karpenterVm,
  makeGke,
  namespace,
  negGroup,
  publicIp,
  seconds,
  servicePublicIpName,
  uuidFor,
} from '../../src/sandbox/index.ts';
import { namesWith, until } from '../cli/support.ts';
import { emptySandbox } from '../support/session.ts';
import { oneApiServer, type Scene } from './support/stage.ts';

const newScene = oneApiServer();
const CHECK = ['scan', '--check'];

/** Each adds a live cluster and a plain leak, and returns whether that leak is still there. */
const CLOUDS = {
  azure(scene: Scene) {
    addMachine(scene, 'general-aaaaa');
    const nic = addLeakedNic(scene, 'general-plain');
    return () => scene.azure.has(nic.id);
  },
  aws(scene: Scene) {
    addEksMachine(scene, 'general-aaaaa');
    const eni = cniEni('plain');
    scene.aws.put(eni);
    return () => scene.aws.has(eni);
  },
  gcp({ cluster, gcp }: Scene) {
    makeGke(cluster);
    const { negs } = negGroup(cluster.uid, { namespace: 'default', service: 'plain' });
    gcp.put(...negs);
    return () => negs.some((neg) => gcp.has(neg));
  },
};

const notExamined = ({ coverage }: { coverage: Coverage }) => coverage.notExamined.map(({ what }) => what).join(', ');

// EC2 shows a stranger their own, empty account. The other clouds name the account in each request, and refuse it.
test.each([
  ['aws', 'aws-eni'],
  ['azure', 'azure-nic'],
  ['gcp', 'gce-neg'],
] as const)("--check fails with another %s account's credentials", async (cloud, kind) => {
  const scene = await newScene();
  const exists = CLOUDS[cloud](scene);
  const stranger = await emptySandbox();
  stranger.azure.forbid('*');
  stranger.gcp.forbid('compute.networkEndpointGroups.list');
  const { env } = stranger[cloud];
  const { run, json } = await scene.open();

  const { code, stdout } = await run(CHECK, { env });
  expect([code, stdout]).toEqual([1, expect.not.stringContaining('No orphans')]);
  const { document } = await json(CHECK, { env });
  expect([document.complete, document.coverage.examined]).toEqual([false, expect.not.arrayContaining([kind])]);

  expect((await run(CHECK)).code).toBe(3);
  await run(['sweep', '--yes']);
  expect([exists(), (await run(CHECK)).code]).toEqual([false, 0]);
});

test.each([
  ['azure', '--resource-group', 'other'],
  ['gcp', '--project', 'other-project'],
] as const)("--check fails on %s when %s is not the cluster's", async (cloud, ...scope) => {
  const scene = await newScene();
  CLOUDS[cloud](scene);
  scene.azure.put(karpenterVm('theirs', { resourceGroup: 'other' }));
  scene.gcp.addProject('other-project');
  const { run } = await scene.open();

  const { code, stdout } = await run([...CHECK, ...scope]);
  expect([code, stdout]).toEqual([1, expect.not.stringContaining('No orphans')]);
  expect((await run(CHECK)).code).toBe(3);
});

describe('with zero Nodes', () => {
  async function scaledToZero() {
    const scene = await newScene();
    const nic = addLeakedNic(scene, 'general-plain');
    const scaleUp = () => {
      addMachine(scene, 'general-aaaaa');
      return scene.kubernetes.load(scene.cluster);
    };
    return { ...(await scene.open()), scaleUp, exists: () => scene.azure.has(nic.id) };
  }

  test('--check fails, and says that no cloud was looked at', async () => {
    const { run, scaleUp, exists } = await scaledToZero();
    const { code, stdout } = await run(CHECK);
    expect([code, stdout]).toEqual([1, expect.stringContaining('no cloud was looked at')]);
    expect(stdout).not.toContain('No orphans');

    await scaleUp();
    expect([(await run(CHECK)).code, (await run(['sweep', '--yes'])).code, exists()]).toEqual([3, 0, false]);
  });

  test('--every calls its rounds incomplete, and sweeps the cloud once a Node joins', async () => {
    const { start, scaleUp, exists } = await scaledToZero();
    const { output } = start(['sweep', '--yes', '--every', '1s', '-o', 'json']);
    const rounds = () =>
      output.stdout
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line));
    await until(() => rounds().length > 0);
    expect([rounds()[0].complete, exists()]).toEqual([false, true]);

    await scaleUp();
    const sweeping = () => rounds().find(({ results }) => namesWith(results, 'deleted').length > 0);
    await until(() => sweeping() !== undefined);
    expect([sweeping().complete, exists()]).toEqual([true, false]);
  });
});

test('--check does not pass in silence on a misspelt namespace', async () => {
  const scene = await newScene();
  addMachine(scene, 'general-aaaaa');
  scene.cluster.put(namespace('payments'));
  const address = publicIp(servicePublicIpName(uuidFor('web')), { services: ['payments/web'] });
  scene.azure.put(address);
  const { run } = await scene.open();
  const check = (name: string) => run([...CHECK, '-n', name]);

  expect(await check('paymnets')).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean payments?') });
  expect((await check('pay')).stdout).toMatch(/warning: .*"pay"/);

  expect((await check('payments')).code).toBe(3);
  await run(['sweep', '--yes', '-n', 'payments']);
  expect(scene.azure.has(address.id)).toBe(false);
  expect(await check('payments')).toMatchObject({ code: 0, stdout: expect.not.stringContaining('warning') });
});

const RETIRED = {
  aws({ aws }: Scene) {
    const eni = cniEni('left', { cluster: 'payments' });
    aws.put(eni);
    return { id: 'payments', scope: ['--region', EKS.region], name: eni.NetworkInterfaceId };
  },
  gcp({ gcp }: Scene) {
    const id = uuidFor('payments');
    const { name, negs } = negGroup(id, { namespace: 'default', service: 'left', zones: GKE.zones.slice(0, 1) });
    gcp.put(...negs);
    return { id, scope: ['--project', GKE.project], name };
  },
};

test.each(['aws', 'gcp'] as const)(
  'a retired cluster on %s is clean only once its leftovers are gone',
  async (cloud) => {
    const scene = await newScene();
    const liveClustersLeakExists = CLOUDS[cloud](scene);
    const { id, scope, name } = RETIRED[cloud](scene);
    const { run } = await scene.open();
    const retired = (typed = id) => ['--retired-cluster', typed, ...scope];

    const { code, stdout } = await run([...CHECK, ...retired()]);
    expect([code, stdout]).toEqual([3, expect.stringContaining(name)]);
    expect(stdout).not.toContain('No orphans');
    expect(await run([...CHECK, ...retired(`${id.slice(0, -1)}f`)])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`Did you mean ${id}?`),
    });

    expect((await run(['delete', name, '--confirm', name, '--yes', ...retired()])).code).toBe(0);
    expect([(await run([...CHECK, ...retired()])).code, liveClustersLeakExists()]).toEqual([0, true]);
  },
);

test.each(['--logs', '--audit-log'])('an empty file for %s does not give "No findings"', async (option) => {
  const scene = await newScene();
  addMachine(scene, 'general-aaaaa');
  const { run, path } = await scene.open();
  writeFileSync(path('empty.log'), '');

  const { code, stdout } = await run(['diagnose', option, 'empty.log']);
  expect([code, stdout]).toEqual([1, expect.stringContaining('empty.log')]);
  expect(stdout).not.toContain('No findings');
  expect(await run(['diagnose'])).toMatchObject({ code: 0, stdout: expect.stringContaining('No findings') });
});

test.each([
  ['aws', 'aws-eni', /Elastic IPs.*snapshots/],
  ['gcp', 'gce-neg', /Gateways.*instances/],
  ['azure', 'azure-nic', /application gateways.*scale sets/],
] as const)(
  'a clean report on %s examined %s, and says in each format that it left out %s',
  async (cloud, kind, left) => {
    const scene = await newScene();
    const exists = CLOUDS[cloud](scene);
    const { run, json } = await scene.open();

    for (const words of [['sweep', '--yes'], CHECK]) {
      const { code, document } = await json(words);
      expect([code, exists(), notExamined(document)]).toEqual([0, false, expect.stringMatching(left)]);
      expect(document.coverage.examined).toContain(kind);
    }
    for (const format of ['table', 'markdown', 'csv']) {
      const { stdout, stderr } = await run([...CHECK, '-o', format]);
      expect((format === 'csv' ? stderr : stdout).split('Not examined:')[1], format).toMatch(left);
    }
  },
);

test('--fail-on chooses what fails, and --verdict and --summary choose only the rows', async () => {
  const scene = await newScene();
  const exists = CLOUDS.azure(scene);
  addLeakedNic(scene, 'general-young', { ageMs: seconds(1) });
  const { run, json } = await scene.open();
  const scan = async (line: string) => {
    const { code, document } = await json(['scan', '--grace', '1h', ...line.split(' ')]);
    return [code, document.resources.map(({ name }: { name: string }) => name), document.summary.verdicts.orphan];
  };

  expect(await scan('--verdict orphan')).toEqual([0, ['aks-general-plain'], 1]);
  expect(await scan('--verdict in-flight --check')).toEqual([3, ['aks-general-young'], 1]);
  expect(await scan('--summary --fail-on orphan')).toEqual([3, [], 1]);
  expect(await scan('--summary --fail-on review,blocked')).toEqual([0, [], 1]);
  expect((await run(['scan', '--fail-on', 'orphans'])).code).toBe(2);

  await run(['sweep', '--yes', '--grace', '1h']);
  expect([exists(), await scan('--summary --check')]).toEqual([false, [0, [], 0]]);
  expect(await scan('--summary --fail-on review,in-flight')).toEqual([3, [], 0]);
  expect((await run(['scan', '--grace', '1h'])).stdout).not.toContain('No orphans');
});
