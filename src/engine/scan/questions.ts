// A list can be readable and still be filtered, so what a delete rests on is asked for by itself.

import { sentenceOf } from '../../common/next-step.ts';
import { questionKey, type Absence, type Facts, type Lookup, type Question } from '../model/facts.ts';
import type { Reader, Readers } from '../model/ports.ts';
import { gapOf, onlyGap, seenItems, type Gap, type Reading, type Source } from '../model/source.ts';
import { clear, objection, type Check } from '../model/verdict.ts';

const CHECK = 'Asked by name';

/** Nothing unless the look-up found the object missing from a list that seemed whole. */
export function absenceOf(source: Source, id: string, title: string, lookup: Lookup<unknown>): Absence[] {
  return lookup.state === 'missing' ? [{ source, by: 'id', value: id, title }] : [];
}

/** The facts, with the answers to these questions. */
export async function putQuestions(
  facts: Facts,
  questions: readonly Question[],
  gateways: Readers,
  signal?: AbortSignal,
): Promise<Facts> {
  const isOpen = (question: Question): boolean =>
    !facts.answerTo(question) && !(question.by !== 'id' && facts.read(question.source).status === 'ok');
  const open = new Map(questions.filter(isOpen).map((question) => [questionKey(question), question]));
  if (open.size === 0) return facts;
  const answers = await Promise.all(
    [...open].map(async ([key, question]) => {
      const gateway = gateways.get(question.source.side);
      return gateway ? [[key, await put(question, gateway, signal)] as const] : [];
    }),
  );
  return facts.withAnswers(answers.flat());
}

async function put({ source, by, value }: Question, gateway: Reader, signal?: AbortSignal): Promise<Reading> {
  if (by === 'list') return gateway.listDirectly(source, undefined, signal);
  if (by === 'key') return (await gateway.listBy?.(source, value, signal)) ?? gateway.list(source, { signal });
  const fetched = await gateway.get(source, value, signal);
  if (fetched.status === 'found') return { status: 'ok', items: [fetched.item] };
  return fetched.status === 'missing' ? { status: 'ok', items: [] } : fetched;
}

/** The evidence of the absences that were asked about, and the first that did not hold. */
export function checkAbsences(absences: readonly Absence[], facts: Facts): { checks: Check[]; gap?: Gap } {
  const checks: Check[] = [];
  let gap: Gap | undefined;
  for (const absence of absences) {
    const answer = facts.answerTo(absence);
    if (!answer) continue;
    const heading = { check: CHECK, source: absence.source.name };
    const doubt = doubtOf(absence, answer);
    gap ??= doubt;
    checks.push({
      ...heading,
      ...(doubt
        ? objection('unknown', `${doubt.error} ${sentenceOf(doubt.fix)}`)
        : clear(`${absence.title} is not found.`)),
    });
  }
  return { checks, gap };
}

function doubtOf({ source, title }: Absence, answer: Reading): Gap | undefined {
  const gap = gapOf(answer);
  if (gap) {
    const fix = `Use credentials that may get all ${source.name}, with no proxy that hides some.`;
    const error = `The list of ${source.name} lacks ${title}, but asking for it by name did not give a 404. ${gap.error}`;
    return { ...onlyGap(gap), error, fix: answer.status === 'forbidden' ? fix : gap.fix };
  }
  if (seenItems(answer).length === 0) return undefined;
  return {
    error: `${title} exists, although the list of ${source.name} lacks it.`,
    fix: `Scan again. If that repeats, something filters the list of ${source.name}.`,
  };
}
