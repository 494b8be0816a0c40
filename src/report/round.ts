// What `sweep --every` adds to each round's report, so that a log of many rounds can be read and summed.
import { isoTime } from '../common/time.ts';
import { OUTCOMES, type Outcome } from '../engine/sweep/result.ts';
import type { PlanResults } from './documents.ts';
import { describeOutcomes } from './wording.ts';

export interface Round {
  /** Where it wrote a journal, this is that sweep's id in the history. */
  id: string;
  /** When it ended. */
  at: string;
  /** Its results, counted by outcome. */
  totals: Record<Outcome, number>;
}

type Ended = Pick<PlanResults, 'results' | 'complete'>;

/** A round that failed has no report. */
export function roundOf(id: string, now: number, report?: Ended): Round {
  const totals = Object.fromEntries(OUTCOMES.map((outcome) => [outcome, 0])) as Round['totals'];
  for (const { outcome } of report?.results ?? []) totals[outcome]++;
  return { id, at: isoTime(now), totals };
}

export function describeRound({ id, at }: Round, report?: Ended): string {
  if (!report) return `Round ${id} failed at ${at}.`;
  const outcomes = report.results.length > 0 ? describeOutcomes(report.results) : 'no results';
  return `Round ${id} ended at ${at}: ${outcomes}.${report.complete === false ? ' Its scan was incomplete.' : ''}`;
}
