// Disks and older load balancers do not bear a cluster's UID. They are proved a retired cluster's by a tag or an id that another resource repeats.

import { groupBy } from '../../../common/collections.ts';
import type { Facts } from '../../../engine/model/facts.ts';
import { seenItems } from '../../../engine/model/source.ts';
import type { Prover } from '../../teardown.ts';
import { disks } from '../disk/descriptor.ts';
import { bearsIdOf } from '../disk/marks.ts';
import { graphOf } from '../load-balancer/graph.ts';
import { isMarked } from '../load-balancer/part.ts';
import { ownOf } from './own.ts';

export function proversOf(cluster: string, facts: Facts): Prover[] {
  const { negs, parts, nodeTag } = ownOf(cluster, facts);
  const tagged = parts.filter(({ item }) => item.targetTags?.includes(nodeTag ?? ''));
  // It ties the UID to the node tag, whichever of them was declared.
  const tie = tagged.find(({ mark }) => mark.cluster !== undefined);
  const provers = [
    tie,
    negs.find(({ address }) => address.name.startsWith('k8s1-')),
    ...[...groupBy(tagged, ({ mark }) => mark.uid).values()].map(([first]) => first),
  ];
  const ownDisks = seenItems(facts.read(disks)).filter((disk) => nodeTag !== undefined && bearsIdOf(nodeTag, disk));
  const proves = facts
    .derive(graphOf)
    .parts.filter(isMarked)
    .flatMap(({ id, mark }) => (mark.cluster === undefined || cluster === nodeTag ? id : []));
  const byTag = cluster === nodeTag ? proves : [...proves, ...ownDisks.map(({ id }) => id)];
  return provers.flatMap((prover) => (prover ? { id: prover.id, proves: prover === tie ? byTag : proves } : []));
}
