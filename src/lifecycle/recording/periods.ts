// Which time a recording speaks for.
import { isoTime } from '../../common/time.ts';
import type { RecordingReport } from '../diagnosis.ts';

export interface Span {
  from: number;
  to: number;
}

/** A time in which one watch could not see one list. Without `to`, it lasted to the end of its period. */
export interface Blindness {
  source: string;
  from: number;
  to?: number;
}

/** A time in which one watch ran. */
export interface Period extends Span {
  gaps: Blindness[];
}

/** A gap is told when it opens, and again when it has closed. */
export function withGap(gaps: readonly Blindness[], gap: Blindness): Blindness[] {
  return [...gaps.filter(({ source, from }) => source !== gap.source || from !== gap.from), gap];
}

export function wasWatched(periods: readonly Period[], source: string, span: Span): boolean {
  const seen = periods.flatMap((period) => sighted(period, source));
  return seen.some(({ from, to }) => from <= span.to && span.to <= to) && without(span, seen).length === 0;
}

export function overlaps({ from, to = Infinity }: Blindness, span: Span): boolean {
  return from < span.to && to > span.from;
}

/** What one watch missed is no gap if another saw it. */
export function coverageOf(periods: readonly Period[]): Pick<RecordingReport, 'from' | 'to' | 'gaps'> {
  if (periods.length === 0) return { gaps: [] };
  const whole = { from: Math.min(...periods.map(({ from }) => from)), to: Math.max(...periods.map(({ to }) => to)) };
  const unwatched = without(whole, periods);
  const sources = new Set(periods.flatMap(({ gaps }) => gaps.map(({ source }) => source)));
  const blind = [...sources].flatMap((source) => {
    const seen = periods.flatMap((period) => sighted(period, source));
    return without(whole, [...unwatched, ...seen]).map((span) => ({ ...span, source }));
  });
  const gaps: (Span & { source?: string })[] = [...unwatched, ...blind];
  return {
    from: isoTime(whole.from),
    to: isoTime(whole.to),
    gaps: gaps
      .sort((left, right) => left.from - right.from)
      .map(({ source, from, to }) => ({ source, since: isoTime(from), until: isoTime(to) })),
  };
}

function sighted(period: Period, source: string): Span[] {
  const gaps = period.gaps.filter((gap) => gap.source === source);
  return without(
    period,
    gaps.map(({ from, to = period.to }) => ({ from, to })),
  );
}

function without(whole: Span, holes: readonly Span[]): Span[] {
  const rest: Span[] = [];
  let { from } = whole;
  for (const hole of holes.toSorted((left, right) => left.from - right.from)) {
    rest.push({ from, to: Math.min(hole.from, whole.to) });
    from = Math.max(from, hole.to);
  }
  return [...rest, { from, to: whole.to }].filter((span) => span.from < span.to);
}
