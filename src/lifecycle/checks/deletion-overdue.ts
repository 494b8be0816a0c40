import { checkGaps } from '../../engine/model/facts.ts';
import type { Check } from '../../engine/model/verdict.ts';
import { listed } from '../../common/text.ts';
import { latest, optionalIsoTime } from '../../common/time.ts';
import { podName, pods, podsQuestion, type Pod } from '../../providers/kubernetes/pods.ts';
import { nodeClaims, nodes, persistentVolumes, type KubeNode } from '../../providers/kubernetes/sources.ts';
import { stalledDeletions, type Deletion } from '../cluster/deletions.ts';
import { whatHolds } from '../cluster/drain.ts';
import { deletedAt, hasFinalizer } from '../cluster/karpenter.ts';
import { lastRefusal } from '../cluster/refusals.ts';
import { disruptionBudgets, volumeAttachments } from '../cluster/sources.ts';
import type { World } from '../cluster/world.ts';
import { quoteRefusal } from '../logs/blame.ts';
import { forHowLong, machineEvidence, type FallbackCheck, type Observation } from '../observation.ts';
import { explainedDeletions } from './explained.ts';

const CODE = 'deletion-overdue';
/** What the findings that explain a deletion need to be read whole. */
const HOLDERS = [nodeClaims, nodes, pods, disruptionBudgets, volumeAttachments, persistentVolumes];

/** A deletion that is long due, and that none of the `others` explains. It must not pass for healthy. */
export const deletionOverdue: FallbackCheck = (world, others) => {
  const explained = explainedDeletions(others);
  return stalledDeletions(world)
    .filter(({ about }) => !explained.has(about.timeline))
    .map((deletion) => {
      const waiting = podsWaitedFor(world, deletion);
      const isFinishing = waiting.length > 0 && waiting.every((pod) => deletedAt(pod) !== undefined);
      return isFinishing ? finishing(world, deletion, waiting) : unexplained(world, deletion);
    });
};

function drainingNodes(world: World, { claim, node }: Deletion): readonly KubeNode[] {
  return node ? [node] : claim ? world.nodesOf(claim) : [];
}

function podsWaitedFor(world: World, deletion: Deletion): Pod[] {
  return drainingNodes(world, deletion).flatMap((each) => whatHolds(world.facts, each, world.now)?.pods ?? []);
}

/** A watch lists no pods, and asks for those of each draining Node. */
function unreadHolders(world: World, deletion: Deletion): Check[] {
  const isAnswered = ({ metadata }: KubeNode): boolean =>
    world.facts.answerTo(podsQuestion(metadata.name))?.status === 'ok';
  const draining = drainingNodes(world, deletion);
  const hasPods = draining.length > 0 && draining.every(isAnswered);
  return checkGaps('What holds it', world.facts, hasPods ? HOLDERS.filter((source) => source !== pods) : HOLDERS);
}

function describe(world: World, { about: { object }, deleting }: Deletion): string {
  return `${object.kind} ${object.name} has been deleting${forHowLong(world, deletedAt(deleting))}`;
}

/** Its last pods have been evicted, and are using their own grace. */
function finishing(world: World, deletion: Deletion, waiting: readonly Pod[]): Observation {
  const names = listed(waiting.map(podName));
  return {
    code: CODE,
    severity: 'info',
    confidence: 'proven',
    ...deletion.about,
    isRoutine: true,
    summary: `${describe(world, deletion)}, and waits for ${names} to shut down.`,
    cause: 'Karpenter lets an evicted pod use its whole termination grace period.',
    remedy: 'Nothing needs doing yet.',
    evidence: [{ check: 'Pods', source: pods.name, found: `Evicted and within their grace: ${names}.` }],
    healsAt: optionalIsoTime(latest(...waiting.map(deletedAt))),
  };
}

function unexplained(world: World, deletion: Deletion): Observation {
  const { deleting, about, claim, node } = deletion;
  const { kind, source = '' } = about.object;
  const { state, evidence } = world.controller;
  const gaps = [...unreadHolders(world, deletion), ...(state === 'unknown' ? evidence : [])];
  const unread = listed(gaps.map((gap) => gap.source));
  const held = hasFinalizer(deleting) ? 'still has Karpenter’s finalizer' : 'is still there';
  const refusal = lastRefusal(world, claim, node);
  const search = unread ? `Diagnose it where ${unread} can be read.` : 'Look for its name in Karpenter’s log.';
  return {
    code: CODE,
    severity: 'warning',
    confidence: 'proven',
    ...about,
    summary: `${describe(world, deletion)}.` + (refusal ? ` ${quoteRefusal(refusal.error)}` : ''),
    cause: unread
      ? `A pod that cannot be evicted, a volume, the cloud or a stalled Karpenter holds it. Which one cannot be told without ${unread}.`
      : 'No PodDisruptionBudget, annotation or volume holds it, so Karpenter should have finished.',
    remedy: `${refusal ? (refusal.blame?.remedy ?? 'Fix what the error names.') : search} Leave the finalizer in place.`,
    evidence: [
      { check: kind, source, found: `It was deleted at ${deleting.metadata.deletionTimestamp ?? ''} and ${held}.` },
      ...(refusal ? [refusal.evidence] : []),
      ...machineEvidence(world.machine(claim?.status.providerID ?? node?.spec.providerID)),
      ...gaps,
    ],
  };
}
