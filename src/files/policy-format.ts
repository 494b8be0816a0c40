import { isNode, LineCounter, parseDocument, type Document } from 'yaml';
import * as z from 'zod';
import { globMatcher, type PolicyEntry } from '../engine/policy.ts';

const pattern = (description: string): z.ZodOptional<z.ZodString> => z.string().min(1).optional().describe(description);

/** Every field of an entry, with the description that editors show. */
export const policyEntrySchema = z.strictObject({
  name: pattern('The name of the resource, or a glob such as aks-gpu-*.'),
  id: pattern('The full id of the resource, or a glob.'),
  kind: pattern('A kind such as azure-vm, or a glob.'),
  namespace: pattern('The Kubernetes namespace that it belongs to.'),
  group: pattern('Its resource group, zone or region.'),
  subnet: pattern('A subnet in which it holds addresses.'),
  tag: pattern('A tag, label or annotation, as key or key=value.'),
  reason: z.string().optional().describe('Why it is protected. Shown with the verdict.'),
});

// Unknown keys are errors: a misspelt `protect` would otherwise silently protect nothing.
export const policySchema = z.strictObject({
  version: z.literal('1', 'This release reads only version 1').optional().describe('The format of this file: 1.'),
  protect: z
    .union([z.literal(''), z.array(z.unknown())], 'Expected a list of entries')
    .transform((entries) => entries || [])
    .pipe(
      z.array(
        policyEntrySchema.refine(
          (entry) => Object.keys(entry).some((field) => field !== 'reason'),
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
        .string()
        .regex(/^\d+(\.\d+)?$/, 'Expected US dollars a month, such as 70.08')
        .transform(Number),
    )
    .optional()
    .describe('US dollars a month by SKU, used before the bundled prices.'),
});

/** Offsets into the text, and the line of the start, counted from 1. */
export interface TextSpan {
  start: number;
  end: number;
  line: number;
}

export interface ParsedPolicy {
  entries: (TextSpan & { entry: PolicyEntry })[];
  prices: Record<string, number>;
  /** When there are any, the entries must not be relied on. */
  problems: (TextSpan & { message: string })[];
}

/** The policy as a YAML document, with every offset of `text` unchanged. */
export function policyDocument(text: string, lineCounter?: LineCounter): Document {
  // The parser does not end a line at a lone CR, so a first comment would swallow every entry.
  const yaml = text.replace(/\r(?!\n)/g, '\n').replace(/^(```|~~~)/gm, '###');
  // Every scalar is text: a name such as 007 or 1e3 must not turn into a number.
  return parseDocument(yaml, { lineCounter, prettyErrors: false, schema: 'failsafe' });
}

/** `kinds` are the names that exist, so that a misspelt one is caught instead of protecting nothing. */
export function parsePolicy(text: string, kinds: readonly string[]): ParsedPolicy {
  const lineCounter = new LineCounter();
  const document = policyDocument(text, lineCounter);
  const span = (start: number, end: number): TextSpan => ({ start, end, line: lineCounter.linePos(start).line });
  const spanAt = (path: readonly PropertyKey[]): TextSpan => span(...rangeAt(document, path));
  const broken = (problems: ParsedPolicy['problems']): ParsedPolicy => ({ entries: [], prices: {}, problems });

  // A warning is an unknown tag, as in `name: !gpu-*`, whose value would be lost.
  const syntax = [...document.errors, ...document.warnings];
  if (syntax.length > 0) return broken(syntax.map(({ pos, message }) => ({ ...span(...pos), message })));

  let data: unknown;
  try {
    data = document.toJS() || {};
  } catch {
    return broken([
      { ...spanAt([]), message: 'A value that starts with * must be quoted, or YAML reads it as an alias' },
    ]);
  }
  const parsed = policySchema.safeParse(data);
  if (!parsed.success) {
    return broken(
      parsed.error.issues.map((issue) => {
        const path = issue.code === 'unrecognized_keys' ? [...issue.path, ...issue.keys.slice(0, 1)] : issue.path;
        return { ...spanAt(path), message: issue.message };
      }),
    );
  }

  const entries = (parsed.data.protect ?? []).map((entry, index) => ({ entry, ...spanAt(['protect', index]) }));
  const problems = entries.flatMap(({ entry: { kind } }, index) =>
    kind === undefined || kinds.some(globMatcher(kind))
      ? []
      : [
          {
            ...spanAt(['protect', index, 'kind']),
            message: `No kind matches "${kind}". The kinds are ${kinds.join(', ')}`,
          },
        ],
  );
  return { entries, prices: parsed.data.prices ?? {}, problems };
}

/** The range of the deepest node along a path. */
function rangeAt(document: Document, path: readonly PropertyKey[]): [number, number] {
  for (let depth = path.length; depth >= 0; depth--) {
    const node: unknown = document.getIn(path.slice(0, depth), true);
    if (isNode(node) && node.range) return [node.range[0], node.range[1]];
  }
  return [0, 0];
}
