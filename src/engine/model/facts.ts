import { groupBy } from '../../common/collections.ts';
import { idKey } from '../../common/ids.ts';
import { sentenceOf } from '../../common/next-step.ts';
import { gapOf, seenItems, type Gap, type Item, type Reading, type Source } from './source.ts';
import type { Answer, Check } from './verdict.ts';

/** A way to find a source's objects by something other than their id. Define it once, at module level. */
export interface Index<T extends Item> {
  source: Source<T>;
  keysOf(item: T): string | undefined | readonly (string | undefined)[];
}

/** A narrow read that a rule asks for once the lists are in: one object by its id, all under the source's own key, or all. */
export interface Question {
  source: Source;
  by: 'id' | 'key' | 'list';
  value: string;
}

export function questionKey({ source, by, value }: Question): string {
  return `${source.name} ${by} ${value}`;
}

export type Lookup<T> = { source: string } & (
  | { state: 'found'; value: T }
  | { state: 'missing' }
  /** The whole type is not served, such as a CRD that is not installed. */
  | { state: 'absent' }
  | { state: 'unreadable'; gap: Gap }
);

export interface SourceFacts {
  reading: Reading;
  /** Set when only these ids were asked for. The reading then says nothing about any other. */
  covers?: ReadonlySet<string>;
}

const NOT_READ: Gap = { error: 'It was not read.', fix: 'Scan again.' };

/** Everything that was read for one scan or one re-check. Rules see the world only through this. */
export class Facts {
  private readonly derived = new Map<unknown, unknown>();

  /** `answers` are by `questionKey`. */
  constructor(
    readonly bySource: ReadonlyMap<Source, SourceFacts>,
    private readonly answers: ReadonlyMap<string, Reading> = new Map(),
  ) {}

  /** These facts, with more answers. */
  withAnswers(answers: Iterable<readonly [string, Reading]>): Facts {
    return new Facts(this.bySource, new Map([...this.answers, ...answers]));
  }

  /** What a question found. Nothing if it was not put. */
  answerTo(question: Question): Reading | undefined {
    const { reading, covers } = this.factsOf(question.source);
    if (question.by === 'id' && covers?.has(idKey(question.value))) {
      const found = valueOf(this.byId(question.source, question.value));
      return reading.status === 'ok' ? { ...reading, items: found ? [found] : [] } : reading;
    }
    return this.answers.get(questionKey(question));
  }

  /** A source's whole list. */
  read<T extends Item>(source: Source<T>): Reading<T> {
    const { reading, covers } = this.factsOf(source);
    return covers && reading.status === 'ok' ? { status: 'partial', found: reading.items, ...NOT_READ } : reading;
  }

  /** A source's whole list, in the form that `ask` takes. */
  all<T extends Item>(source: Source<T>): Lookup<readonly T[]> {
    const reading = this.read(source);
    if (reading.status !== 'ok') return notFound(source, reading);
    return { source: source.name, state: 'found', value: reading.items };
  }

  byId<T extends Item>(source: Source<T>, id: string): Lookup<T> {
    const { reading, covers } = this.factsOf(source);
    const items = this.memo(source, () => new Map(seenItems(reading).map((item) => [idKey(item.id), item])));
    const value = items.get(idKey(id));
    if (value) return { source: source.name, state: 'found', value };
    return notFound(source, covers?.has(idKey(id)) ? reading : this.read(source));
  }

  /** Every object under a key. Keys are compared exactly, and an empty one matches nothing. */
  byKey<T extends Item>(index: Index<T>, key: string | undefined): Lookup<readonly [T, ...T[]]> {
    const reading = this.read(index.source);
    if (reading.status !== 'ok') return notFound(index.source, reading);
    const value = this.memo(index, () => groupBy(reading.items, (item) => index.keysOf(item))).get(key ?? '');
    return value ? { source: index.source.name, state: 'found', value } : notFound(index.source, reading);
  }

  /** Like `byKey`, for the index by the source's own key, where a question may stand in for the whole list. */
  byOwnKey<T extends Item>(index: Index<T>, key: string): Lookup<readonly [T, ...T[]]> {
    return this.answering({ source: index.source, by: 'key', value: key }).byKey(index, key);
  }

  /** The answer to a question as if it were its source's whole list, or these facts if it was not put. */
  answering(question: Question): Facts {
    const reading = this.answerTo(question);
    return reading ? this.memo(reading, () => new Facts(new Map([[question.source, { reading }]]))) : this;
  }

  /** Computes something from these facts once, however many resources ask for it. */
  derive<V>(compute: (facts: Facts) => V): V {
    return this.memo(compute, () => compute(this));
  }

  private factsOf<T extends Item>(source: Source<T>): { reading: Reading<T>; covers?: ReadonlySet<string> } {
    const { within } = source;
    const facts = within
      ? this.memo(within, () => ({ reading: innerReading(this.read(within.source), within) }))
      : (this.bySource.get(source) ?? { reading: { status: 'failed', ...NOT_READ } });
    return facts as { reading: Reading<T> };
  }

  private memo<V>(key: unknown, compute: () => V): V {
    if (!this.derived.has(key)) this.derived.set(key, compute());
    return this.derived.get(key) as V;
  }
}

function innerReading(outer: Reading, within: NonNullable<Source['within']>): Reading {
  const items = seenItems(outer).flatMap((item) => within.itemsIn(item));
  if (outer.status === 'ok') return { ...outer, items };
  return outer.status === 'partial' ? { ...outer, found: items } : outer;
}

export interface Answers<T> {
  found(value: T): Answer;
  missing(): Answer;
  /** Defaults to `missing`. */
  absent?(): Answer;
}

/** Turns a look-up into evidence. A rule has no say in the unreadable case: it is always `unknown`. */
export function ask<T>(check: string, lookup: Lookup<T>, answers: Answers<T>): Check {
  if (lookup.state === 'unreadable') return unreadable(check, lookup.source, lookup.gap);
  const ifAbsent = lookup.state === 'absent' ? answers.absent?.() : undefined;
  const answer = lookup.state === 'found' ? answers.found(lookup.value) : (ifAbsent ?? answers.missing());
  return { check, source: lookup.source, found: answer.found, verdict: answer.verdict, heldBy: answer.heldBy };
}

export function unreadable(check: string, source: string, gap: Gap): Check {
  return { check, source, verdict: 'unknown', found: `Could not read ${source}. ${gap.error} ${sentenceOf(gap.fix)}` };
}

/** A check for each of these sources that was not read whole, in their order. */
export function checkGaps(check: string, facts: Facts, sources: readonly Source[]): Check[] {
  return sources.flatMap((source) => {
    const gap = gapOf(facts.read(source));
    return gap ? [unreadable(check, source.name, gap)] : [];
  });
}

/** The value of a look-up, for display. Never decide from its absence: use `ask`. */
export function valueOf<T>(lookup: Lookup<T>): T | undefined {
  return lookup.state === 'found' ? lookup.value : undefined;
}

function notFound({ name: source }: Source, reading: Reading): Lookup<never> {
  const gap = gapOf(reading);
  if (gap) return { source, state: 'unreadable', gap };
  return { source, state: reading.status === 'absent' ? 'absent' : 'missing' };
}

/** An owner that the lists lack. Only a 404 for its name proves it gone. */
export interface Absence extends Question {
  by: 'id';
  /** Such as `NodeClaim general-x7k2p`. */
  title: string;
}
