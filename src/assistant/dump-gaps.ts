// Silence must mean healthy, so whatever a dump does not let the rules see is marked as well.
import { groupBy } from '../common/collections.ts';
import type { UserError } from '../common/errors.ts';
import { sentenceOf } from '../common/next-step.ts';
import { capitalised, formatNumber } from '../common/text.ts';
import { gapOf, type Source } from '../engine/model/source.ts';
import { decidingCheck, isUnwanted } from '../engine/model/verdict.ts';
import type { Judgement } from '../engine/scan/judge.ts';
import { Refusal } from '../files/dumps/refusal.ts';
import type { Inventory, InventoryEntry } from '../inventory/inventory.ts';
import { NODE_POOL_LABEL } from '../providers/kubernetes/lookups.ts';
import type { KubeObject } from '../providers/kubernetes/object.ts';
import { nodeClaims, nodes } from '../providers/kubernetes/sources.ts';
import { NAME, wasApplied } from './dump-objects.ts';
import type { Locator } from './locator.ts';
import { ownProblem, spanNear, type DocumentProblem } from './problem.ts';

const UNREADABLE = 'dump-unreadable';
const INCOMPLETE = 'dump-incomplete';
const UNMARKED = 'Until then, an object without a mark may not be healthy.';
const SEE_MORE =
  'A document is judged alone. If it lacks a list, open the folder with all of them as a snapshot, or scan the cluster.';
const UNDATED = 'The file does not say when it was created, so its grace never ends.';

interface Unjudged {
  singular: string;
  plural: string;
  name: string;
  entry: InventoryEntry | undefined;
  why: string;
}

/** What would refuse the same text as a file, at the line that it names. */
export function problemOfRefusal(error: UserError, text: string): DocumentProblem {
  const { offset, reason } = error instanceof Refusal ? error : { offset: 0, reason: undefined };
  const message = `${capitalised(error.message)}\n${sentenceOf(error.fix)}\n${UNMARKED}`;
  return ownProblem(UNREADABLE, reason === 'prose' ? 'info' : 'warning', spanNear(text, offset), message);
}

/** One mark for each sort of object that the rules could not judge, on the first of them. */
export function dumpGaps(inventory: Inventory, judgements: readonly Judgement[], locator: Locator): DocumentProblem[] {
  const rejected = [...groupBy(inventory.rejected.filter(wasApplied), ({ error }) => error).values()];
  const unjudged = [
    ...judgements.flatMap((judgement) => unjudgedOf(inventory, judgement, whyUnjudged(judgement))),
    ...unpaired(inventory, nodeClaims, nodes, () => true),
    ...unpaired(inventory, nodes, nodeClaims, ({ metadata }) => NODE_POOL_LABEL in metadata.labels),
  ];
  return [
    ...rejected.map(([{ place, error }]) => {
      const message = `${capitalised(error)}\nExport it again, with every field as it was.\n${UNMARKED}`;
      return ownProblem(UNREADABLE, 'warning', locator.span(place, ...NAME), message);
    }),
    ...markFirstOfEach(unjudged, SEE_MORE, locator),
  ];
}

/** Without the policy, a protected resource would be shown as an orphan. */
export function withheldVerdicts(
  inventory: Inventory,
  judgements: readonly Judgement[],
  broken: UserError,
  locator: Locator,
): DocumentProblem[] {
  const withheld = judgements.filter(isUnwanted).flatMap((each) => unjudgedOf(inventory, each, broken.message));
  return markFirstOfEach(withheld, 'Fix the policy, and save it.', locator);
}

function whyUnjudged({ verdict, reason, checks }: Judgement): string | undefined {
  if (verdict === 'unknown') return reason;
  return verdict === 'in-flight' && decidingCheck(checks)?.source === 'first-seen' ? UNDATED : undefined;
}

function unjudgedOf(inventory: Inventory, { kind, resource }: Judgement, why?: string): Unjudged[] {
  if (why === undefined) return [];
  const { singular, plural, candidates } = kind;
  return [{ singular, plural, name: resource.name, entry: inventory.entry(candidates, resource.id), why }];
}

/** Most findings are about a claim and its Node together. */
function unpaired(
  inventory: Inventory,
  source: typeof nodes | typeof nodeClaims,
  other: Source,
  needsOther: (object: KubeObject) => boolean,
): Unjudged[] {
  const gap = gapOf(inventory.read(other));
  if (!gap) return [];
  const { kind } = source.type;
  const why = `That takes the whole list of ${other.name}. ${gap.error} ${sentenceOf(gap.fix)}`;
  return inventory.entries(source).flatMap((entry) => {
    const object = entry.item as KubeObject;
    return needsOther(object) ? [{ singular: kind, plural: `${kind}s`, name: object.metadata.name, entry, why }] : [];
  });
}

function markFirstOfEach(all: readonly Unjudged[], nextStep: string, locator: Locator): DocumentProblem[] {
  const placed = all.flatMap(({ entry, ...rest }) => (entry && wasApplied(entry) ? [{ ...rest, entry }] : []));
  return [...groupBy(placed, ({ plural }) => plural).values()].map(([first, ...others]) => {
    const { singular, plural, name, entry, why } = first;
    const more = others.length > 0 ? ` and ${formatNumber(others.length)} more` : '';
    const subject = `${capitalised(others.length > 0 ? plural : singular)} ${name}${more}`;
    const message = `${subject} cannot be fully judged from this file.\n${why}\n${nextStep}`;
    return ownProblem(INCOMPLETE, 'info', locator.span(entry.place, ...NAME), message);
  });
}
