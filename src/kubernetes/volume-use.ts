import { ask, type Lookup } from '../engine/facts.ts';
import { clear, objection, type Check } from '../engine/verdict.ts';
import type { PersistentVolume } from './sources.ts';

/** The cluster's half of the rule for a disk: a volume in any phase keeps it. */
export function checkVolumeUse(users: Lookup<readonly [PersistentVolume, ...PersistentVolume[]]>): Check {
  return ask('PersistentVolume', users, {
    found: ([user]) => objection('in-use', describeUser(user)),
    missing: () => clear('No PersistentVolume in this cluster refers to it.'),
  });
}

function describeUser({ metadata, spec: { claimRef }, status }: PersistentVolume): string {
  const claim = claimRef?.name ? `, for claim ${claimRef.namespace ?? ''}/${claimRef.name}` : '';
  return `PersistentVolume ${metadata.name}${status.phase ? ` (${status.phase})` : ''} refers to it${claim}.`;
}
