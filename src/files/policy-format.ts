import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Document } from 'yaml';
import * as z from 'zod';
import { itemsOf } from '../engine/model/policy-patterns.ts';
import { FIELDS, kindMatcher, type PolicyEntry } from '../engine/model/policy.ts';
import { DAY, HOUR } from '../common/time.ts';
import { describeUnknownKey, meantAs } from './policy-keys.ts';
import { syntaxFault } from './policy-syntax.ts';

/** Room for some 15,000 entries of the kind that Protect writes. */
export const MAX_POLICY_BYTES = 4_000_000;
export const TOO_LARGE = `It is larger than ${MAX_POLICY_BYTES / 1e6} MB, the limit for a policy`;

/** The last time zone on Earth is this far behind UTC. */
const LATEST_ZONE_MS = 12 * HOUR;

const LINE_LEAD = /^\p{Zs}*(?:[-\u2010-\u2015\u2022\u2212]\p{Zs}+)?(?:\w+:\p{Zs})?/gmu;

/** A separator with no document after it. */
const LAST_SEPARATOR = /^---(?=(?:\s|#.*$|^---)*(?![^]))/gm;

const EXPECTED_TEXT = 'Expected a value, or a list of values';
const EXPECTED_TIME = 'Expected a date or a time, such as 2027-01-31 or 2027-01-31T18:00Z';
const EXPECTED_PRICE = 'Expected US dollars a month, such as 70.08';
const filled = z.string(EXPECTED_TEXT).regex(/\S/, EXPECTED_TEXT);

function pattern(description: string, itemsIn = names): z.ZodOptional<z.ZodType<string | string[]>> {
  const read = (value: unknown): unknown => (value instanceof Object ? itemsIn(value) : value);
  return z
    .preprocess(read, z.union([filled, z.array(filled).min(1, EXPECTED_TEXT)], EXPECTED_TEXT))
    .optional()
    .describe(description);
}

/** YAML reads the glob `{a, b}` as a map without values. */
function names(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.flatMap(names);
  return value instanceof Object && Object.values(value).every((each) => !each) ? Object.keys(value) : [value];
}

/** `{team: payments}`, `{team: [a, b]}`, `{key: team, value: payments}`, or a list of any of these. */
function tags(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.flatMap(tags);
  if (!(value instanceof Object)) return [value];
  const pairs: [string, unknown][] = Object.entries(value);
  const valueOf = (key: RegExp): unknown => pairs.find(([each]) => key.test(each))?.[1];
  const named = valueOf(/^(key|name)$/i);
  const given = valueOf(/^values?$/i);
  const spelledOut: typeof pairs = typeof named === 'string' && given !== undefined ? [[named, given]] : [];
  return [...spelledOut, ...pairs].flatMap(([key, values]) =>
    names(values).map((each) => (each ? (typeof each === 'string' ? `${key}=${each}` : each) : key)),
  );
}

/** When an entry's protection ends. A date or time with no zone lasts until it has passed everywhere. */
export function expiryOf(until: string | undefined): number {
  if (until === undefined) return Infinity;
  if (z.iso.date().safeParse(until).success) return Date.parse(until) + DAY + LATEST_ZONE_MS;
  const time = until.replace(/ ?UTC$/, 'Z').replace(' ', 'T');
  const hasZone = /(Z|[+-]\d\d:\d\d)$/.test(time);
  const withSeconds = time.replace(/(?<=T\d\d:\d\d)(?!:)/, ':00');
  if (!z.iso.datetime({ offset: true, local: true }).safeParse(withSeconds).success) return NaN;
  return hasZone ? Date.parse(time) : Date.parse(`${time}Z`) + LATEST_ZONE_MS;
}

/** Every field of an entry, with the description that editors show. */
export const policyEntrySchema = z.strictObject(
  {
    name: pattern('The name of the resource, or a glob such as aks-gpu-*.'),
    id: pattern('The full id of the resource, or a glob.'),
    kind: pattern('A kind such as azure-vm, or a glob.'),
    namespace: pattern('The Kubernetes namespace that it belongs to.'),
    group: pattern('Its resource group, zone or region.'),
    subnet: pattern('A subnet in which it holds addresses.'),
    tag: pattern('A tag, label or annotation, as key or key=value.', tags),
    reason: z
      .string('Expected text. Put it in quotes')
      .optional()
      .describe('Why it is protected. Shown with the verdict.'),
    until: z
      .string(EXPECTED_TIME)
      .refine((until) => !Number.isNaN(expiryOf(until)), EXPECTED_TIME)
      .optional()
      .describe('When the protection ends, such as 2027-01-31. Without it, never.'),
  },
  'An entry is made of fields, such as "name: aks-gpu-*"',
);

// Unknown keys are errors: a misspelt `protect` would otherwise silently protect nothing.
export const policySchema = z.strictObject(
  {
    version: z.literal('1', 'This release reads only version 1').optional().describe('The format of this file: 1.'),
    protect: z
      .union([z.literal(''), z.array(z.unknown())], 'Expected a list of entries. Start each with "- "')
      .transform((entries) => entries || [])
      .pipe(
        z.array(
          policyEntrySchema.refine(
            (entry) => FIELDS.some((field) => field in entry),
            'An entry needs a field to match on, such as name',
          ),
        ),
      )
      .optional()
      .describe('What must never be deleted. An entry protects whatever matches all of its fields.'),
    prices: z
      .record(
        z.string(),
        z
          .string(EXPECTED_PRICE)
          .regex(/^\d+(\.\d+)?$/, EXPECTED_PRICE)
          .transform(Number),
        'Expected a line for each SKU, such as "azure-vm/Standard_D4s_v5: 120.50"',
      )
      .optional()
      .describe('US dollars a month by SKU, used before the bundled prices.'),
  },
  'A policy starts with "protect:", and has its entries below that',
);

const TOP_KEYS = Object.keys(policySchema.shape);
const ENTRY_KEYS = Object.keys(policyEntrySchema.shape);

/** Offsets into the text, and the line of the start, counted from 1. */
export interface TextSpan {
  start: number;
  end: number;
  line: number;
}

export interface ParsedPolicy {
  entries: (TextSpan & { entry: PolicyEntry })[];
  prices: Record<string, number>;
  /** It has a list of entries, if only `protect: []`. What is left of a file that was cut short has none. */
  hasList: boolean;
  /** When there are any, the entries must not be relied on. */
  problems: PolicyProblem[];
}

export interface PolicyProblem extends TextSpan {
  message: string;
  /** What was most likely meant in place of its span. */
  meant?: string;
}

/** The policy as a YAML document, with every offset of `text` unchanged. */
export function policyDocument(text: string, lineCounter?: LineCounter): Document {
  // The parser does not end a line at a lone CR, so a first comment would swallow every entry.
  const yaml = text
    .replace(/\r(?!\n)/g, '\n')
    .replace(/^(```|~~~)/gm, '###')
    .replace(LAST_SEPARATOR, '   ')
    // A web page's spaces and bullets, where YAML needs its own: in front of a line's value.
    .replace(LINE_LEAD, (lead) => lead.replace(/\p{Zs}/gu, ' ').replace(/[^ \w:]/gu, '-'));
  // Every scalar is text: a name such as 007 or 1e3 must not turn into a number.
  const document: Document = parseDocument(yaml, { lineCounter, prettyErrors: false, schema: 'failsafe' });
  // A bare list can only be one of entries.
  if (isSeq(document.contents)) document.contents = document.createNode({ protect: document.contents });
  return document;
}

/** `kinds` are the names that exist, so that a misspelt one is caught instead of protecting nothing. */
export function parsePolicy(text: string, kinds: readonly string[]): ParsedPolicy {
  if (text.length > MAX_POLICY_BYTES) return broken([{ start: 0, end: 0, line: 1, message: TOO_LARGE }]);
  const lineCounter = new LineCounter();
  const document = policyDocument(text, lineCounter);
  const span = (start: number, end: number): TextSpan => ({ start, end, line: lineCounter.linePos(start).line });
  const spanAt = (path: readonly PropertyKey[]): TextSpan => span(...rangeAt(document, path));

  const fault = syntaxFault(document, text);
  if (fault) return broken([{ ...span(fault.start, fault.end), message: fault.message }]);

  let data: unknown;
  try {
    data = document.toJS() || {};
  } catch {
    return broken([{ ...spanAt([]), message: 'Its YAML aliases stand for too many values. Write the entries out' }]);
  }
  const parsed = policySchema.safeParse(data);
  if (!parsed.success) {
    const { issues } = parsed.error;
    const unknownKeys = issues.flatMap((issue) =>
      issue.code === 'unrecognized_keys'
        ? issue.keys.map((key) => ({
            ...span(...keyRange(document, issue.path, key)),
            ...unknownKey(document, issue.path, key),
          }))
        : [],
    );
    // An entry whose only field is misspelt has one fault, not two.
    const misspelt = new Set(issues.filter(({ code }) => code === 'unrecognized_keys').map(({ path }) => path.join()));
    const others = issues.flatMap(({ path, message }) =>
      misspelt.has(path.join()) ? [] : { ...spanAt(path), message },
    );
    return broken([...unknownKeys, ...others].sort((left, right) => left.start - right.start));
  }

  const entries = (parsed.data.protect ?? []).map((entry, index) => ({ entry, ...spanAt(['protect', index]) }));
  const problems = entries.flatMap(({ entry: { kind } }, index) =>
    [kind ?? []]
      .flat()
      .flatMap(itemsOf)
      .filter((item) => !kinds.some(kindMatcher(item)))
      .map((item) => ({
        ...spanAt(['protect', index, 'kind']),
        message: describeUnknownKind(item, kinds),
      })),
  );
  return { entries, prices: parsed.data.prices ?? {}, hasList: isSeq(document.get('protect')), problems };
}

function unknownKey(
  document: Document,
  path: readonly PropertyKey[],
  key: string,
): Omit<PolicyProblem, keyof TextSpan> {
  const { message, meant } =
    path.length === 0
      ? describeUnknownKey(key, TOP_KEYS, { keys: ENTRY_KEYS, place: 'in an entry, indented under "protect:"' })
      : describeUnknownKey(key, ENTRY_KEYS, { keys: TOP_KEYS, place: 'at the start of its line, outside any entry' });
  if (meant === undefined || !document.hasIn([...path, meant])) return { message, meant };
  return { message: `There is no key "${key}". Add its value to the "${meant}" that is there` };
}

function describeUnknownKind(typed: string, kinds: readonly string[]): string {
  const meant = meantAs(typed, kinds);
  return `No kind matches "${typed}". ${meant ? `Write "${meant}"` : `The kinds are ${kinds.join(', ')}`}`;
}

function broken(problems: PolicyProblem[]): ParsedPolicy {
  return { entries: [], prices: {}, hasList: false, problems };
}

/** The range of the deepest node along a path. */
function rangeAt(document: Document, path: readonly PropertyKey[]): [number, number] {
  for (let depth = path.length; depth >= 0; depth--) {
    const node: unknown = document.getIn(path.slice(0, depth), true);
    if (isNode(node) && node.range) return [node.range[0], node.range[1]];
  }
  return [0, 0];
}

function keyRange(document: Document, path: readonly PropertyKey[], name: string): [number, number] {
  const map: unknown = document.getIn(path, true);
  const key = isMap(map) ? map.items.find((pair) => isScalar(pair.key) && pair.key.value === name)?.key : undefined;
  return isNode(key) && key.range ? [key.range[0], key.range[1]] : rangeAt(document, path);
}
