// A race rests in part on what was not seen. A gap is often noticed late, and then takes that back.
import { SECOND } from '../../common/time.ts';
import { nodeClaims, nodes } from '../../providers/kubernetes/sources.ts';
import { launchSpan } from './instances.ts';
import { overlaps, type Blindness } from './periods.ts';
import { earlyDeletions, launchRaces } from './races.ts';
import type { Recording } from './recording.ts';
import type { Transition } from './transitions.ts';

/** A kubelet can make its Lease just before its Node, so an ownerless one is believed only after this. */
export const LEASE_SETTLES_MS = 2 * SECOND;

/** Whether the gap may hide a Node that followed the Lease. */
export function wasBlindToNode(gap: Blindness, { at }: Transition): boolean {
  return gap.source === nodes.name && overlaps(gap, { from: at, to: at + LEASE_SETTLES_MS });
}

/** They are steps of a race's story, since that outlasts the files which hold the gaps. */
export function doubtsFrom(recording: Recording, gap: Blindness, at: number): Transition[] {
  const instances = launchRaces(recording)
    .filter(({ sighting }) => sighting.instance.tie === 'only-claim' && gap.source === nodeClaims.name)
    .filter(({ gone, sighting }) => overlaps(gap, launchSpan(gone, sighting.createdAt ?? sighting.at, sighting.at)))
    .map(({ sighting }) => sighting);
  const leases = earlyDeletions(recording).flatMap(({ remade }) =>
    remade && wasBlindToNode(gap, remade) ? remade : [],
  );
  return [...instances, ...leases].map((each) => ({ ...each, at, step: 'doubted', isInferred: undefined }));
}
