import { withKubectl } from '../../common/next-step.ts';
import { listed } from '../../common/text.ts';
import { EVERY_TYPE } from '../../providers/kubernetes/contents.ts';
import type { KubeObject, KubeSource } from '../../providers/kubernetes/object.ts';
import { pods } from '../../providers/kubernetes/pods.ts';
import { namespaces, nodeClaims, nodes, persistentVolumes } from '../../providers/kubernetes/sources.ts';
import { deletedAt } from '../cluster/karpenter.ts';
import { volumeAttachments } from '../cluster/sources.ts';
import { withCautions } from './cautions.ts';
import { heldByFinalizers } from './finalizers.ts';
import type { Holder, RootCause } from './holder.ts';
import type { Found, Inquiry } from './inquiry.ts';
import { FOREGROUND_FINALIZER } from './known-finalizers.ts';
import { deletionProtection, failingInGroup, heldInCloud } from './load-balancers.ts';
import { deletingClaim, deletingNode } from './machines.ts';
import { terminatingNamespace } from './namespace.ts';
import { deletingPod } from './pods.ts';
import { deletingSnapshot } from './snapshots.ts';
import { volumeClaims, volumeSnapshots } from './sources.ts';
import { deletingVolumeClaim, leavingVolume, lingeringAttachment } from './volumes.ts';

/** The findings of a cloud's own checks that tell why one of its records is held. */
const CLOUD_CAUSES = ['neg-finalizer-stuck', 'load-balancer-held'];

type Follower = (inquiry: Inquiry, item: never) => Holder;

const by = <T extends KubeObject>(
  source: KubeSource<T>,
  follower: (inquiry: Inquiry, item: T) => Holder,
): [KubeSource, Follower] => [source, follower];

/** The types whose controllers wait for other objects. Any other is held by its finalizers alone. */
const FOLLOWERS = new Map([
  by(namespaces, terminatingNamespace),
  by(nodeClaims, deletingClaim),
  by(nodes, deletingNode),
  by(pods, deletingPod),
  by(volumeClaims, deletingVolumeClaim),
  by(persistentVolumes, leavingVolume),
  by(volumeSnapshots, deletingSnapshot),
  by(volumeAttachments, lingeringAttachment),
]);

/** The whole chain of a stuck object, with its steps as users are to read them. */
export function explain(inquiry: Inquiry, found: Found): Holder | undefined {
  const [holder] = inquiry.follow(found);
  return holder && withCautions(holder, inquiry.now);
}

export function follow(inquiry: Inquiry, found: Found): Holder {
  const follower = FOLLOWERS.get(found.source);
  const holder = follower
    ? follower(inquiry, found.item as never)
    : heldByFinalizers(inquiry, found, {
        waitsFor: [...dependentsOf(inquiry, found), ...failingInGroup(inquiry, found), ...heldInCloud(inquiry, found)],
        root: cloudCause(inquiry, found) ?? deletionProtection(inquiry, found),
      });
  const { namespace } = found.ref;
  return namespace !== undefined && isGone(inquiry, namespace) ? { ...holder, root: stranding(namespace) } : holder;
}

function cloudCause(inquiry: Inquiry, { ref, metadata }: Found): RootCause | undefined {
  const root = inquiry.explained(CLOUD_CAUSES, ref);
  return root && { ...root, cause: `It keeps the finalizer ${listed(metadata.finalizers)}. ${root.cause}` };
}

function dependentsOf(inquiry: Inquiry, { ref, metadata }: Found): Holder[] {
  if (!metadata.finalizers.includes(FOREGROUND_FINALIZER) || ref.namespace === undefined) return [];
  return inquiry
    .contentsOf(ref.namespace, [EVERY_TYPE])
    .filter((each) => deletedAt(each.item) !== undefined)
    .filter((each) => each.metadata.ownerReferences.some(({ uid }) => uid !== undefined && uid === metadata.uid))
    .flatMap((each) => inquiry.follow(each));
}

/** A list without kube-system was narrowed, and shows nothing gone. */
export function isGone(inquiry: Inquiry, namespace: string): boolean {
  const stateOf = (name: string): string => inquiry.named(namespaces, { name }).state;
  return stateOf(namespace) === 'missing' && stateOf('kube-system') === 'found' && stateOf('default') === 'found';
}

export function stranding(namespace: string): RootCause {
  return {
    cause: `Namespace ${namespace} is gone, most likely because its finalizer was removed by force. What was left in it can be listed, and no longer changed.`,
    step: withKubectl(
      'Create the namespace again, so that controllers can finish with what is in it. Then delete it the ordinary way.',
      ...['create', 'namespace', namespace],
    ),
    confidence: 'likely',
  };
}
