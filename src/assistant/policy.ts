import type * as z from 'zod';
import { groupBy } from '../common/collections.ts';
import type { KindInfo } from '../engine/model/kind.ts';
import { protectionOf, protectionsCovering, type PolicyEntry } from '../engine/model/policy.ts';
import { subnetIdsOf, type Resource } from '../engine/model/resource.ts';
import { counted, lastSegment } from '../common/text.ts';
import { expiryOf, parsePolicy, policyEntrySchema, policySchema } from '../files/policy-format.ts';
import { countByKind } from '../report/wording.ts';
import { lineSpan, ownProblem, trimmed, type DocumentProblem, type Span } from './problem.ts';

const INVALID = 'policy-invalid';
const NOT_IN_FORCE = 'policy-not-in-force';
const MAX_VALUES = 500;

interface Titled {
  span: Span;
  title: string;
}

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
  namespace: ({ namespace, otherNamespaces = [] }) => [namespace, ...otherNamespaces],
  group: ({ group }) => [group],
  subnet: (resource) => subnetIdsOf(resource).map(lastSegment),
  tag: ({ marks }) => Object.keys(marks),
};

/** `notInForce` says why the file protects nothing, where that is so. */
export function policyProblems(text: string, kinds: readonly KindInfo[], notInForce?: string): DocumentProblem[] {
  const invalid = parsePolicy(text, namesOf(kinds)).problems.map(({ message, meant, ...at }): DocumentProblem => {
    const exact = trimmed(text, at);
    const span = exact.start < exact.end ? exact : lineSpan(text, at.start);
    const effect = notInForce === undefined ? '\nNothing is deleted until it is fixed.' : '';
    const quote = /^["']?/.exec(text.slice(span.start, span.end))?.[0] ?? '';
    const edits = [{ span, text: `${quote}${meant ?? ''}${quote}` }];
    const fixes = meant ? [{ title: `Change to ${meant}`, edits, isCertain: false }] : [];
    return { ...ownProblem(INVALID, 'error', span, `${message}.${effect}`), fixes };
  });
  if (notInForce === undefined) return invalid;
  const heading = lineSpan(text, Math.max(0, text.search(/^\W?protect\b/m)));
  return [...invalid, ownProblem(NOT_IN_FORCE, 'warning', heading, notInForce)];
}

/** The same words above every entry. */
export function entryLenses(text: string, kinds: readonly KindInfo[], title: string): Titled[] {
  return parsePolicy(text, namesOf(kinds)).entries.map(({ start }) => ({ span: lineSpan(text, start), title }));
}

/** What each entry protects. `resources` is left out when nothing has been scanned. */
export function policyCounts(
  text: string,
  kinds: readonly KindInfo[],
  resources: readonly Resource[] | undefined,
  now: number,
): Titled[] {
  const { entries } = parsePolicy(text, namesOf(kinds));
  const protections = entries.map(({ entry }, index) => protectionOf(entry, String(index)));
  const coveredBy = groupBy(resources ?? [], (resource) =>
    protectionsCovering(resource, protections).map(({ origin }) => origin),
  );
  const titleOf = ({ until }: PolicyEntry, covered: readonly Resource[] | undefined): string => {
    if (expiryOf(until) <= now) return 'Expired: it protects nothing';
    if (!resources) return 'Scan to see what this protects';
    if (!covered) return 'Protects nothing in the last scan';
    return `Protects ${counted(covered.length, 'resource')}: ${countByKind(covered, kinds)}`;
  };
  return entries.map(({ entry, start }, index) => ({
    span: lineSpan(text, start),
    title: titleOf(entry, coveredBy.get(String(index))),
  }));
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
