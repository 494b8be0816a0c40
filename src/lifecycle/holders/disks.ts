// What is known of the disk behind a volume that is on its way out.

import { groupBy } from '../../common/collections.ts';
import { describeObject, idKey } from '../../common/ids.ts';
import { withKubectl } from '../../common/next-step.ts';
import { lastSegment } from '../../common/text.ts';
import type { Index } from '../../engine/model/facts.ts';
import { KEEP_MARK, keepMarkOf } from '../../engine/model/policy.ts';
import { refTo } from '../../providers/kubernetes/object.ts';
import { deletesDisk, retaining } from '../../providers/kubernetes/reclaim.ts';
import { persistentVolumes, type PersistentVolume } from '../../providers/kubernetes/sources.ts';
import { quoted, type RootCause } from './holder.ts';
import type { Inquiry } from './inquiry.ts';
import { volumeClaims, type VolumeClaim } from './sources.ts';

const NO_DELETER = /no deletable volume plugin matched|host_path deleter only supports/;
const NOT_FOUND = /ResourceNotFound|InvalidVolume\.NotFound|Error 404/;

const volumesByDisk: Index<PersistentVolume> = { source: persistentVolumes, keysOf: diskOf };
const claimsByVolume: Index<VolumeClaim> = { source: volumeClaims, keysOf: ({ spec }) => spec.volumeName };

function diskOf({ spec }: PersistentVolume): string | undefined {
  const id =
    spec.csi?.volumeHandle ??
    spec.azureDisk?.diskURI ??
    spec.awsElasticBlockStore?.volumeID ??
    spec.gcePersistentDisk?.pdName;
  return id && idKey(id.replace(/^aws:\/\/[^/]*\//, ''));
}

/** Set when freeing the volume would make its driver delete a disk that somebody still wants. `isAttached`: by Kubernetes. */
export function wantedDisk(inquiry: Inquiry, volume: PersistentVolume, isAttached: boolean): RootCause | undefined {
  const reason = deletesDisk(volume) ? whoWants(inquiry, volume, isAttached) : undefined;
  if (reason === undefined) return undefined;
  const { name } = volume.metadata;
  return {
    cause: `Its driver deletes the disk as soon as it can, yet ${reason}.`,
    step: retaining(name, 'Before you mend anything else, set its reclaim policy to Retain.'),
    confidence: 'proven',
  };
}

function whoWants(inquiry: Inquiry, volume: PersistentVolume, isAttached: boolean): string | undefined {
  const { name, labels, annotations } = volume.metadata;
  const disk = diskOf(volume);
  const twin = inquiry.seenBy(volumesByDisk, disk ?? '').find((each) => each !== volume && !deletesDisk(each));
  if (twin) return `PersistentVolume ${twin.metadata.name} refers to the same disk`;
  const claim = inquiry.seenBy(claimsByVolume, name).find(({ metadata }) => !metadata.deletionTimestamp);
  if (claim) return `${describeObject(refTo(volumeClaims, claim))} asks for this volume by name`;
  if (keepMarkOf({ marks: { ...annotations, ...labels } })) return `the volume is marked ${KEEP_MARK}`;
  const byName = inquiry.once(wantedDisk, () =>
    groupBy(inquiry.world.judgements.values(), ({ resource }) => idKey(lastSegment(resource.id))),
  );
  const judgement = disk && byName.get(lastSegment(disk))?.find(({ resource }) => idKey(resource.id).endsWith(disk));
  if (!judgement) return undefined;
  if (judgement.verdict === 'protected') return 'the disk is protected, which binds Flotsam and not the driver';
  return judgement.verdict === 'in-use' && !isAttached
    ? 'the disk is in use outside Kubernetes, as for a rescue'
    : undefined;
}

/** Set when the error shows that no controller will ever delete the disk. */
export function beyondDeleting(volume: PersistentVolume, error = ''): RootCause | undefined {
  if (!NO_DELETER.test(error)) return lostDisk(volume, error);
  const sentence = 'Set its reclaim policy to Retain. Then clear its storage by hand, and delete the PersistentVolume.';
  const cause = `Kubernetes cannot delete this sort of volume, and no provisioner made it: ${quoted(error)}`;
  return { cause, step: retaining(volume.metadata.name, sentence), confidence: 'proven' };
}

/** Older provisioners take a disk that is already gone for a failure, for ever. */
function lostDisk(volume: PersistentVolume, error: string): RootCause | undefined {
  const { name } = volume.metadata;
  const disk = lastSegment(diskOf(volume) ?? name);
  // The 404 may be for the machine that it was attached to.
  if (!NOT_FOUND.test(error) || !idKey(error).includes(disk) || /virtualMachines|instances\//i.test(error))
    return undefined;
  const step = withKubectl(
    `Confirm in the cloud that disk ${disk} is gone, and is not just in another account. Then nothing can leak: delete the PersistentVolume.`,
    ...['delete', 'pv', name],
  );
  return { cause: `The cloud says that its disk no longer exists: ${quoted(error)}`, step, confidence: 'likely' };
}
