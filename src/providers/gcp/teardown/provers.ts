// Older load balancers do not bear a cluster's UID. They are proved a retired cluster's by a tag or an id that another resource repeats.

import { groupBy } from '../../../common/collections.ts';
import type { Facts } from '../../../engine/model/facts.ts';
import type { Prover } from '../../teardown.ts';
import { graphOf } from '../load-balancer/graph.ts';
import { isMarked } from '../load-balancer/part.ts';
import { ownOf } from './own.ts';

export function proversOf(cluster: string, facts: Facts): Prover[] {
  const { negs, parts, nodeTag } = ownOf(cluster, facts);
  const tagged = parts.filter(({ item }) => item.targetTags?.includes(nodeTag ?? ''));
  const provers = [
    // It ties the UID to the node tag, whichever of them was declared.
    tagged.find(({ mark }) => mark.cluster !== undefined),
    negs.find(({ address }) => address.name.startsWith('k8s1-')),
    ...[...groupBy(tagged, ({ mark }) => mark.uid).values()].map(([first]) => first),
  ];
  const proves = facts
    .derive(graphOf)
    .parts.filter(isMarked)
    .flatMap(({ id, mark }) => (mark.cluster === undefined || cluster === nodeTag ? id : []));
  return provers.flatMap((prover) => (prover ? { id: prover.id, proves } : []));
}
