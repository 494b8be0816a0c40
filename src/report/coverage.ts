// What every face says of a report's coverage. Plain text: escape it for where it goes.

import { groupBy } from '../common/collections.ts';
import { after, type NextStep } from '../common/next-step.ts';
import { joined } from '../common/text.ts';
import type { KindInfo } from '../engine/model/kind.ts';
import { isGap, type Coverage, type Unexamined } from '../engine/scan/coverage.ts';
import { isUnread, type SourceReport } from '../engine/scan/report.ts';
import type { StepWriter } from './next-steps.ts';
import { describeGaps, nounsOf, type Problem } from './wording.ts';

export interface Covered {
  sources?: readonly SourceReport[];
  coverage?: Coverage;
}

/** Everything that makes a report incomplete, each with its fix. */
export function describeIncomplete({ sources = [], coverage }: Covered): Problem[] {
  const unjudged = coverage?.notExamined.filter(({ type }) => type === 'unjudged') ?? [];
  return [
    ...describeGaps(sources),
    ...unjudged.map(({ what, why, fix }) => ({ problem: `Could not judge ${what}: ${why}`, fix })),
  ];
}

/** The same for one banner, which gives each cause once. `told` is a cause that stands above it, with its sources. */
export function describeIncompleteOnce({ sources = [], coverage }: Covered, told?: string): Problem[] {
  const errors = sources.filter(isUnread).flatMap(({ error }) => error ?? []);
  const notExamined = coverage?.notExamined.filter(({ why }) => why !== told) ?? [];
  const unjudged = describeIncomplete({ coverage: { examined: [], notExamined } }).map(({ problem, fix }) => {
    const repeated = errors.find((error) => problem.includes(`. ${error}`));
    return repeated ? { problem: problem.replace(` ${repeated}`, '') } : { problem, fix };
  });
  return [...describeGaps(sources.filter(({ error }) => error !== told)), ...unjudged];
}

/** Without `kinds`, what was examined goes by the names that `--kind` takes. */
export function describeCoverage(coverage: Coverage, write: StepWriter, kinds?: readonly KindInfo[]): string[] {
  const { gaps, others } = groupUnexamined(coverage);
  const examined = kinds ? examinedNouns(coverage, kinds) : coverage.examined;
  return [
    `Examined: ${examined.join(', ') || 'nothing'}.`,
    ...(gaps ? [`Not examined in full: ${gaps}.`] : []),
    ...others.map(({ what, why }) => `Not examined: ${what}. ${write(why)}`),
  ];
}

export function examinedNouns({ examined }: Coverage, kinds: readonly KindInfo[]): string[] {
  return examined.map((name) => nounsOf(name, kinds)?.plural ?? name);
}

/** Each once, though a kind can be in several gaps. */
export function unexaminedNouns({ notExamined }: Coverage, kinds: readonly KindInfo[]): string[] {
  const nouns = notExamined.flatMap((entry) => {
    const plurals = (entry.kinds ?? []).map((name) => nounsOf(name, kinds)?.plural ?? name);
    return joined(plurals) === entry.what ? plurals : entry.what;
  });
  return [...new Set(nouns)];
}

/** One entry for each cause. Gaps are only named: `describeIncomplete` gives their causes. */
export function groupUnexamined({ notExamined }: Coverage): {
  gaps: string;
  others: { what: string; why: NextStep }[];
} {
  const byCause = groupBy(
    notExamined.filter((entry) => !isGap(entry)),
    ({ why, fix }) => JSON.stringify([why, fix]),
  );
  const names = (entries: readonly { what: string }[]): string =>
    [...new Set(entries.map(({ what }) => what))].join(', ');
  return {
    gaps: names(notExamined.filter(isGap)),
    others: [...byCause.values()].map((alike) => ({ what: names(alike), why: after(alike[0].why, alike[0].fix) })),
  };
}

export function leavesIncomplete(entry: Unexamined): boolean {
  return isGap(entry);
}
