import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { CancellationTokenSource, LSPErrorCodes } from 'vscode-languageserver/node.js';
import { parse } from 'yaml';
import { addLeakedNic, addLeakedVm, addMachine, AKS, azureId, plainNic, startDemo } from '../../src/sandbox/index.ts';
import { karpenterInstallation, karpenterPod, logLine } from '../../src/sandbox/scenarios/lifecycle-builders.ts';
import { emptySandbox, outcomesOf, scratchFolder, verdictsOf } from '../support/session.ts';
import { startClient } from './client.ts';

const LIVE = 'aks-general-alive';
const LEAKS = ['aks-general-leak1', 'aks-general-leak2'];
const nicId = (name: string) => azureId('nic', name);
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 120_000 });

async function leakySandbox() {
  const sandbox = await emptySandbox();
  addMachine(sandbox, 'general-alive');
  addLeakedNic(sandbox, 'general-leak1');
  addLeakedNic(sandbox, 'general-leak2');
  return sandbox;
}

async function connected() {
  const sandbox = await leakySandbox();
  const client = await startClient(sandbox.env);
  return { sandbox, client, ...(await client.open()) };
}

describe('sweeping', () => {
  test('a dry run writes nothing, and an apply deletes only the items that were kept', async () => {
    const { sandbox, client, targetId, report } = await connected();
    expect(verdictsOf(report, 'azure-nic')).toEqual({ [LIVE]: 'in-use', [LEAKS[0]]: 'orphan', [LEAKS[1]]: 'orphan' });
    expect(client.progress).toContainEqual(expect.stringMatching(/^Reading nodeclaims/));

    const { ref, plan } = await client.plan(targetId);
    const dryRun = await client.request('flotsam/dryRun', ref);
    expect(outcomesOf(dryRun)).toEqual({ [LEAKS[0]]: 'would-delete', [LEAKS[1]]: 'would-delete' });
    expect(sandbox.azure.traffic.writes()).toEqual([]);

    client.events.length = 0;
    const only = [plan.items[0].id, nicId(LIVE)];
    expect(outcomesOf(await client.request('flotsam/apply', { ...ref, only, approval: {} }))).toEqual({
      [LEAKS[0]]: 'deleted',
    });
    expect(sandbox.azure.names('nic')).toEqual([LIVE, LEAKS[1]]);
    expect(client.events.map(({ type }) => type)).toEqual(['re-checking', 'writing', 'finished']);

    const { sweeps } = await client.request('flotsam/history', {});
    expect(sweeps).toMatchObject([{ status: 'finished', actor: { face: 'editor' }, items: [{ name: LEAKS[0] }] }]);
  });

  test('an empty selection deletes nothing', async () => {
    const { sandbox, client, targetId } = await connected();
    expect((await client.plan(targetId, { type: 'sweep', ids: [] })).plan.items).toEqual([]);
    await client.request('flotsam/apply', { ...(await client.plan(targetId)).ref, only: [], approval: {} });
    expect(sandbox.azure.traffic.writes()).toEqual([]);
  });

  test('a review item and the machine limit need their approvals, which a dry run takes as given', async () => {
    const sandbox = await leakySandbox();
    sandbox.azure.put(plainNic('jumpbox'));
    const vms = Array.from({ length: 11 }, (_, index) => addLeakedVm(sandbox, `memory-vm${100 + index}`).vm.id);
    const client = await startClient(sandbox.env);
    const { targetId } = await client.open();
    const { ref } = await client.plan(targetId, { type: 'delete', ids: [nicId('jumpbox'), ...vms] });
    const outcomes = (report: { results: { outcome: string }[] }) => [
      ...new Set(report.results.map((each) => each.outcome)),
    ];

    expect(outcomes(await client.request('flotsam/dryRun', ref))).toEqual(['would-delete']);
    expect(outcomes(await client.request('flotsam/apply', { ...ref, approval: {} }))).toEqual(['skipped']);
    expect(sandbox.azure.traffic.writes()).toEqual([]);
    const approval = { confirmedNames: ['jumpbox'], maxMachines: 11 };
    expect(outcomes(await client.request('flotsam/apply', { ...ref, approval }))).toEqual(['deleted']);
  });

  test("the machine limit that the editor asks about counts live Nodes and the last hour's machines", async () => {
    const sandbox = await leakySandbox();
    const [first, second] = ['memory-vm100', 'memory-vm101'].map((claim) => addLeakedVm(sandbox, claim).vm.id);
    const client = await startClient(sandbox.env);
    const { targetId } = await client.open();
    const { ref, machineLimit } = await client.plan(targetId);
    expect(machineLimit).toMatchObject({ liveNodes: 1, machinesEnded: 0 });
    const exceeded = async (only?: string[]) =>
      (await client.request('flotsam/confirmation', { ...ref, only })).machines;
    expect(await exceeded()).toMatchObject({ machines: 2, allowance: 2 });
    expect(await exceeded([first])).toBeUndefined();

    await client.request('flotsam/apply', { ...ref, only: [first], approval: {} });
    expect(await exceeded([second])).toMatchObject({
      machines: 1,
      allowance: 2,
      reason: expect.stringContaining('last hour'),
    });
  });

  test('a plan keeps its digest through a file, and the journal has it; a part has its own', async () => {
    const { client, targetId } = await connected();
    const { ref, digest } = await client.plan(targetId);
    const path = join(scratchFolder(), 'plan.json');
    const part = await client.request('flotsam/savePlan', { ...ref, only: [nicId(LEAKS[0])], path });
    expect(part.digest).not.toBe(digest);
    expect(await client.request('flotsam/savePlan', { ...ref, path })).toEqual({ digest });

    const opened = await client.plan(targetId, { type: 'file', path });
    expect(opened.digest).toBe(digest);
    await client.request('flotsam/apply', { ...opened.ref, approval: {} });
    expect((await client.request('flotsam/history', {})).sweeps).toMatchObject([{ digest }]);
  });

  test('what is protected after the plan was made survives it', async () => {
    const { sandbox, client, targetId } = await connected();
    const { ref } = await client.plan(targetId);
    const { policyPath } = await client.request('flotsam/protect', { targetId, ids: [nicId(LEAKS[0])] });
    expect(readFileSync(policyPath, 'utf8')).toContain(LEAKS[0]);
    await client.request('flotsam/apply', { ...ref, approval: {} });
    expect(sandbox.azure.names('nic')).toEqual([LIVE, LEAKS[0]]);
  });

  test('undoing a Protect leaves the entries that were there before, and says what else protects', async () => {
    const { sandbox, client, targetId } = await connected();
    const ids = LEAKS.map(nicId);
    const { policyPath } = await client.request('flotsam/protect', { targetId, ids: [ids[0]] });
    const before = readFileSync(policyPath, 'utf8');
    const { added } = await client.request('flotsam/protect', { targetId, ids });
    expect(added.map((id) => id.toLowerCase())).toEqual([ids[1].toLowerCase()]);
    const undone = await client.request('flotsam/unprotect', { targetId, ids: added });
    expect(undone.results).toMatchObject([{ name: LEAKS[1], outcome: 'unprotected' }]);
    expect(readFileSync(policyPath, 'utf8')).toBe(before);

    sandbox.azure.patch(ids[0], { tags: { 'flotsam-keep': 'yes' } });
    await client.request('flotsam/scan', { targetId });
    expect((await client.request('flotsam/unprotect', { targetId, ids })).results).toMatchObject([
      { outcome: 'still-protected', reason: expect.stringContaining('flotsam-keep') },
      { outcome: 'not-protected' },
    ]);
  });

  test("the user's policy is made so that it can be opened, and only a policy has users", async () => {
    const { client, targetId } = await connected();
    const { own, others } = await client.request('flotsam/policyFiles', {});
    expect([parse(readFileSync(own, 'utf8')), others]).toEqual([{ version: 1, protect: [] }, []]);
    expect(await client.request('flotsam/policyUsers', { path: own })).toEqual([targetId]);
    expect(await client.request('flotsam/policyUsers', { path: `${own}.bak` })).toEqual([]);
  });

  test('a cancelled apply sends no more and still answers, and a second one is refused meanwhile', async () => {
    const { sandbox, client, targetId } = await connected();
    const { ref } = await client.plan(targetId);
    sandbox.cluster.traffic.hang({ path: /nodeclaims/ });
    const stop = new CancellationTokenSource();
    const applying = client.request('flotsam/apply', { ...ref, approval: {} }, stop.token);
    await eventually(() => expect(client.events).not.toEqual([]));
    await expect(client.request('flotsam/apply', { ...ref, approval: {} })).rejects.toThrow(/is running/);

    stop.cancel();
    expect(await applying).toMatchObject({ stopped: true, results: [{ name: LEAKS[0] }, { name: LEAKS[1] }] });
    expect(sandbox.azure.traffic.writes()).toEqual([]);
  });

  test('a disconnect stops a sweep and lets it close its journal', async () => {
    const { sandbox, client, targetId } = await connected();
    const { ref } = await client.plan(targetId);
    sandbox.cluster.traffic.hang({ path: /nodeclaims/ });
    const applying = client.request('flotsam/apply', { ...ref, approval: {} });
    await eventually(() => expect(client.events).not.toEqual([]));
    await client.request('flotsam/disconnect', { targetId });
    expect((await client.request('flotsam/history', {})).sweeps).toMatchObject([{ status: 'stopped' }]);
    expect((await applying).stopped).toBe(true);
    await expect(client.request('flotsam/scan', { targetId })).rejects.toThrow(/no longer connected/);
  });

  test("a plan, held or saved, is refused on another cluster's connection", async () => {
    const { sandbox, client, targetId } = await connected();
    await sandbox.addCluster('staging');
    const other = await client.open({ options: { context: 'staging' } });
    const { ref, plan } = await client.plan(targetId);
    const path = join(scratchFolder(), 'plan.json');
    await client.request('flotsam/savePlan', { ...ref, path, only: [plan.items[1].id] });

    await expect(client.request('flotsam/apply', { ...ref, targetId: other.targetId, approval: {} })).rejects.toThrow(
      'That plan has expired.',
    );
    await expect(client.plan(other.targetId, { type: 'file', path })).rejects.toThrow(/The plan was made for/);
    expect((await client.plan(targetId, { type: 'file', path })).plan.items).toMatchObject([{ name: LEAKS[1] }]);
    expect(sandbox.azure.traffic.writes()).toEqual([]);
  });

  test('a plan names the permission that its deletes lack', async () => {
    const { sandbox, client, targetId } = await connected();
    sandbox.azure.forbid('Microsoft.Network/networkInterfaces/delete');
    expect((await client.plan(targetId)).missingAccess).toMatchObject([{ deletes: 'azure-nic', status: 'denied' }]);
    expect((await client.request('flotsam/doctor', { targetId })).healthy).toBe(false);
  });

  test('what a wide scan showed can still be planned after a diagnosis has scanned without it', async () => {
    const { sandbox, client, targetId } = await connected();
    const stray = plainNic('stray', { resourceGroup: 'elsewhere' });
    sandbox.azure.put(stray);
    await client.request('flotsam/scan', { targetId, wide: true });
    await client.request('flotsam/diagnose', { targetId });
    const { ref } = await client.plan(targetId, { type: 'delete', ids: [stray.id] });
    const report = await client.request('flotsam/apply', { ...ref, approval: { confirmedNames: ['stray'] } });
    expect(report.results).toMatchObject([{ outcome: 'deleted' }]);
    expect(sandbox.azure.has(stray.id)).toBe(false);
  });

  test('an earlier plan keeps no scan, and scans as widely again when it is applied', async () => {
    const { sandbox, client, targetId } = await connected();
    const stray = plainNic('stray', { resourceGroup: 'elsewhere' });
    sandbox.azure.put(stray);
    await client.request('flotsam/scan', { targetId, wide: true });
    const earlier = await client.plan(targetId, { type: 'delete', ids: [stray.id] });
    await client.request('flotsam/scan', { targetId });
    const later = await client.plan(targetId);

    sandbox.cluster.traffic.clearLog();
    const report = await client.request('flotsam/apply', { ...earlier.ref, approval: { confirmedNames: ['stray'] } });
    // A scan lists the Leases, and the re-check of a NIC does not.
    expect(sandbox.cluster.traffic.requests({ path: /leases$/ })).not.toEqual([]);
    expect(outcomesOf(report)).toEqual({ stray: 'deleted' });
    expect(outcomesOf(await client.request('flotsam/apply', { ...later.ref, approval: {} }))).toEqual({
      [LEAKS[0]]: 'deleted',
      [LEAKS[1]]: 'deleted',
    });
  });
});

test('the demo is diagnosed, repaired and sent in chunks that add up to the whole scan', async () => {
  const demo = await startDemo({ throttle: false });
  onTestFinished(() => demo.close());
  const client = await startClient(demo.env);
  const { targetId, report, causes } = await client.open();

  expect(client.chunks.length).toBeGreaterThan(1);
  const whole = await client.rpc.sendRequest<{ report: typeof report }>('flotsam/scan', { targetId });
  expect(report.resources.map(({ id }) => id)).toEqual(whole.report.resources.map(({ id }) => id));
  expect(causes.map(({ resourceIds }) => resourceIds.length)).toContain(435);

  const name = demo.planted.lifecycle.stuck.unprotected;
  const { findings, versions, causes: diagnosed } = await client.request('flotsam/diagnose', { targetId });
  expect(diagnosed).not.toEqual(causes);
  expect(findings.map(({ remedy }) => remedy)).toContainEqual({
    sentence: 'Restore it.',
    action: { type: 'repair', name },
  });
  expect((await client.request('flotsam/scan', { targetId })).causes).toEqual(diagnosed);
  demo.azure.remove(nicId(demo.planted.fleet.leakedNics[0]));
  const fewer = await client.request('flotsam/scan', { targetId });
  expect(fewer.causes.map(({ resourceIds }) => resourceIds.length)).toContain(434);

  const { object } = findings.find((finding) => finding.object.name === name && finding.repair)!;
  const { ref, kinds, plan } = await client.plan(targetId, { type: 'repair', object });
  expect(kinds.find((kind) => kind.name === plan.items[0].kind)).toMatchObject({ isRepair: true });
  await client.request('flotsam/apply', { ...ref, approval: {} });
  expect(demo.cluster.get('nodes', name)?.metadata.finalizers).toContain('karpenter.sh/termination');

  const { leaks } = await client.request('flotsam/races', { switches: versions.fixes });
  expect(leaks.map(({ code }) => code)).toContain('launch-terminate-race');
});

test("a log file is read as well as the pods' logs", async () => {
  const sandbox = await emptySandbox();
  sandbox.cluster.put(...karpenterInstallation('1.8.0'), karpenterPod(addMachine(sandbox, 'general-aaaaa').name));
  const client = await startClient(sandbox.env);
  const path = join(scratchFolder(), 'karpenter.log');
  writeFileSync(path, logLine(0, 'created nodeclaim', 'general-bbbbb'));
  const { logs } = await client.request('flotsam/diagnose', { targetId: (await client.open()).targetId, logs: [path] });
  expect(logs.map(({ name }) => name)).toEqual([path, expect.stringMatching(/^pod /)]);
});

test('a snapshot gives the same verdicts in an untrusted workspace, and deletes nothing', async () => {
  const { sandbox, client, targetId, report } = await connected();
  const path = join(scratchFolder(), 'monday.json');
  expect(await client.request('flotsam/saveSnapshot', { targetId, path })).toEqual({ complete: true });

  const reader = await startClient({}, { isTrusted: false });
  const files = await reader.open({ options: { from: [path] } });
  expect(files.info.label).toBe('monday.json');
  expect(verdictsOf(files.report, 'azure-nic')).toEqual(verdictsOf(report, 'azure-nic'));
  const { ref } = await reader.plan(files.targetId);
  await expect(reader.request('flotsam/apply', { ...ref, approval: {} })).rejects.toThrow(/from files/);
  expect(sandbox.azure.traffic.writes()).toEqual([]);
});

describe('trust', () => {
  test('no kubeconfig is read and no credential plugin is run until the workspace is trusted', async () => {
    const sandbox = await leakySandbox();
    const folder = scratchFolder();
    const [kubeconfig, ran] = [join(folder, 'kubeconfig'), join(folder, 'ran')];
    const credential = JSON.stringify({
      apiVersion: 'client.authentication.k8s.io/v1',
      kind: 'ExecCredential',
      status: { token: sandbox.cluster.token },
    });
    const script = `require('fs').writeFileSync(process.argv[1], ''); console.log(process.argv[2])`;
    const exec = {
      apiVersion: 'client.authentication.k8s.io/v1',
      command: process.execPath,
      args: ['-e', script, ran, credential],
    };
    const config = parse(readFileSync(sandbox.kubeconfigPath, 'utf8'));
    config.users[0].user = { exec };
    writeFileSync(kubeconfig, JSON.stringify(config));

    const client = await startClient(sandbox.env, { isTrusted: false });
    const refused = { data: { kind: 'refused' } };
    await expect(client.request('flotsam/contexts', { kubeconfig })).rejects.toMatchObject(refused);
    for (const options of [{ kubeconfig }, { kubeconfig, from: [] }, { retiredCluster: 'old', project: 'p' }]) {
      await expect(client.open({ options })).rejects.toMatchObject(refused);
    }
    expect(existsSync(ran)).toBe(false);
    expect(sandbox.cluster.traffic.requests()).toEqual([]);

    await client.rpc.sendNotification('flotsam/trustGranted');
    expect((await client.open({ options: { kubeconfig } })).report.complete).toBe(true);
    expect(existsSync(ran)).toBe(true);
  });

  test("the demo needs no trust, and touches neither the user's cluster nor their sign-in", async () => {
    const own = await leakySandbox();
    const client = await startClient(own.env, { isTrusted: false });
    const { info } = await client.open({
      options: { demo: true },
      editorSignIn: true,
      endpoints: { azure: own.azure.url },
    });
    expect(info).toMatchObject({ label: 'demo-aks', target: { mode: 'demo' } });
    expect([...own.cluster.traffic.requests(), ...own.azure.traffic.requests(), ...client.tokenRequests]).toEqual([]);

    const kubeconfig = info.demo!.env.KUBECONFIG;
    expect(existsSync(kubeconfig)).toBe(true);
    await client.rpc.sendRequest('shutdown');
    expect(existsSync(kubeconfig)).toBe(false);
  });
});

describe("the editor's sign-in", () => {
  async function signingIn(token?: Parameters<typeof startClient>[1]) {
    const sandbox = await leakySandbox();
    const client = await startClient(
      { KUBECONFIG: sandbox.kubeconfigPath, FLOTSAM_AZURE_ENDPOINT: sandbox.azure.url },
      token,
    );
    return { sandbox, client };
  }

  test("supplies the token for the subscription's tenant, and answers the MFA challenge", async () => {
    const { sandbox, client } = await signingIn({
      token: ({ challenge }): string => (challenge ? sandbox.azure.mfaToken : sandbox.azure.token),
    });
    sandbox.azure.requireMfa();
    const { targetId } = await client.open({ editorSignIn: true });
    expect(client.tokenRequests).toEqual([
      { side: 'azure', environment: 'AzureCloud', tenant: AKS.tenantId, interactive: true },
    ]);

    await client.request('flotsam/apply', { ...(await client.plan(targetId)).ref, approval: {} });
    expect(client.tokenRequests.at(-1)).toMatchObject({
      challenge: expect.stringContaining('claims='),
      interactive: true,
    });
    expect(sandbox.azure.names('nic')).toEqual([LIVE]);
  });

  test('prompts once when the user declines, and never for a timer', async () => {
    const { client } = await signingIn();
    const { targetId, report } = await client.open({ editorSignIn: true });
    expect(report.sources).toContainEqual(expect.objectContaining({ name: 'azure-nics', signedOut: true }));
    expect(client.tokenRequests.filter(({ interactive }) => interactive)).toHaveLength(1);

    client.tokenRequests.length = 0;
    await client.request('flotsam/scan', { targetId, background: true });
    expect(new Set(client.tokenRequests.map(({ interactive }) => interactive))).toEqual(new Set([false]));
  });
});

describe('errors', () => {
  test('a choice, wrong params and a cancellation each come back as such', async () => {
    const { sandbox, client, targetId } = await connected();
    await expect(client.open({ options: { context: 'prod' } })).rejects.toMatchObject({
      data: { choice: { option: 'context', choices: ['demo-aks'] } },
    });
    await expect(client.rpc.sendRequest('flotsam/connect', { options: { contxt: 'prod' } })).rejects.toThrow(/contxt/);
    await expect(client.rpc.sendRequest('flotsam/apply', { targetId })).rejects.toThrow(/planId/);
    await expect(client.plan(targetId, { type: 'delete', ids: ['nothing'] })).rejects.toThrow(/did not find nothing/);

    sandbox.cluster.traffic.hang({ path: /nodeclaims/ });
    client.progress.length = 0;
    const stop = new CancellationTokenSource();
    const scanning = client.request('flotsam/scan', { targetId }, stop.token);
    await eventually(() => expect(client.progress.join()).toContain('nodeclaims'));
    stop.cancel();
    await expect(scanning).rejects.toMatchObject({ code: LSPErrorCodes.RequestCancelled });
  });

  test('the server exits cleanly when a client says so', async () => {
    const { rpc, exited } = await startClient({});
    await rpc.sendRequest('shutdown');
    await rpc.sendNotification('exit');
    expect((await exited)[0]).toBe(0);
  });
});
