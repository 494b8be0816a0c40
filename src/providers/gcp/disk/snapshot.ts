// The snapshot that a disk gets before its delete, and the way back from it.
import { commandLine, lastSegment } from '../../../common/text.ts';
import type { Backup } from '../../../engine/model/backup.ts';
import type { Write } from '../../../engine/model/kind.ts';
import type { Address } from '../address.ts';
import { GCP_SIDE, type ComputeDeletion } from '../descriptor.ts';
import { lastAttachedAt, typeOf, type Disk } from './descriptor.ts';
import { CSI_DRIVER } from './marks.ts';

const MAX_NAME_LENGTH = 63;
/** gcloud takes a leading `-` for a flag, and a terminal would not show all else as it is. */
const PASSABLE_DESCRIPTION = /^(?!-)[ -~]+$/;

export interface SnapshotRequest {
  snapshotOf: ComputeDeletion;
  snapshot: Address;
}

export function snapshotDisk(disk: Disk): Write<SnapshotRequest> {
  const { address, uid } = disk;
  const { project } = address;
  const name = snapshotName(disk);
  const id = `projects/${project}/global/snapshots/${name}`;
  const snapshot = { id, project, location: 'global', collection: 'snapshots', name };
  return {
    side: GCP_SIDE,
    summary: `Snapshot disk ${address.name} as ${name}`,
    last: false,
    request: { snapshotOf: { address, uid }, snapshot },
    backup: backupOf(disk, snapshot),
  };
}

/** The same for as long as the data cannot have changed, so that a second try finds the first one's snapshot. */
function snapshotName(disk: Disk): string {
  const suffix = `-flotsam-${BigInt(disk.uid).toString(36).slice(-8)}-${(lastAttachedAt(disk) ?? 0).toString(36)}`;
  return disk.address.name.slice(0, MAX_NAME_LENGTH - suffix.length) + suffix;
}

/** Left out, each setting would be a default: another type, one zone, or Google's key. */
function backupOf(disk: Disk, { id, name }: Address): Backup {
  const { project, zone, location } = disk.address;
  const { description = '' } = disk;
  const flags = {
    project,
    ...(zone
      ? { zone }
      : { region: lastSegment(location), 'replica-zones': disk.replicaZones.map(lastSegment).join() }),
    'source-snapshot': name,
    type: typeOf(disk),
    'provisioned-iops': disk.provisionedIops,
    'provisioned-throughput': disk.provisionedThroughput,
    'kms-key': disk.diskEncryptionKey?.kmsKeyName?.replace(/\/cryptoKeyVersions\/.*/, ''),
    labels: Object.entries(disk.labels)
      .map(([key, value]) => `${key}=${value}`)
      .join(),
    description: PASSABLE_DESCRIPTION.test(description) && description,
  };
  return {
    id,
    name,
    restoreCommand: commandLine('gcloud compute disks create', flags, [disk.address.name]),
    afterRestore: [
      `That brings back the disk as ${disk.id}, and no PersistentVolume. To mount it, create one with driver ` +
        `${CSI_DRIVER} and that as its volumeHandle, and bind a claim to it by volumeName.`,
    ],
    deleteCommand: commandLine('gcloud compute snapshots delete', { project }, [name]),
  };
}
