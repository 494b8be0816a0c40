import type { Json } from '../../common/json.ts';
import { endOfLine, type Place, type Placed } from '../../files/dumps/section.ts';
import { titleOf } from '../dump-objects.ts';
import { valueAt, type Locator } from '../locator.ts';
import { lineSpan, ownProblem, type DocumentProblem, type Edit } from '../problem.ts';
import { hasPlaceholder, type ManifestFile } from './manifest-file.ts';

const SPEC = ['spec', 'template', 'spec'];
const SETTING = 'terminationGracePeriod';
const DEFAULT_EXPIRY = '720h';
/** Long enough for a working day's jobs. Only the user knows their workloads, so the fix is not marked certain. */
const SUGGESTED_PERIOD = '24h';

/** A NodePool whose nodes expire, and then may drain for ever. Before v1 there is no setting that prevents it. */
export function checkUnboundedDrain(
  { value: pool, place }: Placed<Json>,
  { locator, isPatch }: ManifestFile,
): DocumentProblem[] {
  if (pool.kind !== 'NodePool' || pool.apiVersion !== 'karpenter.sh/v1' || isPatch) return [];
  const field = (key: string): unknown => valueAt(pool, ...SPEC, key);
  const expiry = field('expireAfter');
  const mayNotExpire = typeof expiry === 'string' && (expiry === 'Never' || hasPlaceholder(expiry));
  // Every whole NodePool has a nodeClassRef. A patch says nothing about the fields that it leaves out.
  if (!field('nodeClassRef') || field(SETTING) || mayNotExpire) return [];

  const after = typeof expiry === 'string' ? expiry : `${DEFAULT_EXPIRY}, by default,`;
  const message =
    `The nodes of ${titleOf(pool)} expire after ${after} and it sets no ${SETTING}, so one pod that cannot be evicted keeps its node draining, and billed, for ever.\n` +
    `Set ${SETTING} to the longest that a pod may delay a node's end.`;
  const edit = field(SETTING) === undefined ? insertPeriod(place, locator) : undefined;
  const title = `Add ${SETTING}: ${SUGGESTED_PERIOD}, after which pods are deleted whatever their budgets`;
  return [
    {
      ...ownProblem('unbounded-drain', 'warning', locator.span(place, [...SPEC, 'expireAfter'], SPEC), message),
      fixes: edit ? [{ title, edits: [edit], isCertain: false }] : [],
    },
  ];
}

/** As the first key, straight below the line that opens the mapping: there it comes between no comment and its key. */
function insertPeriod(place: Place, locator: Locator): Edit | undefined {
  const { text } = locator;
  const spec = locator.field(place, SPEC);
  const sibling = locator.field(place, [...SPEC, 'nodeClassRef'])?.key;
  if (!spec?.key || !sibling) return undefined;
  const isFlow = text[spec.value.start] === '{';
  const pair = place.syntax === 'json' ? `"${SETTING}": "${SUGGESTED_PERIOD}"` : `${SETTING}: ${SUGGESTED_PERIOD}`;
  const setting = isFlow ? `${pair},` : pair;
  const insert = (at: number, inserted: string): Edit => ({ span: { start: at, end: at }, text: inserted });

  const opening = isFlow ? spec.value.start : spec.key.start;
  const lineEnd = endOfLine(text, opening);
  const [, gap = '', first] = /^(\s*)([^\s#])?/.exec(text.slice(opening + 1, lineEnd)) ?? [];
  if (isFlow && first) return insert(opening + 1 + gap.length, `${setting} `);
  const indent = text.slice(text.lastIndexOf('\n', sibling.start) + 1, lineSpan(text, sibling.start).start);
  return insert(lineEnd + 1, indent + setting + (text[lineEnd - 1] === '\r' ? '\r\n' : '\n'));
}
