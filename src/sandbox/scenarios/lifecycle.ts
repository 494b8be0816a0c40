import { karpenterVm } from '../azure/builders.ts';
import { azureProviderId } from '../azure/resources.ts';
import { merge } from '../json.ts';
import { lease } from '../kubernetes/builders.ts';
import { nodeClaim, nodePool, registeredNode } from '../kubernetes/karpenter-builders.ts';
import { machine, type Machine } from '../machines.ts';
import { nameGenerator } from '../names.ts';
import type { Sandbox } from '../sandbox.ts';
import { ago, days, hours, minutes, seconds } from '../time.ts';
import {
  disruptionBudget,
  KARPENTER_POD,
  karpenterEvent,
  karpenterInstallation,
  karpenterPod,
  LEADER_LEASE,
  logLine,
  pod,
  volumeAttachment,
  withConditions,
} from './lifecycle-builders.ts';

/** From before both race fixes, and before the NIC collector. */
const KARPENTER_VERSION = '0.7.0';
export const OLD_KUBELET = 'v1.28.9';
/** A pool of its own, so that no launching claim of another scenario could own its machines. */
export const RACE_POOL = 'spot';
const OLD_LEASES = 12;
const LAUNCH_RACE_AGO_MS = hours(3);
const LEASE_RACE_AGO_MS = hours(2);
const TERMINATION = { controller: 'nodeclaim.termination' };

export interface Lifecycle {
  /** The Leases that a sweep deletes. */
  leakedLeases: string[];
  /** The VM that the launch race left, which a sweep deletes. */
  leakedVm: string;
  /** The claim of each race. Both are gone from the cluster. */
  races: Record<'launch' | 'lease', string>;
  /** The claim or Node that each finding is about. */
  stuck: Record<
    'drainBlocked' | 'volumeWait' | 'neverInitialized' | 'unregistered' | 'nodeless' | 'unprotected' | 'instanceGone',
    string
  >;
}

type NameClaim = () => string;

/** An old Karpenter with both races in its log, the Leases of earlier upgrades, and claims that are stuck. */
export function plantLifecycle(sandbox: Sandbox): Lifecycle {
  const { cluster, azure } = sandbox;
  const generate = nameGenerator(`${sandbox.seed}/lifecycle`);
  const nameClaim = (): string => generate(RACE_POOL);
  cluster.put(nodePool(RACE_POOL, { ageMs: days(60) }), ...karpenterInstallation(KARPENTER_VERSION));
  cluster.put(karpenterPod(cluster.names('nodes')[0] ?? ''));
  cluster.keepRenewing(LEADER_LEASE, KARPENTER_POD.namespace);

  const races = { launch: nameClaim(), lease: nameClaim() };
  const leakedVm = `aks-${races.launch}`;
  azure.put(karpenterVm(leakedVm, { nics: [], ageMs: LAUNCH_RACE_AGO_MS - seconds(6) }));
  const racedLease = lease(`aks-${races.lease}`, {
    ageMs: LEASE_RACE_AGO_MS - seconds(112),
    renewedAgoMs: LEASE_RACE_AGO_MS - seconds(142),
  });
  const oldLeases = Array.from({ length: OLD_LEASES }, (_, index) =>
    lease(`aks-${nameClaim()}`, { ageMs: days(9) + minutes(3 * index) }),
  );
  cluster.put(racedLease, ...oldLeases);
  cluster.setPodLog(KARPENTER_POD, `${[...launchRaceLog(races.launch), ...leaseRaceLog(races.lease)].join('\n')}\n`);

  const leakedLeases = [racedLease, ...oldLeases].map(({ metadata }) => metadata.name).sort();
  return {
    leakedLeases,
    leakedVm,
    races,
    stuck: { ...plantDeleting(sandbox, nameClaim), ...plantBroken(sandbox, nameClaim) },
  };
}

function launchRaceLog(claim: string): string[] {
  const at = (second: number): number => LAUNCH_RACE_AGO_MS - seconds(second);
  return [
    logLine(at(0), 'created nodeclaim', claim, { controller: 'provisioner' }),
    logLine(at(9), 'deleted nodeclaim', claim, { ...TERMINATION, Node: { name: '' }, 'provider-id': '' }),
    logLine(at(41), 'launched nodeclaim', claim, { 'provider-id': azureProviderId(`aks-${claim}`) }),
  ];
}

function leaseRaceLog(claim: string): string[] {
  const at = (second: number): number => LEASE_RACE_AGO_MS - seconds(second);
  const instance = { 'provider-id': azureProviderId(`aks-${claim}`) };
  return [
    logLine(at(0), 'created nodeclaim', claim, { controller: 'provisioner' }),
    logLine(at(38), 'launched nodeclaim', claim, instance),
    logLine(at(84), 'initialized nodeclaim', claim, { ...instance, Node: { name: `aks-${claim}` } }),
    logLine(at(150), 'deleted nodeclaim', claim, { ...TERMINATION, ...instance }),
  ];
}

/** These VMs have no NICs, so that the demo's count of NICs is the fleet's. */
function addBare({ cluster, azure }: Sandbox, built: Machine, changes: Partial<Machine> = {}): string {
  const { name, claim, node, lease: heartbeat } = { ...built, ...changes };
  cluster.put(claim, node, heartbeat);
  cluster.keepRenewing(name);
  azure.put(
    karpenterVm(name, {
      nics: [],
      ageMs: Date.now() - Date.parse(claim.metadata.creationTimestamp ?? '') - seconds(6),
    }),
  );
  return claim.metadata.name;
}

function deleting(built: Machine, forMs: number): Partial<Machine> {
  const deletion = { metadata: { deletionTimestamp: ago(forMs) } };
  const taints = [{ key: 'karpenter.sh/disrupted', effect: 'NoSchedule' }];
  return { claim: merge(built.claim, deletion), node: merge(built.node, { ...deletion, spec: { taints } }) };
}

function plantDeleting(sandbox: Sandbox, nameClaim: NameClaim): Record<'drainBlocked' | 'volumeWait', string> {
  const [draining, detaching] = [machine(nameClaim(), { kubeletVersion: OLD_KUBELET }), machine(nameClaim())];
  const agents = ['kube-proxy', 'azure-cns', 'csi-azuredisk-node'].map((name) =>
    pod(`${name}-x4k7p`, { node: draining.name, namespace: 'kube-system' }),
  );
  sandbox.cluster.put(
    ...agents,
    pod('ledger-0', { node: draining.name, namespace: 'payments', labels: { app: 'ledger' } }),
    disruptionBudget('ledger', { namespace: 'payments' }),
    karpenterEvent(
      draining.node,
      'FailedDraining',
      'Failed to drain node, 4 pods are waiting to be evicted',
      minutes(1),
    ),
    volumeAttachment('csi-7f3a9c1e', {
      node: detaching.name,
      volume: 'pvc-5b1e0c52-search-index',
      error: 'rpc error: code = DeadlineExceeded desc = context deadline exceeded',
    }),
  );
  return {
    drainBlocked: addBare(sandbox, draining, deleting(draining, hours(26))),
    volumeWait: addBare(sandbox, detaching, deleting(detaching, minutes(50))),
  };
}

function plantBroken(sandbox: Sandbox, nameClaim: NameClaim): Omit<Lifecycle['stuck'], 'drainBlocked' | 'volumeWait'> {
  const { cluster, azure } = sandbox;
  const gpu = machine(nameClaim());
  const noDevice = withConditions(
    ['Launched', 'True', days(2) - seconds(40)],
    ['Registered', 'True', days(2) - seconds(95)],
    [
      'Initialized',
      'Unknown',
      days(2) - seconds(110),
      'ResourceNotRegistered',
      'Resource "nvidia.com/gpu" was requested but not registered',
    ],
  );

  const untainted = machine(nameClaim(), { ageMs: minutes(6), kubeletVersion: OLD_KUBELET });
  const outOfOrder = withConditions(
    ['Launched', 'True', minutes(5)],
    [
      'Registered',
      'False',
      minutes(4),
      'UnregisteredTaintNotFound',
      'Invariant violated, karpenter.sh/unregistered taint must be present',
    ],
    ['Initialized', 'True', minutes(3)],
  );
  const bareNode = {
    metadata: { finalizers: null, ownerReferences: null, labels: { 'karpenter.sh/registered': null } },
  };

  const nodeless = machine(nameClaim());
  cluster.put(nodeless.claim);
  azure.put(karpenterVm(nodeless.name, { nics: [] }));

  const reclaimed = nameClaim();
  const lostClaim = nodeClaim(reclaimed, { providerID: azureProviderId(`aks-${reclaimed}`) });
  const staleNode = registeredNode(`aks-${reclaimed}`, lostClaim, { ready: false, owner: undefined });
  cluster.put(staleNode, lease(staleNode.metadata.name, { owner: staleNode, renewedAgoMs: days(1) }));

  const unprotected = machine(nameClaim());
  addBare(sandbox, unprotected, { node: merge(unprotected.node, { metadata: { finalizers: null } }) });
  return {
    neverInitialized: addBare(sandbox, gpu, { claim: merge(gpu.claim, noDevice) }),
    unregistered: addBare(sandbox, untainted, {
      claim: merge(untainted.claim, outOfOrder),
      node: merge(untainted.node, bareNode),
    }),
    nodeless: nodeless.claim.metadata.name,
    unprotected: unprotected.name,
    instanceGone: staleNode.metadata.name,
  };
}
