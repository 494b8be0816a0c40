import type { Judgement } from '../../engine/scan/judge.ts';
import type { Cause } from '../diagnosis.ts';
import type { Observation } from '../observation.ts';

/** How resources of one kind come to leak. */
export interface LeakExplanation extends Pick<Cause, 'code' | 'confidence' | 'explanation' | 'remedy'> {
  /** Follows a count: `435 NICs` + `from failed VM creates`. */
  origin: string;
  /** It leaks long after it was made, so creation times say nothing about the incident. */
  leaksLater?: boolean;
}

export interface Clues {
  /** The race that leaked it, where a check has found one. */
  race?: Observation;
  hasKarpenter: boolean;
  isRetired: boolean;
  /** An audit log shows its Lease being made again. */
  isAudited: boolean;
}

const RETIRED: LeakExplanation = {
  code: 'cluster-deleted',
  confidence: 'likely',
  origin: 'left by a deleted cluster',
  explanation: 'The cluster was removed before its controllers had deleted what they made.',
  remedy: 'Before deleting a cluster, delete its NodePools, Services and Ingresses, and wait until they are gone.',
};

const LOST_CLAIM: LeakExplanation = {
  code: 'claim-lost',
  confidence: 'possible',
  origin: 'left by a NodeClaim that went first',
  explanation:
    'The claim’s finalizer was removed by hand, or the claim was deleted before its launch was recorded. ' +
    'Karpenter collects such a machine within minutes, so its collector is stopped, denied or blind to it.',
  remedy:
    'Delete the machine, then check that Karpenter is running and may delete machines. Its logs can name the race.',
};

const FAILED_CREATE: LeakExplanation = {
  code: 'failed-vm-create',
  confidence: 'likely',
  origin: 'from failed VM creates',
  explanation:
    'Karpenter makes a NIC before its VM. When the VM cannot be created, Azure reserves the NIC for 3 minutes and ' +
    'refuses Karpenter’s clean-up, and then the claim goes away.',
  remedy:
    'Sweep them, fix the quota or capacity that failed the creates, and run Karpenter for Azure v0.7.2 or later (in 0.6, v0.6.2).',
};

const LOST_VOLUME: LeakExplanation = {
  code: 'volume-outlived-pv',
  confidence: 'possible',
  origin: 'left by a removed PersistentVolume',
  leaksLater: true,
  explanation: 'The PersistentVolume was retained on purpose, or was deleted before its driver had deleted the disk.',
  remedy: 'Ask the owner of the data. In future, delete the PVC and let the PersistentVolume go by itself.',
};

const LOST_NEG: LeakExplanation = {
  code: 'neg-not-collected',
  confidence: 'possible',
  origin: 'left by a removed Service or port',
  leaksLater: true,
  explanation:
    'GKE could not delete the endpoint group, usually because a backend service still used it, or had lost its record of it.',
  remedy: 'Take an endpoint group out of its backend services before deleting its Service.',
};

const BY_KIND = new Map<string, LeakExplanation>([
  ['azure-nic', FAILED_CREATE],
  ['azure-disk', LOST_VOLUME],
  ['aws-volume', LOST_VOLUME],
  ['gce-neg', LOST_NEG],
  ['svcneg', LOST_NEG],
  [
    'azure-public-ip',
    {
      code: 'address-outlived-service',
      confidence: 'possible',
      origin: 'left by a removed Service',
      explanation:
        'The Service went before the cloud controller had released its address, as when its finalizer is removed by hand.',
      remedy: 'Let a LoadBalancer Service finish deleting by itself.',
    },
  ],
  [
    'aws-eni',
    {
      code: 'instance-died-mid-attach',
      confidence: 'likely',
      origin: 'from instances that ended between two calls of the VPC CNI',
      explanation:
        'The CNI creates, attaches and marks an ENI for deletion in separate calls. An instance that ends in between leaves it behind.',
      remedy: 'Sweep them, and leave the CNI’s own clean-up on (do not set DISABLE_LEAKED_ENI_CLEANUP).',
    },
  ],
]);

const STRAY_OS_DISK: LeakExplanation = {
  code: 'disk-outlived-vm',
  confidence: 'possible',
  origin: 'left by a deleted or failed VM',
  explanation: 'An OS disk normally goes with its VM, and Karpenter has no collector for one that stays.',
  remedy: 'Delete the disks.',
};

/** Nothing for a resource that no controller is known to have made. */
export function explanationOf(judgement: Judgement, clues: Clues): LeakExplanation | undefined {
  const { kind, chain = [], verdict } = judgement;
  if (clues.isRetired) return RETIRED;
  if (clues.race) return raceTheory(clues.race);
  if (kind.name === 'node-lease') return leaseTheory(clues);
  if (verdict !== 'orphan' && chain.length === 0) return undefined;
  if (kind.isMachine) return LOST_CLAIM;
  if (kind.name === 'azure-nic' && verdict !== 'orphan') return undefined;
  if (kind.name === 'azure-disk' && chain.some(({ type }) => type === 'NodeClaim')) return STRAY_OS_DISK;
  return BY_KIND.get(kind.name);
}

function raceTheory({ code, confidence, cause }: Observation): LeakExplanation {
  const isLaunch = code === 'launch-terminate-race';
  return {
    code,
    confidence,
    origin: isLaunch
      ? 'from the race between launch and termination'
      : 'from the race between registration and deletion',
    explanation: cause,
    remedy: 'Sweep them, and run Karpenter v1.1.0 or later.',
  };
}

function leaseTheory({ hasKarpenter, isAudited }: Clues): LeakExplanation {
  const blame = !hasKarpenter
    ? 'Karpenter is not installed, and is not the cause.'
    : isAudited
      ? 'The audit log shows this, and does not show that Karpenter’s registration race was behind it.'
      : 'A Lease does not say who deleted its Node: only a log can.';
  return {
    code: 'node-deleted-while-running',
    confidence: isAudited ? 'proven' : 'likely',
    origin: 'from Nodes deleted under a running kubelet',
    explanation: `Before Kubernetes 1.29, a kubelet whose Node is gone makes its Lease again without an owner. ${blame}`,
    remedy: 'Sweep them, and upgrade the nodes to 1.29 or later. Until then, stop a machine before deleting its Node.',
  };
}
