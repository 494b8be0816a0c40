import { idKey } from '../../common/ids.ts';
import type { ScanReport } from '../../engine/scan/report.ts';
import { findCauses } from '../../lifecycle/causes/causes.ts';
import { causesWithHoldings, findingsWithHoldings, idsOf } from '../../lifecycle/causes/holdings.ts';
import type { Cause, Diagnosis } from '../../lifecycle/diagnosis.ts';
import { observe } from '../../lifecycle/findings.ts';
import { bySize } from '../../report/ranking.ts';
import { needsAttention } from '../../report/verdicts.ts';
import type { Scanned } from '../scan/scanner.ts';
import { worldOf } from './world.ts';

export function causeOf({ causes }: { causes: readonly Cause[] }, resourceId: string): Cause | undefined {
  const key = idKey(resourceId);
  return causes.find((cause) => idsOf(cause).some((id) => idKey(id) === key));
}

/** What a scan and the recorded races suggest, with no further read. A diagnosis, which has logs and versions, can say more. */
export function likelyCauses({ scan, report, narrowed, logIndex }: Scanned): Cause[] {
  const world = worldOf(scan, { logIndex });
  return withHoldings(findCauses(world, observe(world)), narrowed?.wholeReport ?? report);
}

/** Says what each cause and finding holds. Only a report has the prices. */
export function weighed(diagnosis: Diagnosis, report: ScanReport): Diagnosis {
  const findings = findingsWithHoldings(diagnosis, report.resources);
  return { ...diagnosis, findings, causes: withHoldings(diagnosis.causes, report) };
}

function withHoldings(causes: readonly Cause[], { resources }: ScanReport): Cause[] {
  return causesWithHoldings(causes, resources).sort(bySize);
}

/** A diagnosis has logs to go by, so its causes stand for as long as they are about the same resources. */
export function currentCauses(
  scanned: Scanned,
  diagnosis: Diagnosis | undefined,
  likely = likelyCauses(scanned),
): Cause[] {
  if (!diagnosis) return likely;
  const explained = new Set(diagnosis.causes.flatMap((cause) => cause.resourceIds));
  const remaining = scanned.report.resources.filter(({ id, verdict }) => explained.has(id) && needsAttention(verdict));
  const isCurrent =
    remaining.length === explained.size && likely.every((cause) => cause.resourceIds.every((id) => explained.has(id)));
  const inGrace = (causes: readonly Cause[]): string =>
    causes
      .flatMap(({ inGraceIds = [] }) => inGraceIds)
      .sort()
      .join();
  return isCurrent && inGrace(likely) === inGrace(diagnosis.causes) ? diagnosis.causes : likely;
}
