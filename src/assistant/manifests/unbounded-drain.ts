import type { Json } from '../../common/json.ts';
import type { Placed } from '../../files/dumps/section.ts';
import { valueAt, type Locator } from '../locator.ts';
import { lineSpan, type Fix, type DocumentProblem } from '../problem.ts';

const CODE = 'unbounded-drain';
const SPEC = ['spec', 'template', 'spec'];
const DEFAULT_EXPIRY = '720h';
/** Long enough for a working day's jobs. Only the user knows their workloads, so the fix is not marked certain. */
const SUGGESTED_PERIOD = '24h';

/** A NodePool whose nodes expire, and then may drain for ever. Before v1 there is no setting that prevents it. */
export function checkUnboundedDrain(pool: Placed<Json>, locator: Locator): DocumentProblem[] {
  const { value, place } = pool;
  if (value.kind !== 'NodePool' || value.apiVersion !== 'karpenter.sh/v1') return [];
  const field = (key: string): unknown => valueAt(value, ...SPEC, key);
  const expiry = field('expireAfter');
  // Every whole NodePool has a nodeClassRef. A patch says nothing about the fields that it leaves out.
  if (!field('nodeClassRef') || field('terminationGracePeriod') || expiry === 'Never') return [];

  const after = typeof expiry === 'string' ? expiry : `${DEFAULT_EXPIRY}, by default,`;
  return [
    {
      code: CODE,
      severity: 'warning',
      span: locator.span(place, [...SPEC, 'expireAfter'], SPEC),
      message: `Nodes expire after ${after} and no terminationGracePeriod is set, so one pod that cannot be evicted keeps its node draining, and billed, for ever.`,
      docs: { page: 'assistant.md', heading: CODE },
      fixes: field('terminationGracePeriod') === undefined ? addPeriod(pool, expiry !== undefined, locator) : [],
    },
  ];
}

function addPeriod({ place }: Placed<Json>, hasExpiry: boolean, locator: Locator): Fix[] {
  const { text } = locator;
  const sibling = locator.field(place, [...SPEC, hasExpiry ? 'expireAfter' : 'nodeClassRef'])?.key;
  const parent = locator.field(place, SPEC)?.value;
  if (!sibling || !parent) return [];
  const setting =
    place.syntax === 'json'
      ? `"terminationGracePeriod": "${SUGGESTED_PERIOD}"`
      : `terminationGracePeriod: ${SUGGESTED_PERIOD}`;
  const opensLine = lineSpan(text, sibling.start).start === sibling.start;
  const lineStart = text.lastIndexOf('\n', sibling.start) + 1;
  const newline = text[lineStart - 2] === '\r' ? '\r\n' : '\n';
  const separator =
    (text[parent.start] === '{' ? ',' : '') + (opensLine ? newline + text.slice(lineStart, sibling.start) : ' ');
  return [
    {
      title: `Add terminationGracePeriod: ${SUGGESTED_PERIOD}, after which pods are deleted whatever their budgets`,
      span: { start: sibling.start, end: sibling.start },
      text: setting + separator,
      isCertain: false,
    },
  ];
}
