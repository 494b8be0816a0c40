import { counted, listed } from '../../common/text.ts';
import type { PastSweep } from '../../engine/sweep/history.ts';

/** What keeps a list of sweeps from being the whole journal. */
export function describeHistoryGaps(unreadable: readonly string[], cutShortAt: number | undefined): string[] {
  return [
    ...(unreadable.length > 0
      ? [`These journals could not be read, and were left as they are: ${listed(unreadable)}`]
      : []),
    ...(cutShortAt ? [`These are the newest ${cutShortAt} sweeps. The command line’s history has them all.`] : []),
  ];
}

/** What keeps one sweep's record from being whole. */
export function describeSweepGaps({ status, damagedLines }: Pick<PastSweep, 'status' | 'damagedLines'>): string[] {
  return [
    ...(status === 'interrupted'
      ? ['This sweep was interrupted. Scan to see what is left: running it again is safe.']
      : []),
    ...(damagedLines > 0 ? [`${counted(damagedLines, 'line')} of its journal could not be read.`] : []),
  ];
}
