import { namespacedName } from '../../../common/ids.ts';
import { withCommand } from '../../../common/next-step.ts';
import { commandLine, lastSegment } from '../../../common/text.ts';
import { optionalIsoTime, parseTime } from '../../../common/time.ts';
import { valueOf } from '../../../engine/model/facts.ts';
import { GRACE, linkTo, type Kind, type Write } from '../../../engine/model/kind.ts';
import type { Resource } from '../../../engine/model/resource.ts';
import type { Target } from '../../../engine/model/target.ts';
import { clear, objection, type Answer } from '../../../engine/model/verdict.ts';
import { volumeClaims } from '../../kubernetes/volume-claims.ts';
import { checkVolumeUse, describeUnclaimed, VOLUME_WITNESS, type DiskState } from '../../kubernetes/volume-use.ts';
import { parseAddress } from '../address.ts';
import { GCP_SIDE, type ComputeDeletion } from '../descriptor.ts';
import { checkCluster, diskBinding, usersOf, type DiskBinding } from './binding.ts';
import { disks, lastAttachedAt, type Disk } from './descriptor.ts';
import { clusterIdsOf, isBootDisk, originOf, type Origin } from './marks.ts';
import { diskBilling } from './prices.ts';
import { snapshotDisk } from './snapshot.ts';
import { ALL_PODS, checkClaim, checkPods, volumesOf } from './users.ts';

const CONSOLE = 'https://console.cloud.google.com/compute/disksDetail';
const PASSING_STATES = ['CREATING', 'RESTORING', 'DELETING'];

/** A retained disk looks just like a leak, and another cluster or a restore may need it, so none is ever an orphan. */
export const gceDisk: Kind<Disk, DiskBinding> = {
  name: 'gce-disk',
  singular: 'disk',
  plural: 'disks',
  side: GCP_SIDE,
  holdsData: true,
  canBackUp: true,
  grace: GRACE.disk,
  candidates: disks,
  witnesses: [VOLUME_WITNESS, { source: volumeClaims }],
  binding: diskBinding,
  describe: describeDisk,

  judge(disk, context) {
    const { facts, binding } = context;
    const origin = originOf(disk);
    const volumes = volumesOf(disk, facts);
    const volumeName = valueOf(volumes)?.[0].metadata.name ?? origin.volume;
    const state = {
      id: disk.id,
      madeFor: volumeName,
      attachment: { check: 'Attachment', source: disks.name, ...answerState(disk) },
      ownAttachment: ownAttachmentOf(disk, binding),
      lastAttachedAt: lastAttachedAt(disk),
    };
    const use = checkVolumeUse(volumes, state, context);
    const marks = { check: 'Marks', source: 'marks', ...answerMarks(disk, origin, context.target) };
    const assessment = {
      ...use,
      reason: marks.found,
      lastActiveAt: state.lastAttachedAt,
      chain: [
        ...(origin.claim
          ? [{ type: 'PersistentVolumeClaim', name: namespacedName(origin.claim), state: 'named' } as const]
          : []),
        ...(volumeName ? [linkTo('PersistentVolume', volumeName, volumes)] : []),
      ],
    };
    // This cluster may use a disk that was made by hand, or by another cluster.
    if (volumes.state === 'found' || state.ownAttachment) return assessment;
    if (!origin.isVolume) return { ...assessment, checks: [marks, ...use.checks] };

    const checks = [marks, ...checkCluster(disk, binding), ...use.checks, checkClaim(origin, facts)];
    if (checks.some(({ verdict }) => verdict === 'in-use' || verdict === 'foreign')) return { ...assessment, checks };
    const inline = checkPods(disk, facts);
    return {
      ...assessment,
      checks: inline ? [...checks, inline.check] : checks,
      questions: [ALL_PODS],
      gap: binding.unbound ?? inline?.gap,
    };
  },

  nextWrite: (disk, _context, { snapshotFirst, done }) =>
    snapshotFirst && done.length === 0 ? snapshotDisk(disk) : deleteDisk(disk),
};

function describeDisk(disk: Disk): Resource {
  const { name, project, location } = disk.address;
  const { claim, volume, isVolume } = originOf(disk);
  return {
    kind: gceDisk.name,
    id: disk.id,
    name,
    uid: disk.uid,
    // A disk that was attached after its snapshot may hold data that the snapshot lacks.
    revision: optionalIsoTime(lastAttachedAt(disk)),
    otherNames: [claim && namespacedName(claim), claim?.name, volume],
    namespace: claim?.namespace,
    group: lastSegment(location),
    marks: disk.labels,
    createdAt: parseTime(disk.creationTimestamp),
    isIrreplaceable: isVolume,
    billing: diskBilling(disk),
    portalUrl: `${CONSOLE}/${location}/disks/${name}?project=${encodeURIComponent(project)}`,
  };
}

/** Always an objection: `review` is the most that a disk can be. */
function answerMarks(disk: Disk, { isVolume, claim }: Origin, target: Target): Answer {
  if (isBootDisk(disk)) return objection('foreign', 'It is the boot disk of a GKE node, which its node pool manages.');
  if (!isVolume) return objection('foreign', 'Kubernetes did not make it.');
  const origin = claim ? `was made for claim ${namespacedName(claim)}` : 'was made by Kubernetes';
  const doubt = clusterIdsOf(disk).length === 0 ? ' Nothing proves which cluster made it.' : '';
  return objection('review', describeUnclaimed(origin, target) + doubt);
}

function answerState({ users: [user], status, asyncPrimaryDisk, asyncSecondaryDisks = {} }: Disk): Answer {
  if (user) return objection('in-use', `It is attached to instance ${lastSegment(user)}.`);
  if (asyncPrimaryDisk) {
    return objection('in-use', `It is a replica of disk ${lastSegment(asyncPrimaryDisk.disk ?? 'in another region')}.`);
  }
  const [replica] = Object.keys(asyncSecondaryDisks);
  if (replica) return objection('in-use', `It is replicated to disk ${lastSegment(replica)}.`);
  if (!status) return objection('unknown', 'Compute Engine gave no status for it. Scan again.');
  const shown = `Compute Engine shows it as ${status}`;
  if (PASSING_STATES.includes(status)) return objection('in-flight', `${shown}: look again in a few minutes.`);
  if (status === 'READY' || status === 'FAILED') return clear(`${shown}, and attached to nothing.`);
  return objection('unknown', `${shown}, so its users may not be listed. Scan again later.`);
}

function ownAttachmentOf(disk: Disk, { namedInstances }: DiskBinding): DiskState['ownAttachment'] {
  const users = usersOf(disk);
  const instance = parseAddress(users[0]);
  if (!instance || !users.every((user) => namedInstances.has(user))) return undefined;
  const { name, project, zone } = instance;
  const flags = { project, zone, disk: disk.address.name, 'disk-scope': !disk.address.zone && 'regional' };
  const command = commandLine('gcloud compute instances detach-disk', flags, [name]);
  return { machine: `instance ${name}`, detach: (sentence) => withCommand(sentence, command) };
}

function deleteDisk({ address, uid }: Disk): Write<ComputeDeletion> {
  const summary = `Delete disk ${address.name} in ${lastSegment(address.location)}`;
  return { side: GCP_SIDE, summary, last: true, request: { address, uid } };
}
