// The rows of a watch: what is wrong with it, and what it has found.
import { counted } from '../../common/text.ts';
import { timeOfDay } from '../../common/time.ts';
import { rankFindings } from '../../report/ranking.ts';
import { findingSearch } from '../../report/search.ts';
import { watchView } from '../../report/views/watching.ts';
import type { TargetState } from '../targets.ts';
import { seenUntil } from '../watch-state.ts';
import type { Keyed } from './rows.ts';
import { findingRows } from './stuck.ts';

/** The text above the tree says what is wrong, so the row gives the cause. No filter hides it. */
export function watchRows({ watch, seen }: TargetState): Keyed[] {
  const { state, detail, signedOut } = watch ? watchView(watch, Date.now()) : {};
  const tone = state === 'ended' ? 'error' : 'warning';
  const rows: Keyed[] = [];
  if (detail) rows.push(['watch-problem', { type: 'note', tone, text: detail, signedOut }]);
  if (seen) rows.push(['watch', { type: 'watch' }]);
  return rows;
}

export function watchFindingRows({ seen }: TargetState, filter: string): Keyed[] {
  return findingRows(rankFindings((seen?.diagnosis.findings ?? []).filter(findingSearch(filter))));
}

export function describeWatchFindings(target: TargetState): string[] {
  const { diagnosis } = target.seen ?? {};
  const until = seenUntil(target);
  return [
    ...(until ? [`until ${timeOfDay(until)}`] : []),
    counted(diagnosis?.findings.length ?? 0, 'finding'),
    ...(diagnosis?.complete ? [] : ['incomplete']),
  ];
}
