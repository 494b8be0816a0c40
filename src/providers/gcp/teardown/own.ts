// What bears a retired cluster's marks, whatever its verdict.

import type { Facts } from '../../../engine/model/facts.ts';
import { seenItems } from '../../../engine/model/source.ts';
import { graphOf } from '../load-balancer/graph.ts';
import { identityOf } from '../load-balancer/identity.ts';
import { clusterHash } from '../load-balancer/names.ts';
import { isMarked, type MarkedPart } from '../load-balancer/part.ts';
import { negs, type Neg } from '../neg/descriptor.ts';
import { describedCluster } from '../neg/ownership.ts';

export interface Own {
  negs: Neg[];
  /** Those with its UID or its `ingress-uid` in their names, or its node tag among their targets. */
  parts: MarkedPart[];
  nodeTag?: string;
}

/** `retiredCluster` is a kube-system UID or a node tag. */
export function ownOf(retiredCluster: string, facts: Facts): Own {
  // The time matters only to Nodes, and it has none.
  const { cluster, nodeTag, uids } = identityOf(facts, { mode: 'live', retiredCluster }, 0);
  const isOwn = ({ mark, item }: MarkedPart): boolean =>
    mark.cluster === undefined
      ? uids.some((uid) => uid.slice(0, 8) === mark.uid?.slice(0, 8)) ||
        item.targetTags?.includes(nodeTag ?? '') === true
      : mark.cluster === cluster;
  return {
    negs: seenItems(facts.read(negs)).filter((neg) => clusterHash(describedCluster(neg) ?? '') === cluster),
    parts: facts.derive(graphOf).parts.filter(isMarked).filter(isOwn),
    nodeTag,
  };
}
