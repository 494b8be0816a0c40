// Which objects are worth following.

import { valueOf } from '../../engine/model/facts.ts';
import { EVERY_TYPE, otherObjects } from '../../providers/kubernetes/contents.ts';
import type { KubeSource } from '../../providers/kubernetes/object.ts';
import { pods, podsByNode } from '../../providers/kubernetes/pods.ts';
import { RECLAIM_LIMIT_MS } from '../../providers/kubernetes/reclaim.ts';
import {
  gateways,
  ingresses,
  namespaces,
  nodes,
  persistentVolumes,
  services,
  type PersistentVolume,
} from '../../providers/kubernetes/sources.ts';
import { deletedAt, hasFinalizer } from '../cluster/karpenter.ts';
import { volumeAttachments } from '../cluster/sources.ts';
import { leavingClaimsOf } from './cautions.ts';
import { STUCK_AFTER_MS } from './duties.ts';
import { foundIn, type Found, type Inquiry } from './inquiry.ts';
import { volumeClaims, type VolumeClaim } from './sources.ts';
import { attachmentsOf, awaitsReclaim, releasedAt } from './volumes.ts';

/** Where an overview looks. Each comes before what can hold it, so that a holder is reported in that chain alone. */
export const WATCHED_SOURCES: readonly KubeSource[] = [
  namespaces,
  nodes,
  services,
  ingresses,
  persistentVolumes,
  volumeClaims,
  volumeAttachments,
];

/** Since when an object should have been on its way out. A release that has no time is taken to be old. */
export function dueSince({ source, item }: Found): number | undefined {
  const volume = item as PersistentVolume;
  return source === persistentVolumes && awaitsReclaim(volume) ? (releasedAt(volume) ?? -Infinity) : deletedAt(item);
}

export function limitOf({ source }: Found): number {
  return source === persistentVolumes ? RECLAIM_LIMIT_MS : STUCK_AFTER_MS;
}

function isOverdue({ now }: Inquiry, found: Found): boolean {
  return now - (dueSince(found) ?? now) >= limitOf(found);
}

export function overdue(inquiry: Inquiry): Found[] {
  // Few clusters serve Gateways and an older role cannot list them, so doing without them is not worth a gap.
  const watched = [...WATCHED_SOURCES, gateways].flatMap((source) =>
    inquiry.seen(source).map((item) => foundIn(source, item)),
  );
  const hasOthers = inquiry.seen(otherObjects).length > 0;
  const others = hasOthers ? inquiry.everything().filter(({ source }) => source === otherObjects) : [];
  // Karpenter's own Nodes have limits and checks of their own.
  return [...watched, ...others].filter((each) => isOverdue(inquiry, each) && !hasFinalizer(each.item));
}

/** Asked about a namespace that is not being deleted, a user means what is in it. */
export function overdueIn(inquiry: Inquiry, namespace: string): Found[] {
  inquiry.consult(namespaces, services, ingresses, volumeClaims, pods);
  return inquiry
    .contentsOf(namespace, [EVERY_TYPE])
    .filter((each) => isOverdue(inquiry, each))
    .sort((left, right) => Number(left.source === pods) - Number(right.source === pods));
}

/** A claim, its volume and that volume's attachments go together. A Node brings one pod whose chain warns of all its disks. */
export function related(inquiry: Inquiry, { source, item, ref }: Found): Found[] {
  if (source === nodes) {
    const waiting = inquiry.seenBy(podsByNode, ref.name).filter((pod) => deletedAt(pod) !== undefined);
    return waiting
      .filter((pod) => leavingClaimsOf(inquiry, [pod]).length > 0)
      .slice(0, 1)
      .map((pod) => foundIn(pods, pod));
  }
  if (source === volumeClaims) {
    const volume = valueOf(inquiry.named(persistentVolumes, { name: (item as VolumeClaim).spec.volumeName ?? '' }));
    return volume ? [foundIn(persistentVolumes, volume), ...attachmentsOf(inquiry, volume)] : [];
  }
  if (source !== persistentVolumes) return [];
  const volume = item as PersistentVolume;
  const { namespace, name = '' } = volume.spec.claimRef ?? {};
  const claim = volume.status.phase === 'Bound' && valueOf(inquiry.named(volumeClaims, { namespace, name }));
  return [...(claim ? [foundIn(volumeClaims, claim)] : []), ...attachmentsOf(inquiry, volume)];
}
