// What a sweep would do with each resource. It asks the planner, so that the two cannot disagree.

import { idKey, type ResourceRef } from '../../common/ids.ts';
import type { ScanReport } from '../../engine/scan/report.ts';
import { planSweep } from '../../engine/sweep/plan.ts';
import type { Fate } from '../../report/subnet-documents.ts';
import { isSuspect } from '../watch/suspects.ts';

/** By `idKey`. What is wanted or another's has no entry. */
export type Fates = ReadonlyMap<string, Fate>;

export function fatesOf(report: ScanReport): Fates {
  const { resources } = report;
  const fates = new Map<string, Fate>();
  // A machine's NIC is in use, and shares the machine's fate.
  const settle = (fate: Fate, wholes: readonly (ResourceRef & { takes: ResourceRef[] })[]): void => {
    for (const { id } of wholes.flatMap((whole) => [whole, ...whole.takes]))
      if (!fates.has(idKey(id))) fates.set(idKey(id), fate);
  };
  settle('orphans', planSweep(report, resources).items);
  settle('in-grace', planSweep(report, resources, { wait: true }).items);
  settle('in-grace', resources.filter(isSuspect));
  for (const fate of ['review', 'blocked', 'unknown', 'protected'] as const) {
    settle(
      fate,
      resources.filter(({ verdict, pending }) => verdict === fate || pending?.verdict === fate),
    );
  }
  return fates;
}
