// The snapshot that a volume gets before its delete, and the way back from it.
import { commandLine, listed } from '../../common/text.ts';
import type { Backup } from '../../engine/model/backup.ts';
import type { Write } from '../../engine/model/kind.ts';
import { AWS_SIDE } from './descriptors/descriptor.ts';
import type { Volume } from './descriptors/volume.ts';

/** EC2 chooses a snapshot's id, so a dry run has none to give. */
const NO_ID_YET = 'SNAPSHOT_ID';
/** On the other types the size sets these, and EC2 refuses them. */
const TYPES_WITH_IOPS = ['gp3', 'io1', 'io2'];
const TYPES_WITH_THROUGHPUT = ['gp3'];

export interface SnapshotRequest {
  snapshotOf: Volume;
  region: string;
}

export function snapshotVolume(request: SnapshotRequest): Write<SnapshotRequest> {
  const summary = `Snapshot volume ${request.snapshotOf.id}`;
  return { side: AWS_SIDE, summary, last: false, request, backup: backupOf(request, NO_ID_YET) };
}

/** How a later run knows the snapshot. A tag would take one more permission. */
export function descriptionOf(volumeId: string): string {
  return `Made by Flotsam before deleting ${volumeId}`;
}

export function backupOf(
  { snapshotOf: volume, region }: SnapshotRequest,
  id: string,
  earlierIds: string[] = [],
): Backup {
  // Only AWS may set a tag that starts so.
  const Tags = Object.entries(volume.tags).flatMap(([Key, Value]) => (/^aws:/i.test(Key) ? [] : { Key, Value }));
  return {
    id,
    name: id,
    restoreCommand: commandLine('aws ec2 create-volume', {
      region,
      'snapshot-id': id,
      'availability-zone': volume.zone,
      'volume-type': volume.VolumeType,
      iops: TYPES_WITH_IOPS.includes(volume.VolumeType) && volume.Iops,
      throughput: TYPES_WITH_THROUGHPUT.includes(volume.VolumeType) && volume.Throughput,
      'multi-attach-enabled': volume.MultiAttachEnabled,
      'tag-specifications': Tags.length > 0 && asciiJson([{ ResourceType: 'volume', Tags }]),
    }),
    afterRestore: [
      'That makes a volume with a new id, and no PersistentVolume. To mount it, create one with driver ebs.csi.aws.com ' +
        'and that id as its volumeHandle, and bind a claim to it by volumeName.',
      ...(earlierIds.length > 0
        ? [`Flotsam's earlier snapshots of the volume stay too, and can be deleted: ${listed(earlierIds, Infinity)}.`]
        : []),
    ],
    deleteCommand: commandLine('aws ec2 delete-snapshot', { region, 'snapshot-id': id }),
  };
}

/** Unlike the AWS CLI's shorthand, JSON can hold any tag. Escaped, it also passes through a terminal unchanged. */
function asciiJson(value: unknown): string {
  return JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
