// The rows of what is stuck deleting, and of what holds it.
import { groupBy } from '../../common/collections.ts';
import type { LifecycleFinding } from '../../lifecycle/diagnosis.ts';
import { findingSearch } from '../../report/search.ts';
import { chainTree, nameToAsk } from '../../report/views/chain.ts';
import { stuckView } from '../../report/views/stuck.ts';
import type { TargetState } from '../targets.ts';
import { changedAtOf } from '../watch-state.ts';
import type { Keyed, Row } from './rows.ts';

/** Nothing for a retired cluster, or under a filter that nothing stuck passes. */
export function stuckRow({ target, overview }: TargetState, filter: string): Keyed[] {
  if (target.retiredCluster !== undefined) return [];
  const isShown = !filter || (overview && stuckView(overview, undefined).findings.some(findingSearch(filter)));
  return isShown ? [['stuck', { type: 'stuck' }]] : [];
}

export function stuckRows(target: TargetState, filter: string): Keyed[] {
  const { overview, diagnosis, diagnosing } = target;
  const look: Keyed = diagnosing
    ? ['looking', { type: 'note', tone: 'info', text: 'Looking…' }]
    : ['look', { type: 'look' }];
  if (!overview) return [look];
  const { findings, isOutOfDate, unread, nothing } = stuckView(overview, changedAtOf(target), diagnosis);
  const rows: Keyed[] = [];
  if (isOutOfDate) rows.push(look);
  if (unread) rows.push(['unread', { type: 'note', tone: 'warning', text: unread.problem, fix: unread.fix }]);
  if (nothing) rows.push(['nothing', { type: 'note', tone: 'info', text: nothing }]);
  return [...rows, ...findingRows(findings.filter(findingSearch(filter)))];
}

export function findingRows(findings: readonly LifecycleFinding[]): Keyed[] {
  const alike = groupBy(findings, ({ code, object }) => `${code}/${nameToAsk(object)}`);
  return [...alike].flatMap(([key, same]) =>
    same.map((finding, index): Keyed => [`${key}/${index}`, { type: 'finding', finding }]),
  );
}

/** What holds a finding's object or a holder, and at a root cause the next step. */
export function holderRows(row: Row & { type: 'finding' | 'holder' }): Keyed[] {
  const { finding } = row;
  const node = row.type === 'holder' ? row.node : chainTree(finding)[0];
  const rows = (node?.holders ?? []).map((each): Keyed => [
    String(each.index),
    { type: 'holder', finding, node: each },
  ]);
  const step = node?.link.nextStep;
  return step ? [...rows, ['step', { type: 'note', tone: 'info', text: step }]] : rows;
}
