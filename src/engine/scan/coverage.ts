import { groupBy } from '../../common/collections.ts';
import type { NextStep } from '../../common/next-step.ts';
import { joined, listed } from '../../common/text.ts';
import { sourcesOf, type Kind } from '../model/kind.ts';
import { gapOf, type Reading, type Source } from '../model/source.ts';
import type { Scan } from './scan.ts';

/** The report's `sources` has them all. */
const MOST_NAMED = 5;

/** What a report speaks for. "No orphans" is a claim about `examined` alone. */
export interface Coverage {
  /** The kinds that were read in full and could be judged. */
  examined: string[];
  notExamined: Unexamined[];
}

export interface Unexamined {
  /**
   * `unreadable`: a list that it needs could not be read. `unjudged`: the lists were read, and prove too little.
   * Those two make a report incomplete. `left-out`: not part of this run. `unsupported`: not part of any.
   */
  type: 'unreadable' | 'unjudged' | 'left-out' | 'unsupported';
  /** As in a sentence: `NICs and VMs`. */
  what: string;
  why: string;
  fix?: NextStep;
  kinds?: string[];
  side?: string;
}

export function isGap({ type }: Unexamined): boolean {
  return type === 'unreadable' || type === 'unjudged';
}

/** The kinds that the run does not answer for, such as later ones whose lists an older role lacks. */
export function kindsLeftOut({ notExamined }: Coverage): Set<string> {
  return new Set(notExamined.flatMap(({ type, kinds = [] }) => (type === 'left-out' ? kinds : [])));
}

/** The `what`, `kinds` and `side` of an entry about these kinds. */
export function aboutKinds(kinds: readonly Kind[]): Pick<Unexamined, 'what' | 'kinds' | 'side'> {
  return {
    what: joined(kinds.map((kind) => kind.plural)),
    kinds: kinds.map((kind) => kind.name),
    side: kinds[0]?.side,
  };
}

/** The lists that only `optional` kinds need, and that an older role, older files or an older firewall keeps from it. They leave a scan complete. */
export function excusedSources({ kinds, facts, target }: Scan, optional: readonly Kind[]): Set<Source> {
  const needed = new Set(sourcesOf(kinds.filter((kind) => !optional.includes(kind))));
  const isLacking = (reading: Reading): boolean => {
    const gap = gapOf(reading);
    return gap !== undefined && (target.mode === 'files' || reading.status === 'forbidden' || gap.unreachable === true);
  };
  return new Set(sourcesOf(optional).filter((source) => !needed.has(source) && isLacking(facts.read(source))));
}

export function coverageOf(scan: Scan, excused: ReadonlySet<Source>): Coverage {
  const kinds = scan.kinds.filter((kind) => !kind.isRepair);
  // A kind whose lists are excused is reported for those, and is no gap for any other reason.
  const expected = scan.kinds.filter((kind) => !sourcesOf([kind]).some((source) => excused.has(source)));
  const unjudged = scan.unjudged.flatMap(({ error, fix, kinds: names }): Unexamined[] => {
    const blind = expected.filter(({ name }) => names.includes(name));
    return blind.length > 0 ? [{ type: 'unjudged', ...aboutKinds(blind), why: error, fix }] : [];
  });
  const notExamined = [...unjudged, ...unreadKinds(scan, kinds, excused)];
  const missed = new Set(notExamined.flatMap((entry) => entry.kinds ?? []));
  return { examined: kinds.map(({ name }) => name).filter((name) => !missed.has(name)), notExamined };
}

/** One entry for the kinds that lack the same lists. */
function unreadKinds({ facts }: Scan, kinds: readonly Kind[], excused: ReadonlySet<Source>): Unexamined[] {
  const unreadOf = (kind: Kind): Source[] => sourcesOf([kind]).filter((source) => gapOf(facts.read(source)));
  const namesOf = (kind: Kind): string[] => unreadOf(kind).map(({ name }) => name);
  return [...groupBy(kinds, (kind) => namesOf(kind).sort().join() || undefined).values()].map((alike) => {
    const unread = unreadOf(alike[0]);
    const names = namesOf(alike[0]);
    const [gap] = unread.map((source) => gapOf(facts.read(source)));
    return {
      type: unread.every((source) => excused.has(source)) ? 'left-out' : 'unreadable',
      ...aboutKinds(alike),
      why: `Could not read ${names.length > MOST_NAMED ? listed(names, MOST_NAMED - 1) : joined(names)}. ${gap?.error ?? ''}`,
      fix: gap?.fix,
    };
  });
}

export function alsoNotExamined<T extends { complete: boolean; coverage: Coverage }>(
  report: T,
  entries: readonly Unexamined[],
): T {
  const missed = new Set(entries.flatMap(({ kinds = [] }) => kinds));
  return {
    ...report,
    complete: report.complete && !entries.some(isGap),
    coverage: {
      examined: report.coverage.examined.filter((name) => !missed.has(name)),
      notExamined: [...report.coverage.notExamined, ...entries],
    },
  };
}
