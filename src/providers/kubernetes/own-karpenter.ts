import { valueOf, type Facts, type Question } from '../../engine/model/facts.ts';
import { seenItems } from '../../engine/model/source.ts';
import { MINUTE, parseTime } from '../../common/time.ts';
import { clear, objection, type Answer, type Check } from '../../engine/model/verdict.ts';
import { liveNodes } from './live-nodes.ts';
import { claimsOfMachine, leaseNamed, NODE_POOL_LABEL } from './lookups.ts';
import { objectId, type KubeObject } from './object.ts';
import { nodeClaims, nodePools, nodes, type KubeNode } from './sources.ts';

const DOUBT = 'so the lack of a claim proves nothing: this may be a virtual cluster, or its claims may have been lost.';
const APPLIED_TOGETHER_MS = 5 * MINUTE;

/**
 * That no claim owns a machine counts only where this cluster's claims are the ones that its Karpenter keeps.
 * A virtual cluster, or a CRD that was installed again, has an empty list beside machines that work.
 */
export function checkOwnKarpenter(
  { nodePool: pool, createdAt }: { nodePool?: string; createdAt?: number },
  facts: Facts,
  now: number,
): { check: Check; questions: Question[] } {
  const question: Question = { source: nodePools, by: 'id', value: objectId(nodePools.type, { name: pool ?? '' }) };
  const nodePool = valueOf(facts.answering(question).byId(nodePools, question.value));
  const fromPool = nodePool && answerNewerPool(nodePool, createdAt, facts);
  const fromClaims = fromPool ? undefined : answerFromClaims(liveNodes(facts, now), facts);
  const answer = fromPool ?? fromClaims ?? answerScaledToZero(pool ?? '', nodePool);
  return {
    check: { check: 'Karpenter', source: (fromClaims ? nodeClaims : nodePools).name, ...answer },
    questions: pool ? [question] : [],
  };
}

/** Removing the CRDs takes NodePools and claims alike, and only the NodePools are applied again. */
function answerNewerPool({ metadata }: KubeObject, launchedAt: number | undefined, facts: Facts): Answer | undefined {
  const madeAt = parseTime(metadata.creationTimestamp) ?? -Infinity;
  // In a cluster that was restored as a whole, every object is newer than the machines, and the claims came too.
  const before = Math.max(launchedAt ?? Infinity, facts.derive(oldestNodeTime));
  if (madeAt <= before + APPLIED_TOGETHER_MS) return undefined;
  return objection(
    'review',
    `NodePool ${metadata.name} was created again after this machine was launched, so its claim may have been lost with the old one.`,
  );
}

function oldestNodeTime(facts: Facts): number {
  return seenItems(facts.read(nodes)).reduce(
    (oldest, { metadata }) => Math.min(oldest, parseTime(metadata.creationTimestamp) ?? Infinity),
    Infinity,
  );
}

function answerScaledToZero(pool: string, nodePool: KubeObject | undefined): Answer {
  return nodePool
    ? clear(`Its NodePool ${pool} is in this cluster.`)
    : objection('review', `The cluster shows no launched NodeClaim and no NodePool ${pool}, ${DOUBT}`);
}

function answerFromClaims(live: readonly KubeNode[], facts: Facts): Answer | undefined {
  if (live.some((node) => valueOf(claimsOfMachine(facts, node.spec.providerID)))) {
    return clear("This cluster's NodeClaims own its live Nodes.");
  }
  const unclaimed = live.find(({ metadata }) => NODE_POOL_LABEL in metadata.labels);
  if (unclaimed)
    return objection(
      'review',
      `No live Node has a NodeClaim, not even Karpenter's ${unclaimed.metadata.name}, ${DOUBT}`,
    );
  if (seenItems(facts.read(nodeClaims)).some(({ status }) => status.providerID)) {
    return objection('review', "No NodeClaim has a live Node, so the claims may be another cluster's, restored here.");
  }
  if (live.some(({ metadata }) => valueOf(leaseNamed(facts, metadata.name)))) return undefined;
  return objection('review', `No kubelet holds a Lease in this cluster, ${DOUBT}`);
}
