import * as z from 'zod';
import type { Index, Question } from '../../engine/model/facts.ts';
import { READ_STAGE } from '../../engine/model/source.ts';
import { keepingAnnotations, kubeSource, listOf, optional, optionalText, section, type ItemOf } from './object.ts';

export const DO_NOT_DISRUPT = 'karpenter.sh/do-not-disrupt';

export const pods = keepingAnnotations(
  [DO_NOT_DISRUPT],
  kubeSource(
    {
      group: '',
      versions: ['v1'],
      kind: 'Pod',
      plural: 'pods',
      stage: READ_STAGE.clusterOwner,
      keyField: 'spec.nodeName',
    },
    {
      spec: section({
        nodeName: optionalText,
        tolerations: listOf(
          z.object({ key: optionalText, operator: optionalText, value: optionalText, effect: optionalText }),
        ),
        volumes: listOf(
          z.object({
            name: optionalText,
            persistentVolumeClaim: optional(z.object({ claimName: z.string() })),
            ephemeral: optional(z.object({})),
            gcePersistentDisk: optional(z.object({ pdName: optionalText })),
          }),
        ).transform((volumes) =>
          volumes.filter((volume) => volume.persistentVolumeClaim ?? volume.ephemeral ?? volume.gcePersistentDisk),
        ),
      }),
      status: section({
        phase: optionalText,
        startTime: optionalText,
        conditions: listOf(z.object({ type: z.string(), status: z.string() })).transform((conditions) =>
          conditions.filter((condition) => condition.type === 'Ready'),
        ),
      }),
    },
  ),
);

export type Pod = ItemOf<typeof pods>;

export const podsByNode: Index<Pod> = { source: pods, keysOf: (pod) => pod.spec.nodeName };

/** Asks for one Node's pods, since a cluster's may take longer to list than evidence lasts. */
export function podsQuestion(node: string): Question {
  return { source: pods, by: 'key', value: node };
}

export function podName({ metadata }: Pod): string {
  return `${metadata.namespace ?? 'default'}/${metadata.name}`;
}

/** A pod that a user would miss: running, and neither a DaemonSet's nor static. */
export function isWorkload(pod: Pod): boolean {
  return !hasEnded(pod) && !isOwnedBy(pod, 'DaemonSet') && !isOwnedBy(pod, 'Node');
}

export function hasEnded({ status }: Pod): boolean {
  return status.phase === 'Succeeded' || status.phase === 'Failed';
}

export function isOwnedBy({ metadata }: Pod, kind: string): boolean {
  return metadata.ownerReferences.some((owner) => owner.kind === kind);
}
