import * as z from 'zod';
import { lastSegment } from '../../../common/text.ts';
import { latest, parseTime } from '../../../common/time.ts';
import { READ_STAGE } from '../../../engine/model/source.ts';
import { LOST_VOLUME } from '../../kubernetes/leaks.ts';
import { listOf, optional, optionalText, textMap, type ItemOf } from '../../kubernetes/object.ts';
import { computeDescriptor, type ComputeDescriptor } from '../descriptor.ts';

/** Compute Engine writes a 64-bit number as text. */
const count = optional(z.coerce.number());

const described = computeDescriptor(
  {
    name: 'gce-disks',
    stage: READ_STAGE.cloudPart,
    collections: [{ name: 'disks', gcloud: 'disks', iamTypes: { zones: 'disks', regions: 'disks' } }],
    plural: 'disks',
    explainLeak: () => LOST_VOLUME,
  },
  {
    creationTimestamp: optionalText,
    lastAttachTimestamp: optionalText,
    lastDetachTimestamp: optionalText,
    description: optionalText,
    labels: textMap,
    status: optionalText,
    type: optionalText,
    sizeGb: count,
    provisionedIops: count,
    provisionedThroughput: count,
    replicaZones: listOf(z.string()),
    users: listOf(z.string()),
    diskEncryptionKey: optional(z.object({ kmsKeyName: optionalText })),
    asyncPrimaryDisk: optional(z.object({ disk: optionalText })),
    /** By the link of each secondary disk. */
    asyncSecondaryDisks: optional(z.record(z.string(), z.object({}))),
  },
);

export type Disk = ItemOf<typeof described>;

export const disks: ComputeDescriptor<Disk> = {
  ...described,
  backupBilling: ({ sizeGb }) => (sizeGb ? { sku: 'pd-snapshot', quantity: sizeGb } : undefined),
};

export function typeOf({ type }: Disk): string | undefined {
  return type && lastSegment(type);
}

/** When it was last attached or detached. Its data cannot have changed since, unless it is attached. */
export function lastAttachedAt({ lastAttachTimestamp, lastDetachTimestamp }: Disk): number | undefined {
  return latest(parseTime(lastAttachTimestamp), parseTime(lastDetachTimestamp));
}
