// An assessment that is put together from parts, so that the parts of a load balancer can share them.
import { unreadable, type Lookup, type Question } from '../../../engine/model/facts.ts';
import type { Assessment, RuleContext } from '../../../engine/model/kind.ts';
import { onlyGap, type Item, type Source } from '../../../engine/model/source.ts';
import { decidingCheck, type Check } from '../../../engine/model/verdict.ts';
import type { AwsBinding } from '../binding.ts';

export type Context = RuleContext<AwsBinding>;
export type Findings = Omit<Assessment, 'reason'>;

/** Whether it is known to be in use or another's. */
export function isSettled({ checks }: Findings): boolean {
  const verdict = decidingCheck(checks)?.verdict;
  return verdict === 'in-use' || verdict === 'foreign';
}

/** Takes the steps in order until one settles it, so that only candidates cost further calls. */
export function untilSettled(...steps: (() => Findings)[]): Findings {
  const taken: Findings[] = [];
  for (const step of steps) {
    const findings = step();
    taken.push(findings);
    if (isSettled(findings)) break;
  }
  return combined(taken);
}

export function combined(parts: readonly Findings[]): Findings {
  const first = <Key extends keyof Findings>(key: Key): Findings[Key] | undefined =>
    parts.find((part) => part[key] !== undefined)?.[key];
  return {
    checks: parts.flatMap(({ checks }) => checks),
    absences: parts.flatMap(({ absences = [] }) => absences),
    questions: parts.flatMap(({ questions = [] }) => questions),
    notes: parts.flatMap(({ notes = [] }) => notes),
    release: parts.some(({ release }) => release?.length) ? parts.flatMap(({ release = [] }) => release) : undefined,
    gap: first('gap'),
    grace: first('grace'),
    chain: first('chain'),
    lastActiveAt: first('lastActiveAt'),
    isHoldersOwn: first('isHoldersOwn'),
  };
}

/** Asks about each resource by itself. `answer` is given what was said of those that still exist, if all could be read. */
export function askAbout<T extends Item>(
  subject: { check: string; source: Source<T>; ids: readonly string[] },
  { facts, target }: Context,
  answer: (details: T[]) => Omit<Check, 'check' | 'source'>[],
): Findings {
  const { check, source, ids } = subject;
  const questions = ids.map((value): Question => ({ source, by: 'id', value }));
  const lookups = questions.map((question): Lookup<T> => {
    const lookup = facts.answering(question).byId(source, question.value);
    if (lookup.state !== 'missing' || target.mode !== 'files') return lookup;
    const gap = { error: `The files say nothing of ${question.value}.`, fix: 'Export them again.' };
    return { source: source.name, state: 'unreadable', gap };
  });
  const [gap] = lookups.flatMap((lookup) => (lookup.state === 'unreadable' ? lookup.gap : []));
  const answers = answer(lookups.flatMap((lookup) => (lookup.state === 'found' ? lookup.value : [])));
  // What was read can still object, but cannot clear.
  const checks = answers
    .filter(({ verdict }) => verdict ?? !gap)
    .map((each) => ({ check, source: source.name, ...each }));
  if (!gap) return { checks, questions };
  const named = { ...onlyGap(gap), error: `Could not read ${source.name}. ${gap.error}` };
  return { checks: [...checks, unreadable(check, source.name, gap)], questions, gap: named };
}
