import { isSweeping } from '../../src/protocol/plan-summary.ts';
import { describeOutOfDate } from '../../src/report/views/diagnosis.ts';
import type { Data } from '../state/data.ts';

/** What to say beside anything that comes from the diagnosis, once the target has moved on. */
export function outOfDateWarning({ diagnosis, scan, plan }: Data): string | undefined {
  if (!diagnosis || diagnosis.isOfWatch) return undefined;
  return describeOutOfDate(diagnosis, { scannedAt: scan?.changedAt ?? scan?.scannedAt, isSweeping: isSweeping(plan) });
}
