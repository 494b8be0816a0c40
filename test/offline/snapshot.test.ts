import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { sentenceOf } from '../../src/common/next-step.ts';
import type { ScanReport } from '../../src/engine/scan/report.ts';
import {
  addLeakedNic,
  addLeakedVm,
  addMachine,
  ago,
  hours,
  kubeObject,
  service,
  startDemo,
  type Demo,
} from '../../src/sandbox/index.ts';
import { pod } from '../../src/sandbox/scenarios/lifecycle-builders.ts';
import { squigglesOf } from '../assistant/in-process.ts';
import { emptySandbox, openSession, scratchFolder, sweep } from '../support/session.ts';
import { json, list, refusalOf, scanFiles, scanPaths, sourceOf, verdicts } from './support.ts';

const FIXTURE = 'test/fixtures/formats/snapshot-v1.json';

async function snapshotOf(env: Record<string, string | undefined>, options = {}, name = 'snapshot.json') {
  const session = await openSession(env, options);
  const path = join(scratchFolder(), name);
  return { session, path, live: await session.api.saveSnapshot(path) };
}

/** Files cannot be asked by name, and must not say that they were. */
function asFilesShow({ resources }: ScanReport) {
  return resources.map((each) => ({
    ...each,
    evidence: each.evidence.filter(({ check }) => check !== 'Asked by name'),
  }));
}

describe('of the demo', () => {
  let demo: Demo;
  beforeAll(async () => void (demo = await startDemo({ throttle: false })));
  afterAll(() => demo.close());

  it('gives every cluster’s live verdicts, evidence and findings', async () => {
    expect(demo.contexts.length).toBeGreaterThan(1);
    for (const context of demo.contexts) {
      const { session, path, live } = await snapshotOf(demo.env, { context }, 'snapshot.json.gz');
      const offline = await openSession({}, { from: [path] });
      const { report } = await offline.scan();
      expect(live.summary.verdicts.orphan).toBeGreaterThan(0);
      expect(report.resources).toEqual(asFilesShow(live));
      expect(report).toMatchObject({
        complete: true,
        scannedAt: live.scannedAt,
        target: { ...live.target, mode: 'files' },
      });

      // Logs are not part of a snapshot.
      const empty = join(scratchFolder(), 'empty.log');
      writeFileSync(empty, '');
      const codes = async (of: typeof session) =>
        (await of.diagnose({ logs: [empty] })).findings.map(({ code, object }) => `${code} ${object.name}`).sort();
      // Nor is the direct read that proves an instance gone, so a Node without one can raise a finding more.
      const found = await codes(offline);
      const ofGone = found
        .flatMap((each) => /^instance-gone (.*)/.exec(each)?.[1] ?? [])
        .map((node) => `node-without-claim ${node}`);
      expect(found.filter((each) => !ofGone.includes(each))).toEqual(await codes(session));
    }
  });

  it('has a mark, once it is opened, for every finding of its diagnosis', async () => {
    const { path } = await snapshotOf(demo.env);
    const { findings } = await (await openSession({}, { from: [path] })).diagnose();
    const codes: string[] = findings.map(({ code }) => code);
    expect(codes).toContain('instance-gone');
    const marked = (await squigglesOf(readFileSync(path, 'utf8'))).map(([code]) => code);
    expect(marked.filter((code) => codes.includes(code)).sort()).toEqual(codes.sort());
  });
});

it('keeps a source unreadable, and one that was absent', async () => {
  const sandbox = await emptySandbox();
  addMachine(sandbox, 'general-aaaaa');
  addLeakedNic(sandbox, 'general-leak1');
  sandbox.azure.forbid('Microsoft.Compute/virtualMachines/read');
  sandbox.cluster.serveKarpenter([]);
  const { path, live } = await snapshotOf(sandbox.env);
  const report = await scanPaths([path]);
  expect(verdicts(report)['azure-nic aks-general-leak1']).toBe('unknown');
  // A snapshot keeps the sentence. Its action could not run on files.
  const source = sourceOf(live, 'azure-vms');
  expect(sourceOf(report, 'azure-vms')).toEqual({ ...source, status: 'forbidden', fix: sentenceOf(source?.fix) });
  expect(sourceOf(report, 'nodeclaims')?.status).toBe('absent');
});

it('carries the time that an undated resource was first seen', async () => {
  const sandbox = await emptySandbox();
  addMachine(sandbox, 'general-aaaaa');
  const nic = addLeakedNic(sandbox, 'general-leak1');
  sandbox.azure.traffic.fail({ path: /\/resources\b/ }, 403);
  const state = join(scratchFolder(), 'state');
  mkdirSync(state);
  writeFileSync(
    join(state, 'first-seen.json'),
    json({ version: 1, firstSeen: { [String(nic.properties.resourceGuid)]: ago(hours(1)) } }),
  );
  const { path, live } = await snapshotOf({ ...sandbox.env, FLOTSAM_STATE_DIR: state });
  expect(live.resources[0]).toMatchObject({ verdict: 'orphan', createdAt: undefined });
  expect((await scanPaths([path])).resources).toEqual(asFilesShow(live));
});

it('makes no orphan of what a list lacked and the cluster would not deny by name', async () => {
  const sandbox = await emptySandbox();
  addMachine(sandbox, 'general-aaaaa');
  addLeakedNic(sandbox, 'general-leak1');
  sandbox.cluster.traffic.fail({ path: '/nodeclaims/general-leak1' }, 403);
  const { path, live } = await snapshotOf(sandbox.env);
  const report = await scanPaths([path]);
  for (const each of [live, report]) {
    expect([each.complete, verdicts(each)['azure-nic aks-general-leak1']]).toEqual([false, 'unknown']);
  }
  expect(sourceOf(report, 'nodeclaims')?.error).toContain('did not give a 404');
});

it('holds for review a machine that has lost its Node and still has a pod', async () => {
  const sandbox = await emptySandbox();
  addMachine(sandbox, 'general-aaaaa');
  addLeakedVm(sandbox, 'general-busy1');
  addLeakedVm(sandbox, 'general-idle1');
  sandbox.cluster.put(pod('web', { node: 'aks-general-busy1' }));
  const { path } = await snapshotOf(sandbox.env);
  expect(verdicts(await scanPaths([path]))).toMatchObject({
    'azure-vm aks-general-busy1': 'review',
    'azure-vm aks-general-idle1': 'orphan',
  });
});

it('hides what the live scan hid because the journal records it as deleted', async () => {
  const sandbox = await emptySandbox();
  addMachine(sandbox, 'general-aaaaa');
  const nic = addLeakedNic(sandbox, 'general-leak1');
  const session = await openSession(sandbox.env);
  await sweep(session);
  // A list that lags shows the deleted unique id again. The sandbox never reuses one, so the journal is made to match.
  sandbox.azure.put(nic);
  const listedUid = String(sandbox.azure.list('nic').find(({ id }) => id === nic.id)?.properties.resourceGuid);
  const state = String(session.host.env.FLOTSAM_STATE_DIR);
  for (const name of readdirSync(state, { recursive: true, encoding: 'utf8' }).filter((each) =>
    each.endsWith('.jsonl'),
  )) {
    const journal = readFileSync(join(state, name), 'utf8');
    writeFileSync(join(state, name), journal.replaceAll(String(nic.properties.resourceGuid), listedUid));
  }
  const { path, live } = await snapshotOf(session.host.env);
  expect(readFileSync(path, 'utf8')).toContain(nic.name);
  expect(verdicts(live)).not.toHaveProperty([`azure-nic ${nic.name}`]);
  expect(verdicts(await scanPaths([path]))).toEqual(verdicts(live));
});

it('holds no secret, no pod environment and no token', async () => {
  const sandbox = await emptySandbox();
  const { name, vm } = addMachine(sandbox, 'general-aaaaa');
  const secret = 'hunter2';
  const annotations = { 'ad.example.com/check': secret, 'kubectl.kubernetes.io/last-applied-configuration': secret };
  const containers = [{ name: 'app', image: 'app', args: [secret], env: [{ name: 'PASSWORD', value: secret }] }];
  sandbox.cluster.put(
    pod('web', { node: name, annotations, overrides: { spec: { containers } } }),
    service('web', { annotations }),
    kubeObject(
      'v1',
      'Event',
      'web.1',
      { involvedObject: { kind: 'Pod', name: 'web' }, message: secret },
      { namespace: 'default' },
    ),
  );
  sandbox.azure.put({ ...vm, properties: { ...vm.properties, userData: secret, osProfile: { customData: secret } } });
  const text = readFileSync((await snapshotOf(sandbox.env)).path, 'utf8');
  expect(text).toContain('"id":"pods/');
  expect(text).toContain('"id":"services/default/web"');
  const kubeToken = /token"?: *"?([^"\s]+)/.exec(readFileSync(sandbox.kubeconfigPath, 'utf8'))?.[1];
  for (const each of [secret, 'PASSWORD', sandbox.env.FLOTSAM_AZURE_TOKEN, kubeToken]) {
    expect(each).toBeTruthy();
    expect(text).not.toContain(each);
  }
});

it('keeps what its policy protected, and says what the reader’s policy would not', async () => {
  const sandbox = await emptySandbox();
  addMachine(sandbox, 'general-aaaaa');
  for (const name of ['general-keep1', 'general-leak1']) addLeakedNic(sandbox, name);
  const policy = join(scratchFolder(), 'ours.yaml');
  writeFileSync(policy, 'protect:\n  - name: ["*-keep1", another-cluster]\n    reason: hunter2\n');
  const { path, live } = await snapshotOf(sandbox.env, { policy });
  for (const text of ['hunter2', 'another-cluster', dirname(policy)])
    expect(readFileSync(path, 'utf8')).not.toContain(text);

  const { path: copy } = await snapshotOf({}, { from: [path] });
  const lapsed = ({ notices }: ScanReport) =>
    notices.map((each) => sentenceOf(each)).filter((each) => /policy/.test(each));
  for (const report of [await scanPaths([path]), await scanPaths([copy])]) {
    expect(verdicts(report)).toEqual(verdicts(live));
    expect(report.resources.find(({ verdict }) => verdict === 'protected')).toMatchObject({
      name: 'aks-general-keep1',
      reason: 'The entry at ours.yaml:2 (as of the snapshot) protects it.',
    });
    expect(lapsed(report)).toEqual([expect.stringContaining('protected NIC aks-general-keep1, and yours does not')]);
  }
  expect(lapsed(await scanPaths([path], { policy }))).toEqual([]);
  expect(await squigglesOf(readFileSync(path, 'utf8'))).toEqual([['orphan', '"aks-general-leak1"']]);
});

describe('version 1', () => {
  const text = readFileSync(FIXTURE, 'utf8');

  it('is still read', async () => {
    expect(verdicts(await scanPaths([FIXTURE]))).toEqual({
      'azure-nic aks-general-leak1': 'orphan',
      'node-lease aks-general-gone1': 'orphan',
      'azure-nic aks-general-aaaaa': 'in-use',
      'azure-vm aks-general-aaaaa': 'in-use',
      'node-lease aks-general-aaaaa': 'in-use',
    });
  });

  it('says when it does not record its policy', async () => {
    expect((await scanPaths([FIXTURE])).notices).toContainEqual(expect.stringContaining('does not record the policy'));
  });

  it('is read after a formatter has been over it', async () => {
    expect(verdicts(await scanFiles({ s: json(JSON.parse(text)).replaceAll('Z"', '+00:00"') }))).toEqual(
      verdicts(await scanPaths([FIXTURE])),
    );
  });

  it.each([
    ['a later version', { s: text.replace('"version": 1', '"version": 2') }, /reads only version 1/],
    [
      'one that lost an object',
      { s: text.replace(/.*"source":"nodes".*\n/, '') },
      /saved with 1 nodes and now holds 0/,
    ],
    ['one that is cut short', { s: text.slice(0, -200) }, /line \d+: .*cut short/],
    ['one beside a dump', { s: text, dump: json(list([service('web')])) }, /cannot be mixed/],
  ])('refuses %s', async (_, files, message) => {
    expect(await refusalOf(scanFiles(files))).toMatch(message);
  });
});
