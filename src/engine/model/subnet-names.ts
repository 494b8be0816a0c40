// Where a resource knows only its subnet's id, an entry that names the subnet needs the list of subnets too.

import { sentenceOf } from '../../common/next-step.ts';
import type { Facts, Question } from './facts.ts';
import { protectionOf, type Policy, type Protection } from './policy.ts';
import type { Resource } from './resource.ts';
import { gapOf, onlyGap, seenItems, type Gap, type Item, type Source } from './source.ts';
import { objection, type Check } from './verdict.ts';

export interface NamedSubnet extends Item {
  /** Such as its Name tag. Several subnets can bear the same. */
  alias?: string;
}

/** How to find subnets' names in a cloud whose holds give only their ids. */
export interface SubnetNaming<T extends NamedSubnet = NamedSubnet> {
  source: Source<T>;
  /** An id needs no list. */
  isId(text: string): boolean;
  /** What tells it from another of the same name. */
  describe(subnet: T): string;
}

/** A resource whose holds give only ids. */
export interface HolderById extends Resource {
  subnetNaming: SubnetNaming;
}

export interface Named {
  /** As they were given, with the names of their subnets. */
  resource: Resource;
  takes: Resource[] | undefined;
  /** Set when an entry may protect one of them by such a name. */
  question?: Question;
  /** Set when it cannot be told whether one does. */
  doubt?: { check: Check; gap: Gap };
}

/** A machine is in the subnets of the interfaces that it `takes`. */
export function nameSubnets(resource: Resource, takes: Resource[] | undefined, policy: Policy, facts: Facts): Named {
  const holders = [resource, ...(takes ?? [])].filter((one): one is HolderById => 'subnetNaming' in one);
  const naming = holders[0]?.subnetNaming;
  const entry =
    naming &&
    entriesByName(policy.protections, naming).find((each) => [resource, ...holders].some((one) => each.covers(one)));
  if (!naming || !entry) return { resource, takes };

  const question: Question = { source: naming.source, by: 'list', value: '' };
  const answer = facts.answering(question).read(naming.source);
  const subnets = seenItems(answer);
  const idsOf = (some: readonly Resource[]): string[] =>
    some.flatMap(({ holds = [] }) => holds.map((hold) => hold.subnet));
  const subnetWith = (id: string): NamedSubnet | undefined => subnets.find((subnet) => subnet.id === id);
  const withNames = (one: Resource, of = [one]): Resource => ({
    ...one,
    subnetAliases: idsOf(of).flatMap((id) => subnetWith(id)?.alias ?? []),
  });
  const named = { resource: withNames(resource, holders), takes: takes?.map((taken) => withNames(taken)), question };
  const unlisted = idsOf(holders).find((id) => !subnetWith(id));
  if (unlisted === undefined) return named;

  const cause = gapOf(answer) ?? { error: `${unlisted} is not listed.`, fix: 'Scan again.' };
  const error = `The entry at ${entry.origin} protects a subnet by name, and the names could not be read. Give the subnet's id there, or let them be read. ${cause.error}`;
  const check = {
    check: 'Protection',
    source: naming.source.name,
    ...objection('unknown', `${error} ${sentenceOf(cause.fix)}`),
  };
  return { ...named, doubt: { check, gap: { ...onlyGap(cause), error } } };
}

const known = new WeakMap<readonly Protection[], Map<SubnetNaming, Protection[]>>();

/** The entries whose `subnet` is more than ids, each without that field. */
function entriesByName(protections: readonly Protection[], naming: SubnetNaming): Protection[] {
  const byNaming = known.get(protections) ?? new Map<SubnetNaming, Protection[]>();
  const entries =
    byNaming.get(naming) ??
    protections.flatMap(({ entry: { subnet = [], ...rest }, origin }) => {
      const words = [subnet].flat().flatMap((text) => text.trim().split(/[\s,]+/));
      return words.every((word) => naming.isId(word)) ? [] : [protectionOf(rest, origin)];
    });
  known.set(protections, byNaming.set(naming, entries));
  return entries;
}
