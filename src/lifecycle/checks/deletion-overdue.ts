import { checkGaps } from '../../engine/model/facts.ts';
import { listed } from '../../common/text.ts';
import type { KubeObject } from '../../providers/kubernetes/object.ts';
import { pods } from '../../providers/kubernetes/pods.ts';
import { nodeClaims, nodes, persistentVolumes, type KubeNode } from '../../providers/kubernetes/sources.ts';
import { whatHolds } from '../cluster/drain.ts';
import { deletedAt, hasFinalizer } from '../cluster/karpenter.ts';
import { disruptionBudgets, volumeAttachments } from '../cluster/sources.ts';
import { TERMINATION_MS } from '../cluster/termination.ts';
import type { World } from '../cluster/world.ts';
import { aboutClaim, aboutNode, forHowLong, type Observation } from '../observation.ts';

/** The findings that say why a deletion has not finished. */
const EXPLANATIONS = ['drain-blocked', 'volume-wait', 'cloud-delete-failing', 'controller-absent', 'instance-gone'];
/** What they need to be read whole. */
const HOLDERS = [nodeClaims, nodes, pods, disruptionBudgets, volumeAttachments, persistentVolumes];

type About = Pick<Observation, 'object' | 'timeline'>;

/** A deletion that is long due, and that none of the `others` explains. It must not pass for healthy. */
export function deletionOverdue(world: World, others: readonly Observation[]): Observation[] {
  const explained = new Set(others.filter(({ code }) => EXPLANATIONS.includes(code)).map(({ timeline }) => timeline));
  const isOverdue = (object: KubeObject): boolean =>
    hasFinalizer(object) && world.ageOf(deletedAt(object) ?? world.now) >= TERMINATION_MS;
  const claims = world.claims.filter(isOverdue);
  const claimed = new Set(claims.map(({ status }) => status.nodeName));
  return [
    ...claims
      .filter(({ status }) => status.nodeName === undefined || !explained.has(status.nodeName))
      .filter((claim) => !world.nodesOf(claim).some((node) => isFinishing(world, node)))
      .map((claim) => observe(world, claim, aboutClaim(claim))),
    ...world.nodes
      .filter((node) => isOverdue(node) && !claimed.has(node.metadata.name) && !isFinishing(world, node))
      .map((node) => observe(world, node, aboutNode(world, node))),
  ].filter(({ timeline }) => !explained.has(timeline));
}

/** Its last pods have been evicted, and are using their own grace. */
function isFinishing({ facts, now }: World, node: KubeNode): boolean {
  const waiting = whatHolds(facts, node, now)?.pods ?? [];
  return waiting.length > 0 && waiting.every((pod) => deletedAt(pod) !== undefined);
}

function observe(world: World, deleting: KubeObject, about: About): Observation {
  const { kind, name, source = '' } = about.object;
  const { state, evidence } = world.controller;
  const gaps = [...checkGaps('What holds it', world.facts, HOLDERS), ...(state === 'unknown' ? evidence : [])];
  const unread = listed(gaps.map((gap) => gap.source));
  const found = `It was deleted at ${deleting.metadata.deletionTimestamp ?? ''} and still has Karpenter’s finalizer.`;
  return {
    code: 'deletion-overdue',
    severity: 'warning',
    confidence: 'proven',
    ...about,
    summary: `${kind} ${name} has been deleting${forHowLong(world, deletedAt(deleting))}.`,
    cause: unread
      ? `A pod that cannot be evicted, a volume, the cloud or a stalled Karpenter holds it. Which one cannot be told without ${unread}.`
      : 'No PodDisruptionBudget, annotation or volume holds it, so Karpenter should have finished.',
    remedy: `${unread ? 'Diagnose it where those can be read' : 'Look for its name in Karpenter’s log'}. Leave the finalizer in place.`,
    evidence: [{ check: kind, source, found }, ...gaps],
  };
}
