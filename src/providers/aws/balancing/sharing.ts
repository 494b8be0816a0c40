// Another cluster may bind a target group, and only its targets show that.
import { listed } from '../../../common/text.ts';
import { valueOf, type Facts, type Index } from '../../../engine/model/facts.ts';
import { seenItems } from '../../../engine/model/source.ts';
import { targetHealth } from '../descriptors/elb-details.ts';
import { enis, type Eni } from '../descriptors/eni.ts';
import { instances } from '../descriptors/instance.ts';
import type { TargetGroup } from '../descriptors/target-group.ts';
import { clusterNamesOf } from '../marks.ts';
import { clustersOf } from './marks.ts';

const enisByAddress: Index<Eni> = {
  source: enis,
  keysOf: (eni) => eni.PrivateIpAddresses.flatMap(({ PrivateIpAddress }) => PrivateIpAddress ?? []),
};

/** Says so if a target is an instance of another cluster, or an address on one. It shows only as far as the facts do. */
export function signOfSharing(group: TargetGroup, facts: Facts): string | undefined {
  const health = facts.answering({ source: targetHealth, by: 'id', value: group.id }).read(targetHealth);
  const targets = seenItems(health).flatMap(({ id, targets }) => (id === group.id ? targets : []));
  const instanceIds = targets.flatMap(({ id }) => [
    id,
    ...(valueOf(facts.byKey(enisByAddress, id)) ?? []).flatMap(({ VpcId, Attachment }) =>
      VpcId === group.VpcId ? (Attachment?.InstanceId ?? []) : [],
    ),
  ]);
  const others = instanceIds
    .flatMap((id) => valueOf(facts.byId(instances, id)) ?? [])
    .flatMap((instance) => (instance.isGone ? [] : clusterNamesOf(instance)))
    .filter((name) => !clustersOf(group).includes(name));
  return others.length > 0
    ? `It has targets in cluster ${listed([...new Set(others)])}, which may bind it.`
    : undefined;
}
