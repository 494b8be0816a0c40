import type * as z from 'zod';
import type { KindInfo } from '../engine/kind.ts';
import { protectionOf } from '../engine/policy.ts';
import type { Resource } from '../engine/resource.ts';
import { counted } from '../engine/text.ts';
import { parsePolicy, policyEntrySchema, policySchema } from '../files/policy-format.ts';
import { countByKind } from '../report/wording.ts';
import { lineSpan, trimmed, type Problem, type Span } from './problem.ts';

const CODE = 'policy-invalid';
const MAX_VALUES = 500;

export interface Completion {
  label: string;
  /** Replaces `span`. */
  text: string;
  span: Span;
  isKey: boolean;
  documentation?: string;
}

/** What the scans hold under each field of an entry. */
const VALUES: Readonly<Record<string, ((resource: Resource) => (string | undefined)[]) | undefined>> = {
  name: ({ name }) => [name],
  id: ({ id }) => [id],
  namespace: ({ namespace }) => [namespace],
  group: ({ group }) => [group],
  subnet: ({ holds = [] }) => holds.map(({ subnet }) => subnet),
  tag: ({ marks }) => Object.keys(marks),
};

export function policyProblems(text: string, kinds: readonly KindInfo[]): Problem[] {
  return parsePolicy(text, namesOf(kinds)).problems.map(({ message, ...at }) => {
    const span = trimmed(text, at);
    return {
      code: CODE,
      severity: 'error',
      span: span.start < span.end ? span : lineSpan(text, at.start),
      message: `${message}.\nNothing is deleted until it is mended.`,
      docs: { page: 'assistant.md', heading: CODE },
    };
  });
}

/** What each entry protects. `resources` is left out when nothing has been scanned. */
export function policyCounts(
  text: string,
  kinds: readonly KindInfo[],
  resources: readonly Resource[] | undefined,
): { span: Span; title: string }[] {
  return parsePolicy(text, namesOf(kinds)).entries.map(({ entry, start }) => {
    const span = lineSpan(text, start);
    if (!resources) return { span, title: 'Scan to see what this protects' };
    const protection = protectionOf(entry, '');
    const covered = resources.filter((resource) => protection.covers(resource));
    const title =
      covered.length > 0
        ? `Protects ${counted(covered.length, 'resource')}: ${countByKind(covered, kinds)}`
        : 'Protects nothing in the last scan';
    return { span, title };
  });
}

/** Works line by line, because a file that is being typed rarely parses. */
export function completePolicy(
  text: string,
  offset: number,
  kinds: readonly KindInfo[],
  resources: readonly Resource[],
): Completion[] {
  const before = text.slice(0, offset);
  const line = before.slice(before.lastIndexOf('\n') + 1);
  const [, lead = '', key, value] = /^([ -]*)([\w]*)(?:: +([^#]*))?$/.exec(line) ?? [];
  if (key === undefined) return [];
  const span = { start: offset - (value ?? key).length, end: offset };
  if (lead === '') return value === undefined ? keysOf(policySchema.shape, span) : [];
  if ([...before.matchAll(/^(\w+):/gm)].at(-1)?.[1] !== 'protect') return [];
  if (value === undefined) return keysOf(policyEntrySchema.shape, span);

  const valuesOf = Object.hasOwn(VALUES, key) ? VALUES[key] : undefined;
  const values = key === 'kind' ? namesOf(kinds) : resources.flatMap((resource) => valuesOf?.(resource) ?? []);
  const typed = value.replace(/^["']/, '').toLowerCase();
  return [...new Set(values)]
    .filter((each): each is string => each?.toLowerCase().includes(typed) ?? false)
    .slice(0, MAX_VALUES)
    .map((label) => ({
      label,
      span,
      isKey: false,
      text: /^[\w/][\w./=-]*$/.test(label) ? label : JSON.stringify(label),
    }));
}

function keysOf(shape: Readonly<Record<string, z.ZodType>>, span: Span): Completion[] {
  return Object.entries(shape).map(([label, { description }]) => ({
    label,
    span,
    isKey: true,
    text: label === 'protect' || label === 'prices' ? `${label}:` : `${label}: `,
    documentation: description,
  }));
}

function namesOf(kinds: readonly KindInfo[]): string[] {
  return kinds.map(({ name }) => name);
}
