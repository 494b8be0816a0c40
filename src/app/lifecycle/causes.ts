import { idKey } from '../../engine/model/resource.ts';
import type { Scan } from '../../engine/scan/scan.ts';
import { findCauses } from '../../lifecycle/causes/causes.ts';
import type { Cause } from '../../lifecycle/diagnosis.ts';
import { observe } from '../../lifecycle/findings.ts';
import { worldOf } from './world.ts';

export function causeOf({ causes }: { causes: readonly Cause[] }, resourceId: string): Cause | undefined {
  const key = idKey(resourceId);
  return causes.find(({ resourceIds }) => resourceIds.some((id) => idKey(id) === key));
}

/** What a scan alone suggests, with no further read. A diagnosis, which has logs and versions, can say more. */
export function likelyCauses({ scan }: { scan: Scan }): Cause[] {
  const world = worldOf(scan);
  return findCauses(world, observe(world));
}
