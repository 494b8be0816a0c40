import { ask, valueOf, type Facts, type Lookup } from '../../engine/model/facts.ts';
import type { Assessment, Witness } from '../../engine/model/kind.ts';
import { clear, objection, type Check } from '../../engine/model/verdict.ts';
import { absenceNamed } from './lookups.ts';
import { persistentVolumes, type PersistentVolume } from './sources.ts';

export const VOLUME_WITNESS: Witness<unknown> = { source: persistentVolumes, isAskedByName: true };

/** The cluster's half of the rule for a disk: a volume in any phase keeps it. `madeFor` is the one that its tags name. */
export function checkVolumeUse(
  users: Lookup<readonly [PersistentVolume, ...PersistentVolume[]]>,
  madeFor: string | undefined,
  facts: Facts,
): Pick<Assessment, 'absences' | 'namespace'> & { check: Check } {
  return {
    check: ask('PersistentVolume', users, {
      found: ([user]) => objection('in-use', describeUser(user)),
      missing: () => clear('No PersistentVolume in this cluster refers to it.'),
    }),
    absences: absenceNamed(facts, persistentVolumes, madeFor),
    namespace: valueOf(users)?.[0].spec.claimRef?.namespace,
  };
}

function describeUser({ metadata, spec: { claimRef }, status }: PersistentVolume): string {
  const claim = claimRef?.name ? `, for claim ${claimRef.namespace ?? ''}/${claimRef.name}` : '';
  return `PersistentVolume ${metadata.name}${status.phase ? ` (${status.phase})` : ''} refers to it${claim}.`;
}
