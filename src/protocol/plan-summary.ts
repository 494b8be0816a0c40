// What the panel says of a plan. The page and its exports both count here, so that they cannot disagree.
import { counted, formatNumber } from '../common/text.ts';
import { formatDuration, SECOND } from '../common/time.ts';
import type { NetworkReport } from '../engine/model/network.ts';
import { doneView, effectsOf, forecastTyping, planView } from '../report/views/plan.ts';
import { describeSent } from '../report/views/results.ts';
import { withoutHolders } from '../report/views/teardown.ts';
import { describeOutcomes } from '../report/wording.ts';
import type { ItemState, PlanHeader, PlanRow } from './panel-plan.ts';

export type PlanGroup = 'planned' | 'skipped' | 'attention';

export interface PlanSummary {
  heading: string;
  sentences: string[];
  /** The share of the rows that has ended, while some have not. */
  progress?: number;
}

const UNDER_WAY: readonly ItemState['status'][] = ['queued', 're-checking', 'writing', 'waiting'];
const NOT_DONE: readonly ItemState['status'][] = ['failed', 'deferred', 'skipped'];

const HEADINGS = {
  'dry-run': 'Re-checking…',
  applying: 'Applying…',
  stopping: 'Stopping…',
  stopped: 'Stopped',
  finished: 'Finished',
};

export function isSweeping(plan: PlanHeader | null | undefined): boolean {
  return plan?.phase === 'applying' || plan?.phase === 'stopping';
}

/** Whether applying the plan now would send it. */
export function isDue({ isTicked, state }: PlanRow): boolean {
  return isTicked && state.isOpen;
}

/** Unticked, so that it was neither sent nor will be. */
export function isLeftOut({ isTicked, state }: PlanRow): boolean {
  return !isTicked && !state.sent && !state.partlyDone && (state.isOpen || state.status === 'skipped');
}

export function planGroups(rows: readonly PlanRow[]): Record<PlanGroup, PlanRow[]> {
  const planned = rows.filter(({ order }) => order !== undefined);
  return {
    planned,
    skipped: rows.filter(({ order }) => order === undefined),
    attention: planned.filter(({ state }) => NOT_DONE.includes(state.status)),
  };
}

/** Each group that is offered, with its count: `Left alone (3)`. */
export function groupTitles({ isRepair }: PlanHeader, groups: Record<PlanGroup, PlanRow[]>): [PlanGroup, string][] {
  const titles: [PlanGroup, string][] = [
    ['planned', 'Planned'],
    ['skipped', 'Left alone'],
  ];
  if (groups.attention.length > 0) titles.push(['attention', isRepair ? 'Not repaired' : 'Not deleted']);
  return titles.map(([group, title]) => [group, `${title} (${formatNumber(groups[group].length)})`]);
}

/** `rows` are the planned ones. */
export function summarizePlan(plan: PlanHeader, rows: readonly PlanRow[]): PlanSummary {
  if (isForecast(plan.phase)) return forecast(plan, rows);
  const isDryRun = plan.phase === 'dry-run';
  const begun = rows.filter((row) => isDryRun || !(isLeftOut(row) || row.state.status.startsWith('would-')));
  const ended = begun.filter(({ state }) => !UNDER_WAY.includes(state.status));
  const done = begun
    .filter(({ state }) => state.status === 'deleted' || state.status === 'repaired')
    .map((row) => ({ ...row, backup: row.state.backup }));
  const sent = rows.filter(({ state }) => state.sent ?? (state.status === 'writing' && plan.phase === 'stopping'));
  const outcomes = begun.map(({ state }) => ({
    outcome: describeStatus(state.status, plan),
    partlyDone: state.partlyDone,
  }));
  return {
    heading: HEADINGS[plan.phase],
    sentences: [
      `${describeOutcomes(outcomes)}.`,
      ...(isDryRun
        ? ['A dry run deletes nothing.']
        : [describeSent(sent) ?? [], effectsOf(doneView(done, plan.kinds))]),
    ].flat(),
    progress: ended.length < begun.length ? ended.length / begun.length : undefined,
  };
}

/** Before a teardown, less what its ticked rows would delete. */
export function remainingHolders(network: NetworkReport, plan: PlanHeader, rows: readonly PlanRow[]): NetworkReport {
  const isGoing = (row: PlanRow): boolean => (isForecast(plan.phase) ? isDue(row) : row.state.status === 'deleted');
  return withoutHolders(
    network,
    rows.filter(isGoing).flatMap((row) => [row, ...row.takes]),
  );
}

export function isForecast(phase: PlanHeader['phase']): phase is 'ready' | 'confirming' {
  return phase === 'ready' || phase === 'confirming';
}

function forecast(plan: PlanHeader, rows: readonly PlanRow[]): PlanSummary {
  const due = rows.filter(isDue);
  const view = planView(due, plan.kinds);
  const heading = plan.isRepair ? `Would make ${counted(due.length, 'repair')}` : `Would delete ${view.what}`;
  if (due.length === 0) return { heading, sentences: [] };
  const estimateMs = Math.max(SECOND, (plan.estimateMs * due.length) / rows.length);
  const duration = `Should take about ${formatDuration(estimateMs)}.`;
  return {
    heading,
    sentences: [...effectsOf(view), duration, ...forecastTyping(due, plan.machineLimit, plan.cluster)],
  };
}

function describeStatus(status: ItemState['status'], { isRepair }: PlanHeader): string {
  if (status === 'writing') return isRepair ? 'repairing' : 'deleting';
  return status === 're-checking' ? status : status.replace('-', ' ');
}
