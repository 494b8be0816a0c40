import type { Verdict } from '../../engine/model/verdict.ts';
import { kindsLeftOut } from '../../engine/scan/coverage.ts';
import { leftovers, type ScanReport } from '../../engine/scan/report.ts';
import type { Connection } from '../connect/connection.ts';
import { unknownRetiredCluster } from './names.ts';
import type { Scanned } from './scanner.ts';

/** What makes a scan fail a pipeline. */
export interface Gate {
  /** Orphans, and whatever a retired cluster left. */
  onLeaks: boolean;
  verdicts: readonly Verdict[];
}

/** A retired cluster has no orphans, since all that it left is held for review. */
export function failsGate(report: ScanReport, gate: Gate): boolean {
  // A kind whose lists an older role lacks is all `unknown`, which must not fail a script that never asked for it.
  const leftOut = kindsLeftOut(report.coverage);
  const resources = report.resources.filter(({ kind }) => !leftOut.has(kind));
  if (resources.some(({ verdict }) => gate.verdicts.includes(verdict))) return true;
  if (!gate.onLeaks) return false;
  return resources.some(({ verdict }) => verdict === 'orphan') || leftovers({ ...report, resources }).length > 0;
}

/**
 * A name that nothing bears may be that of something that went and left nothing, so it is only a notice.
 * One that is a typo for a name that was seen must not pass a gate.
 */
export function mistypedName({ scan, report, narrowed }: Scanned, connection: Connection): string | undefined {
  const unknown = [...(narrowed?.unknownNames ?? []), unknownRetiredCluster(scan, connection)];
  return report.complete ? unknown.find((name) => name?.meant !== undefined)?.notice : undefined;
}
