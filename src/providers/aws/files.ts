import type { ListKey } from '../../common/list-keys.ts';
import type { Notice } from '../../common/next-step.ts';
import { listed } from '../../common/text.ts';
import { seenItems } from '../../engine/model/source.ts';
import type { SavedLists } from '../cloud.ts';
import { nodeClaims, nodes } from '../kubernetes/sources.ts';
import { elbTags } from './descriptors/elb-details.ts';
import { instances } from './descriptors/instance.ts';
import { loadBalancers } from './descriptors/load-balancer.ts';
import { targetGroups } from './descriptors/target-group.ts';
import { instanceIdOf } from './scope.ts';

const AUTO_MODE_GROUP = 'eks.amazonaws.com';

/**
 * EC2 hides the instances of EKS Auto Mode from a list that does not ask for them. Only a hidden
 * instance in the files shows that theirs did, and so that a missing one is gone.
 */
export function doubtHiddenInstances(lists: SavedLists): Notice[] {
  if (seenItems(lists.read(instances)).some(({ Operator }) => Operator?.HiddenByDefault)) return [];
  const providerIds = [
    ...seenItems(lists.read(nodes))
      .filter(({ metadata }) => metadata.labels[`${AUTO_MODE_GROUP}/compute-type`] === 'auto')
      .map(({ spec }) => spec.providerID),
    ...seenItems(lists.read(nodeClaims))
      .filter(({ spec }) => spec.nodeClassRef.group === AUTO_MODE_GROUP)
      .map(({ status }) => status.providerID),
  ];
  const ids = new Set(providerIds.flatMap((providerId) => instanceIdOf(providerId ?? '') ?? []));
  const listedIds = new Set(seenItems(lists.read(instances)).map(({ id }) => id));
  const missing = [...ids].filter((id) => !listedIds.has(id));
  if (missing.length === 0) return [];
  lists.doubt(
    instances,
    `The files lack ${listed(missing)} of EKS Auto Mode, whose instances EC2 hides unless it is asked for them. If it was, only a live scan can tell.`,
  );
  return [];
}

/** The AWS CLI prints load balancers in two lists, and their tags in others. */
export function joinElbLists(lists: SavedLists): void {
  const tags = new Map(seenItems(lists.read(elbTags)).map(({ id, Tags }) => [id, { Tags }]));
  for (const source of [loadBalancers, targetGroups]) lists.amend(source, ({ id }) => tags.get(id));

  const balancers = seenItems(lists.read(loadBalancers));
  const lacks = (key: ListKey, isClassic: boolean): boolean =>
    !lists.hasList(key) && !balancers.some(({ LoadBalancerArn }) => !LoadBalancerArn === isClassic);
  if (lacks('LoadBalancers', false)) lists.doubt(loadBalancers, 'The files lack the list of aws elbv2.');
  if (lacks('LoadBalancerDescriptions', true))
    lists.doubt(loadBalancers, 'The files lack the Classic ones, from aws elb.');
}
