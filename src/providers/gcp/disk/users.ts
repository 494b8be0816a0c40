// What in the cluster uses a disk, or is about to.
import { namespacedName } from '../../../common/ids.ts';
import { lastSegment } from '../../../common/text.ts';
import { ask, valueOf, type Facts, type Index, type Lookup, type Question } from '../../../engine/model/facts.ts';
import { gapOf, type Gap } from '../../../engine/model/source.ts';
import { clear, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import { objectId } from '../../kubernetes/object.ts';
import { podName, pods, type Pod } from '../../kubernetes/pods.ts';
import { persistentVolumes, type PersistentVolume } from '../../kubernetes/sources.ts';
import { volumeClaims, type VolumeClaim } from '../../kubernetes/volume-claims.ts';
import type { Disk } from './descriptor.ts';
import type { Origin } from './marks.ts';

/** The longest list of a cluster, so it is read only once a disk is in question. */
export const ALL_PODS: Question = { source: pods, by: 'list', value: '' };

const HANDLE = /^projects\/([^/]+)\/((?:zones|regions)\/([^/]+))\/disks\/[^/]+$/;
/** The driver looks for the disk itself. A project's number cannot be compared with its ID. */
const ANY_PROJECT = /^(UNSPECIFIED|\d+)$/;
const ANY_PLACE = /^(UNSPECIFIED|multi-zone)$/;

const volumesByDiskName: Index<PersistentVolume> = {
  source: persistentVolumes,
  keysOf: ({ spec }) => spec.gcePersistentDisk?.pdName ?? lastSegment(spec.csi?.volumeHandle ?? ''),
};
const podsByDiskName: Index<Pod> = {
  source: pods,
  keysOf: ({ spec }) => spec.volumes.map(({ gcePersistentDisk }) => gcePersistentDisk?.pdName),
};
export const claimsByUid: Index<VolumeClaim> = { source: volumeClaims, keysOf: ({ metadata }) => metadata.uid };

/** A name is unique only in its zone, so a volume refers to the disk unless it plainly says another place. */
export function volumesOf(disk: Disk, facts: Facts): Lookup<readonly [PersistentVolume, ...PersistentVolume[]]> {
  const named = facts.byKey(volumesByDiskName, disk.address.name);
  if (named.state !== 'found') return named;
  const [first, ...rest] = named.value.filter(({ spec }) => mayMean(spec.csi?.volumeHandle, disk));
  return first ? { ...named, value: [first, ...rest] } : { source: named.source, state: 'missing' };
}

function mayMean(handle: string | undefined, { address, labels }: Disk): boolean {
  const [, project, location, place = ''] = HANDLE.exec(handle ?? '') ?? [];
  if (project === undefined) return true;
  const isEverywhere = ANY_PLACE.test(place) || 'goog-gke-multi-zone' in labels;
  return (project === address.project || ANY_PROJECT.test(project)) && (isEverywhere || location === address.location);
}

/** A claim without a volume is being provisioned or restored, or has lost its volume and may get it back. */
export function checkClaim(origin: Origin, facts: Facts): Check {
  const { claim, claimUid } = origin;
  const byUid = facts.byKey(claimsByUid, claimUid);
  const owner = valueOf(byUid)?.[0];
  const namesake = claim && valueOf(facts.byId(volumeClaims, objectId(volumeClaims.type, claim)));
  const answer = (): Answer => {
    if (owner) return objection('in-use', `It was made for ${titleOf(owner)}, which still exists.`);
    return namesake ? answerNamesake(namesake, origin) : clear('No PersistentVolumeClaim that it was made for exists.');
  };
  return ask('PersistentVolumeClaim', byUid, { found: answer, missing: answer });
}

/** A StatefulSet makes its claim again under the same name, and that one gets a disk of its own. */
function answerNamesake(claim: VolumeClaim, { volume, claimUid }: Origin): Answer {
  const { volumeName } = claim.spec;
  const isSuccessor = claimUid !== undefined && volumeName === `pvc-${claim.metadata.uid}` && volumeName !== volume;
  return isSuccessor
    ? clear(`${titleOf(claim)} was made again, and has a volume of its own, ${volumeName}.`)
    : objection('in-use', `Its description names ${titleOf(claim)}, which exists.`);
}

function titleOf({ metadata }: VolumeClaim): string {
  return `PersistentVolumeClaim ${namespacedName(metadata)}`;
}

/** Nothing until the engine has put that question, as it does before any verdict is given. */
export function checkPods(disk: Disk, facts: Facts): { check: Check; gap?: Gap } | undefined {
  if (!facts.answerTo(ALL_PODS) && facts.read(pods).status !== 'ok') return undefined;
  const answered = facts.answering(ALL_PODS);
  const check = ask('Pods', answered.byKey(podsByDiskName, disk.address.name), {
    found: ([pod]) => objection('in-use', `Pod ${podName(pod)} names it as an inline volume.`),
    missing: () => clear('No pod names it as an inline volume.'),
  });
  return { check, gap: gapOf(answered.read(pods)) };
}
