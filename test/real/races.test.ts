// Replays both races on a real API server, with its own garbage collector and audit log. The test plays Karpenter and
// the kubelet request by request, and the sandbox plays Azure.
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { causeOf } from '../../src/app/lifecycle/causes.ts';
import {
  addMachine,
  ago,
  hours,
  machine,
  microTimeAgo,
  startSandbox,
  type KubeObject,
  type Sandbox,
} from '../../src/sandbox/index.ts';
import { merge } from '../../src/sandbox/json.ts';
import { karpenterInstallation, logLine } from '../../src/sandbox/scenarios/lifecycle-builders.ts';
import { silenceKubelet } from '../support/kubelet.ts';
import { openSession, outcomesOf, sweep, verdictsOf } from '../support/session.ts';
import { startKubernetes, type RealKubernetes } from './support/kubernetes.ts';
import { clusterSteps, FINALIZER, REPLAY_USERS } from './support/replay.ts';
import { waitUntil } from './support/tools.ts';

let sandbox: Sandbox;
let kubernetes: RealKubernetes;

beforeAll(async () => {
  [sandbox, kubernetes] = await Promise.all([
    startSandbox({ throttle: false }),
    startKubernetes({ controllers: ['garbagecollector'], audit: true, users: REPLAY_USERS }),
  ]);
  addMachine(sandbox, 'general-bound');
  await kubernetes.load(sandbox.cluster);
});
afterAll(() => Promise.all([sandbox?.close(), kubernetes?.close()]));

const open = () => openSession({ ...sandbox.env, ...kubernetes.env });
const statusOf = async (object: KubeObject) => (await kubernetes.request('GET', kubernetes.pathOf(object))).status;
const collected = (object: KubeObject) =>
  waitUntil(`${object.kind} is collected`, async () => (await statusOf(object)) === 404);

/** The steps of one machine's life, with the lines that Karpenter would log. */
function replay(claimName: string) {
  const parts = machine(claimName);
  const { providerID } = parts;
  const steps = clusterSteps(kubernetes, claimName);
  const log: string[] = [];

  return {
    ...parts,
    ...steps,
    createInstance() {
      sandbox.azure.put(parts.nic, parts.vm);
      log.push(logLine(0, 'launched nodeclaim', claimName, { 'provider-id': providerID }));
    },
    recordLaunch: (status: number) => steps.recordLaunch(providerID, status),
    join: () => steps.join(providerID),
    async register() {
      await steps.register();
      log.push(...['registered', 'initialized'].map((step) => logLine(0, `${step} nodeclaim`, claimName)));
    },
    terminateInstance() {
      for (const { id } of [parts.vm, parts.nic]) sandbox.azure.remove(id);
    },
    async finalize() {
      const recorded = await steps.finalize();
      log.push(logLine(0, 'deleted nodeclaim', claimName, { 'provider-id': recorded ?? '' }));
    },
    /** The server writes its audit log in order, so a marker shows that all before it is there. */
    async evidence() {
      const marker = `marker-${claimName}`;
      await kubernetes.request('GET', `/api/v1/nodes/${marker}`);
      await waitUntil('the audit log is written', async () =>
        (await readFile(kubernetes.auditLogPath, 'utf8')).includes(marker),
      );
      const path = join(kubernetes.directory, `${claimName}.log`);
      await writeFile(path, log.join('\n'));
      return { logs: [path], auditLogs: [kubernetes.auditLogPath] };
    },
  };
}

// First, so that the audit log holds nothing but fixed orders.
test('the fixed orders leak nothing and raise nothing', async () => {
  const launching = replay('fixed-launch');
  await launching.createClaim();
  await launching.deleteClaim();
  launching.createInstance();
  await launching.recordLaunch(200);
  launching.terminateInstance();
  await launching.finalize();

  const [unregistered, registered] = [replay('fixed-unregistered'), replay('fixed-registered')];
  for (const life of [unregistered, registered]) {
    await life.createClaim();
    life.createInstance();
    await life.recordLaunch(200);
    await life.join();
  }
  await unregistered.deleteClaim();
  await unregistered.renewLease();
  unregistered.terminateInstance();
  await unregistered.finalize();
  expect((await kubernetes.request('DELETE', kubernetes.pathOf(unregistered.node))).status).toBe(200);

  await registered.register();
  await registered.deleteClaim();
  await registered.deleteNode();
  await registered.renewLease();
  registered.terminateInstance();
  await registered.releaseNode();
  await registered.finalize();
  await Promise.all([collected(unregistered.lease), collected(registered.lease)]);

  const session = await open();
  for (const life of [launching, unregistered, registered]) {
    const diagnosis = await session.diagnose(await life.evidence());
    expect(diagnosis).toMatchObject({
      complete: true,
      findings: [],
      causes: [],
      logs: [{ unreadableLines: 0 }, { unreadableLines: 0 }],
    });
  }
  expect(new Set(session.lastScan?.report.resources.map(({ name }) => name))).toEqual(new Set(['aks-general-bound']));
});

test('a claim finalized during its launch leaks its VM, which Flotsam explains and sweeps', async () => {
  const life = replay('raced-launch');
  await life.createClaim();
  await life.deleteClaim();
  await life.finalize();
  life.createInstance();
  await life.recordLaunch(404);

  const session = await open();
  const { logs, auditLogs } = await life.evidence();
  for (const evidence of [{ logs }, { auditLogs }]) {
    const diagnosis = await session.diagnose(evidence);
    expect(diagnosis.findings).toMatchObject([
      { code: 'launch-terminate-race', confidence: 'proven', severity: 'error', object: { name: 'raced-launch' } },
    ]);
    expect(causeOf(diagnosis, life.vm.id)?.code).toBe('launch-terminate-race');
  }
  expect(outcomesOf(await sweep(session))).toEqual({ [life.name]: 'deleted' });
  expect([sandbox.azure.names('vm'), sandbox.azure.names('nic')]).toEqual([
    ['aks-general-bound'],
    ['aks-general-bound'],
  ]);
});

test('a Node deleted before it registered leaks its Lease, which the audit log explains and Flotsam sweeps', async () => {
  const life = replay('raced-lease');
  await life.createClaim();
  life.createInstance();
  await life.recordLaunch(200);
  await life.join();
  await life.deleteClaim();
  await life.deleteNode();
  await collected(life.lease);
  await life.renewLease();

  const session = await open();
  expect(verdictsOf((await session.scan()).report, 'node-lease')[life.name]).toBe('in-use');
  life.terminateInstance();
  await life.finalize();

  const leaked = (await kubernetes.request('GET', kubernetes.pathOf(life.lease))).body;
  expect([leaked.kind, leaked.metadata.ownerReferences]).toEqual(['Lease', undefined]);
  // An hour passes.
  await kubernetes.putBackdated(
    merge(leaked, {
      metadata: { creationTimestamp: ago(hours(1)), resourceVersion: null },
      spec: { renewTime: microTimeAgo(hours(1)) },
    }),
  );

  const { auditLogs } = await life.evidence();
  const diagnosis = await session.diagnose({ auditLogs, subject: life.name });
  expect(diagnosis.findings).toMatchObject([
    { code: 'node-deleted-before-registered', confidence: 'proven', timeline: 'raced-lease' },
  ]);
  expect(diagnosis.causes).toMatchObject([
    { code: 'node-deleted-before-registered', resourceIds: [`leases/kube-node-lease/${life.name}`] },
  ]);
  expect(diagnosis.timelines[0]?.raceWindow).toBeDefined();
  expect(outcomesOf(await sweep(session))).toEqual({ [life.name]: 'deleted' });
  expect(await statusOf(life.lease)).toBe(404);
});

describe('with Karpenter stopped', () => {
  beforeAll(async () => {
    await kubernetes.putBackdated(...karpenterInstallation('1.8.0', { stoppedAgoMs: hours(1) }));
  });

  const repair = async (name: string) => {
    const session = await open();
    return outcomesOf(await session.apply(await session.planRepair(name), { approval: {} }));
  };

  test('a repair restores a finalizer, but does not finish the claim while its kubelet is alive', async () => {
    const { pool, claim, node: registered, lease: heartbeat, vm, nic, name } = machine('general-alive');
    const cordoned = merge(registered, {
      metadata: { finalizers: null },
      spec: { taints: [{ key: 'node.kubernetes.io/unschedulable', effect: 'NoSchedule' }] },
    });
    sandbox.azure.put(nic, vm);
    for (const object of [pool, claim, cordoned, heartbeat]) await kubernetes.putBackdated(object);

    expect(await repair(name)).toEqual({ [name]: 'repaired' });
    expect((await kubernetes.request('GET', kubernetes.pathOf(registered))).body.metadata.finalizers).toEqual([
      FINALIZER,
    ]);

    await kubernetes.request('DELETE', kubernetes.pathOf(claim));
    await expect(repair('general-alive')).rejects.toMatchObject({
      kind: 'refused',
      fix: { sentence: expect.stringContaining('kubelet is alive') },
    });
    expect([await statusOf(claim), await statusOf(registered), sandbox.azure.has(vm.id)]).toEqual([200, 200, true]);
  });

  test('a repair finishes the claim of a silent kubelet without leaking its Lease', async () => {
    const { claim, vm, name } = addMachine(sandbox, 'general-abandoned');
    silenceKubelet(sandbox.cluster, name);
    const [silent, heartbeat] = [sandbox.cluster.get('nodes', name)!, sandbox.cluster.get('leases', name)!];
    for (const object of [claim, silent, heartbeat]) await kubernetes.putBackdated(object);

    await kubernetes.request('DELETE', kubernetes.pathOf(claim));
    expect(await repair('general-abandoned')).toEqual({ 'general-abandoned': 'repaired' });
    expect([await statusOf(claim), await statusOf(silent), sandbox.azure.has(vm.id)]).toEqual([404, 404, false]);
    await collected(heartbeat);
  });
});
