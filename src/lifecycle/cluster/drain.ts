import { valueOf, type Facts, type Index } from '../../engine/model/facts.ts';
import { seenItems } from '../../engine/model/source.ts';
import { MINUTE } from '../../common/time.ts';
import { objectId } from '../../providers/kubernetes/object.ts';
import { hasEnded, isOwnedBy, pods, podsByNode, type Pod } from '../../providers/kubernetes/pods.ts';
import { persistentVolumes, type KubeNode } from '../../providers/kubernetes/sources.ts';
import { deletedAt, DISRUPTION_TAINTS } from './karpenter.ts';
import { volumeAttachments, type VolumeAttachment } from './sources.ts';

/** Karpenter stops waiting for a pod this long after it should have ended. */
const STUCK_TERMINATING_MS = MINUTE;

export const attachmentsByNode: Index<VolumeAttachment> = {
  source: volumeAttachments,
  keysOf: (attachment) => attachment.spec.nodeName,
};

/** Whether Karpenter's drain waits for it. */
export function isWaitedFor(pod: Pod, node: KubeNode, now: number): boolean {
  return !hasEnded(pod) && isDrainable(pod, node, now);
}

/** What a Node's termination still waits for. Nothing if that cannot be told. */
export function whatHolds(
  facts: Facts,
  node: KubeNode,
  now: number,
): { pods: Pod[]; attachments: VolumeAttachment[] } | undefined {
  const onNode = facts.byOwnKey(podsByNode, node.metadata.name);
  if (onNode.state === 'unreadable') return undefined;
  const all = valueOf(onNode) ?? [];
  const waiting = all.filter((pod) => isWaitedFor(pod, node, now));
  if (waiting.length > 0) return { pods: waiting, attachments: [] };

  const attached = facts.byKey(attachmentsByNode, node.metadata.name);
  if (attached.state === 'unreadable') return undefined;
  // A pod that is never drained never gives its volume back, so Karpenter does not wait for that one.
  const staying = new Set(all.filter((pod) => !isDrainable(pod, node, now)).flatMap(volumeClaimsOf));
  const attachments: VolumeAttachment[] = [];
  for (const attachment of valueOf(attached) ?? []) {
    const name = attachment.spec.source.persistentVolumeName;
    if (!name) continue;
    const volume = facts.byId(persistentVolumes, objectId(persistentVolumes.type, { name }));
    if (volume.state === 'unreadable' && staying.size > 0) return undefined;
    const claim = valueOf(volume)?.spec.claimRef;
    if (!staying.has(`${claim?.namespace ?? ''}/${claim?.name ?? ''}`)) attachments.push(attachment);
  }
  return { pods: [], attachments };
}

/** The pods that were seen on a Node, also in a partial list. */
export function podsSeenOn(facts: Facts, node: KubeNode): readonly Pod[] {
  const found = facts.byOwnKey(podsByNode, node.metadata.name);
  if (found.state !== 'unreadable') return valueOf(found) ?? [];
  return seenItems(facts.read(pods)).filter((pod) => pod.spec.nodeName === node.metadata.name);
}

function isDrainable(pod: Pod, node: KubeNode, now: number): boolean {
  const isStuck = now - (deletedAt(pod) ?? now) > STUCK_TERMINATING_MS;
  return !isStuck && !isOwnedBy(pod, 'Node') && !toleratesDisruption(pod, node);
}

function toleratesDisruption(pod: Pod, node: KubeNode): boolean {
  const isOld = node.spec.taints.some(({ key }) => key === DISRUPTION_TAINTS.v1beta1.key);
  const taint = isOld ? DISRUPTION_TAINTS.v1beta1 : DISRUPTION_TAINTS.v1;
  return pod.spec.tolerations.some(
    ({ key, operator, value = '', effect }) =>
      (!effect || effect === taint.effect) &&
      (!key || key === taint.key) &&
      (operator === 'Exists' || (key === taint.key && value === taint.value)),
  );
}

/** Each as `namespace/name`. */
export function volumeClaimsOf(pod: Pod): string[] {
  const { namespace = 'default', name } = pod.metadata;
  return pod.spec.volumes
    .filter((volume) => !volume.gcePersistentDisk)
    .map((volume) => `${namespace}/${volume.persistentVolumeClaim?.claimName ?? `${name}-${volume.name ?? ''}`}`);
}
