// A snapshot is opened where its maker's policy is not, so it carries what that policy protected.
import { basename } from 'node:path';
import { groupBy } from '../../common/collections.ts';
import { protectionOfIds, protectionsCovering, type Policy, type Protection } from '../../engine/model/policy.ts';
import type { Scan } from '../../engine/scan/scan.ts';
import type { Snapshot } from '../../files/snapshot-file.ts';
import { protectable } from '../scan/policy-notices.ts';

const AS_IT_WAS = ' (as of the snapshot)';

/** An entry's text and its folder stay behind: either may say more than the snapshot should. */
export function protectedIn({ judgements }: Scan, { protections }: Policy): NonNullable<Snapshot['protected']> {
  const byOrigin = groupBy([...judgements.values()].flatMap(protectable), (resource) =>
    protectionsCovering(resource, protections).map(({ origin }) => basename(origin).replace(AS_IT_WAS, '')),
  );
  return [...byOrigin].map(([entry, resources]) => ({ entry, ids: [...new Set(resources.map(({ id }) => id))] }));
}

export function protectionsOf(snapshot: Snapshot): Protection[] | undefined {
  return snapshot.protected?.map(({ entry, ids }) => protectionOfIds(ids, entry + AS_IT_WAS));
}
