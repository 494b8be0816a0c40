import { instanceIdOf } from '../providers/aws/scope.ts';
import { instances } from '../providers/aws/sources.ts';
import { seenItems } from '../engine/model/source.ts';
import { listed } from '../common/text.ts';
import { nodeClaims, nodes } from '../providers/kubernetes/sources.ts';
import type { Inventory } from './inventory.ts';

const AUTO_MODE_GROUP = 'eks.amazonaws.com';

/**
 * EC2 hides the instances of EKS Auto Mode from a list that does not ask for them. Only a hidden
 * instance in the files shows that theirs did, and so that a missing one is gone.
 */
export function doubtHiddenInstances(inventory: Inventory): void {
  if (seenItems(inventory.read(instances)).some(({ Operator }) => Operator?.HiddenByDefault)) return;
  const providerIds = [
    ...seenItems(inventory.read(nodes))
      .filter(({ metadata }) => metadata.labels[`${AUTO_MODE_GROUP}/compute-type`] === 'auto')
      .map(({ spec }) => spec.providerID),
    ...seenItems(inventory.read(nodeClaims))
      .filter(({ spec }) => spec.nodeClassRef.group === AUTO_MODE_GROUP)
      .map(({ status }) => status.providerID),
  ];
  const ids = new Set(providerIds.flatMap((providerId) => instanceIdOf(providerId ?? '') ?? []));
  const missing = [...ids].filter((id) => !inventory.entry(instances, id));
  if (missing.length === 0) return;
  inventory.doubt(
    instances,
    `The files lack ${listed(missing)} of EKS Auto Mode, whose instances EC2 hides unless it is asked for them. If it was, only a live scan can tell.`,
  );
}
