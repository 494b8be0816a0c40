import { groupBy } from '../../common/collections.ts';
import { withOptions, type Notice } from '../../common/next-step.ts';
import { counted, listed } from '../../common/text.ts';
import type { Kind } from '../../engine/model/kind.ts';
import { itemsOf } from '../../engine/model/policy-patterns.ts';
import {
  FIELDS,
  kindMatcher,
  protectionOf,
  protectionsCovering,
  quoteEntry,
  type Policy,
  type PolicyEntry,
  type Protection,
} from '../../engine/model/policy.ts';
import { withTakenSubnets, type Resource } from '../../engine/model/resource.ts';
import { gapOf } from '../../engine/model/source.ts';
import { nameSubnets } from '../../engine/model/subnet-names.ts';
import type { Judgement } from '../../engine/scan/judge.ts';
import type { Scan } from '../../engine/scan/scan.ts';
import { soleField } from '../../files/policy-edits.ts';

/** Past this many, entries are named by their lines alone. */
const MAX_QUOTED = 20;
const MAX_QUOTED_IDS = 5;
const MAX_LINES = 30;
const MAX_QUOTE_LENGTH = 300;

/** Names what a policy seems to protect and does not. `allKinds` are those that the scan could have covered. */
export function policyNotices(policy: Policy, scan: Scan, allKinds: readonly Kind[]): Notice[] {
  const { protections, expired = [], ignored = [] } = policy;
  const resources = protections.length > 0 ? [...scan.judgements.values()].flatMap(protectable) : [];
  const matched = matchedAmong(protections, resources);
  const items = [...matched].flatMap(itemsOfEntry);
  const matchedItems = matchedAmong(items, resources);
  const isJudgeable = ({ entry }: Protection): boolean =>
    kindsOf(entry, scan.kinds).length > 0 || kindsOf(entry, allKinds).length === 0;
  const missed = [
    ...protections.filter((each) => !matched.has(each)),
    ...items.filter((each) => !matchedItems.has(each)),
  ];
  const undecided = new Set(missed.filter((each) => mayMatchUnseen(each, policy, scan)));
  const unmatched = (among: readonly Protection[], found: Set<Protection>): Protection[] =>
    among.filter((each) => !found.has(each) && !undecided.has(each) && isJudgeable(each));
  const nothing = (entry: PolicyEntry = {}): string => nothingIn(scan, kindsOf(entry, allKinds));

  return [
    ...ignored.map((path) =>
      withOptions(`${path} is not in force, so it protects nothing. ${renameAdvice(path)}`, 'policy'),
    ),
    ...folded(
      expired,
      ({ origin, entry }) =>
        `The entry at ${origin} (${quoted(entry)}) expired on ${entry.until ?? ''} and protects nothing. Renew or remove it.`,
      'expired',
    ),
    ...folded(
      [...undecided],
      ({ origin, entry }) =>
        `It is not known what the entry at ${origin} (${quoted(entry)}) matches: not every resource's subnet could be told.`,
      'whose matches are not known',
    ),
    ...folded(
      unmatched(protections, matched),
      ({ origin, entry }) => `The entry at ${origin} (${quoted(entry)}) matches ${nothing(entry)}.`,
      `matching ${nothing()}`,
    ),
    ...folded(
      unmatched(items, matchedItems),
      ({ origin, entry }) => `One item of the list at ${origin} (${quoted(entry)}) matches ${nothing(entry)}.`,
      `with an item that matches ${nothing()}`,
    ),
  ];
}

/** Names what only the policy of a snapshot's maker protects. A live scan from here would not spare it. */
export function snapshotPolicyNotices(recorded: readonly Protection[], policy: Policy, scan: Scan): Notice[] {
  if (recorded.length === 0) return [];
  const isCovered = (judgement: Judgement, by: readonly Protection[]): boolean =>
    protectable(judgement).some((resource) => protectionsCovering(resource, by).length > 0);
  const names = [...scan.judgements.values()]
    .filter((judgement) => isCovered(judgement, recorded) && !isCovered(judgement, policy.protections))
    .map(({ kind, resource }) => `${kind.singular} ${resource.name}`);
  if (names.length === 0) return [];
  const notice = `The snapshot was made under a policy that protected ${listed(names, MAX_QUOTED_IDS)}, and yours does not. That protection holds in the snapshot, but not when you connect to the cluster. Get that policy before you delete anything.`;
  return [withOptions(notice, 'policy')];
}

/** Everything whose protection keeps this resource: itself, its Node or record, and what goes with it. */
export function protectable(judgement: Judgement): Resource[] {
  const { resource, takes = [], protectedWith = [] } = judgement;
  return [withTakenSubnets(resource, takes), ...protectedWith, ...takes];
}

function matchedAmong(protections: readonly Protection[], resources: readonly Resource[]): Set<Protection> {
  return new Set(resources.flatMap((resource) => protectionsCovering(resource, protections)));
}

function mayMatchUnseen(protection: Protection, policy: Policy, { judgements, facts }: Scan): boolean {
  if (protection.entry.subnet === undefined) return false;
  const alone = { ...policy, protections: [protection] };
  return [...judgements.values()].some(({ resource, takes }) => nameSubnets(resource, takes, alone, facts).doubt);
}

/** An entry for each item of its lists, so that one misspelt name does not hide behind the others. */
function itemsOfEntry({ entry, origin }: Protection): Protection[] {
  return FIELDS.flatMap((field) => {
    // A tag's value may itself hold a comma.
    const items = field === 'tag' || field === 'kind' ? [] : [entry[field] ?? []].flat().flatMap(itemsOf);
    return items.length > 1 ? items.map((item) => protectionOf({ [field]: item }, origin)) : [];
  });
}

function kindsOf({ kind }: PolicyEntry, kinds: readonly Kind[]): readonly Kind[] {
  if (kind === undefined) return kinds;
  const matches = kindMatcher(kind);
  return kinds.filter(({ name }) => matches(name));
}

/** Says no more than the scan can know. */
function nothingIn({ facts, kinds }: Scan, possible: readonly Kind[]): string {
  const unread = [...facts.bySource].filter(([, { reading }]) => gapOf(reading)).map(([{ name }]) => name);
  const unscanned = possible.filter((kind) => !kinds.includes(kind)).map(({ plural }) => plural);
  const blind = [
    ...(unread.length > 0 ? [`could not read ${listed(unread)}`] : []),
    ...(unscanned.length > 0 ? [`left out ${listed(unscanned)}`] : []),
  ];
  return blind.length > 0 ? `none of what this scan saw, but it ${blind.join(' and ')}` : 'nothing in this scan';
}

/** The ids that Protect wrote for other clusters must not crowd out a mistake in an entry that was typed. */
function folded(all: readonly Protection[], notice: (one: Protection) => string, state: string): string[] {
  const isId = ({ entry }: Protection): boolean => soleField(entry, 'id') !== undefined;
  const shown = new Set([
    ...all.filter((each) => !isId(each)).slice(0, MAX_QUOTED),
    ...all.filter(isId).slice(0, MAX_QUOTED_IDS),
  ]);
  const rest = all.filter((each) => !shown.has(each));
  const byFile = groupBy(rest, ({ origin }) => origin.slice(0, origin.lastIndexOf(':')));
  return [
    ...[...shown].map(notice),
    ...[...byFile].map(([path, entries]) => {
      const lines = [...new Set(entries.map(({ origin }) => origin.slice(path.length + 1)))];
      const at = `${lines.length === 1 ? 'Line' : 'Lines'} ${listed(lines, MAX_LINES)}`;
      return `${path} has ${counted(lines.length, 'more entry', 'more entries')} ${state}. ${at}.`;
    }),
  ];
}

function quoted(entry: PolicyEntry): string {
  const text = quoteEntry(entry).replace(/\n\s*/g, ' ');
  return text.length > MAX_QUOTE_LENGTH ? `${text.slice(0, MAX_QUOTE_LENGTH)}…` : text;
}

function renameAdvice(path: string): string {
  const name = /[\\/]flotsam[\\/]\.?polic[^\\/]*$/i.test(path) ? 'policy.yaml' : '.flotsam.yaml';
  return `Name it ${name}, or name it as the policy to use.`;
}
