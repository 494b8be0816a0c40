import type { LeakExplanation } from '../../engine/model/leak.ts';
import { isInGrace, type Judgement } from '../../engine/scan/judge.ts';
import { nodeLeases } from '../../providers/kubernetes/sources.ts';
import { providerOfSide, upgradeTarget } from '../cluster/karpenter-releases.ts';
import type { Observation } from '../observation.ts';

export interface Clues {
  /** The race that leaked it, where a check has found one. */
  race?: Observation;
  hasKarpenter: boolean;
  isRetired: boolean;
  /** An audit log shows its Lease being made again. */
  isAudited: boolean;
  /** A watch saw that. */
  isWatched: boolean;
}

const RETIRED: LeakExplanation = {
  code: 'cluster-deleted',
  confidence: 'likely',
  origin: 'left by a deleted cluster',
  explanation: 'The cluster was removed before its controllers had deleted what they made.',
  remedy: 'Before deleting a cluster, delete its NodePools, Services and Ingresses, and wait until they are gone.',
};

/** Nothing for a resource that no controller is known to have made. */
export function explanationOf(judgement: Judgement, clues: Clues): LeakExplanation | undefined {
  const { kind, chain = [], verdict } = judgement;
  if (clues.isRetired) return RETIRED;
  if (clues.race) return raceTheory(clues.race);
  if (judgement.leak) return judgement.leak;
  if (kind.candidates === nodeLeases) return leaseTheory(clues);
  const isOrphan = verdict === 'orphan' || isInGrace(judgement);
  if (!isOrphan && chain.length === 0) return undefined;
  const leak = kind.candidates.explainLeak?.({
    isOrphan,
    ownerTypes: chain.map(({ type }) => type),
  });
  if (!leak?.isFixedByUpgrade) return leak;
  return {
    ...leak,
    remedy: `${leak.remedy} Run ${upgradeTarget(providerOfSide(kind.candidates.side))}, which collects them.`,
  };
}

function raceTheory({ code, confidence, cause, upgradeTo }: Observation): LeakExplanation {
  const isLaunch = code === 'launch-terminate-race';
  return {
    code,
    confidence,
    origin: isLaunch
      ? 'from the race between launch and termination'
      : 'from the race between registration and deletion',
    datedBy: 'creation',
    explanation: cause,
    remedy: upgradeTo ? `Sweep them, and upgrade to ${upgradeTo}.` : 'Sweep them.',
  };
}

function leaseTheory({ hasKarpenter, isAudited, isWatched }: Clues): LeakExplanation {
  const blame = !hasKarpenter
    ? 'Karpenter is not installed, and is not the cause.'
    : isAudited
      ? 'The audit log shows this, and does not show that Karpenter’s registration race was behind it.'
      : isWatched
        ? 'A watch saw this, and saw no sign of Karpenter’s registration race. Only an audit log can show who deleted the Node.'
        : 'A Lease does not say who deleted its Node: only a log can.';
  return {
    code: 'node-deleted-while-running',
    confidence: isAudited || isWatched ? 'proven' : 'likely',
    origin: 'from Nodes deleted under a running kubelet',
    datedBy: 'creation',
    explanation: `Before Kubernetes 1.29, a kubelet whose Node is gone makes its Lease again without an owner. ${blame}`,
    remedy: 'Sweep them, and upgrade the nodes to 1.29 or later. Until then, stop a machine before deleting its Node.',
  };
}
