// What must be known to hold an entry's `subnet` against a resource: all its subnets and, where it gives only their
// ids, their names.

import { sentenceOf } from '../../common/next-step.ts';
import type { Facts, Question } from './facts.ts';
import { protectionOf, type Policy, type Protection } from './policy.ts';
import { subnetIdsOf, type Resource } from './resource.ts';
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

/** A resource that gives only its subnets' ids. */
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
  const named = withAliases(resource, takes, policy, facts);
  const unplaced = resource.subnetsGap ? resource : takes?.find(({ subnetsGap }) => subnetsGap);
  if (named.doubt || !unplaced?.subnetsGap) return named;
  const entry = entriesBySubnet(policy.protections).find((each) => each.covers(resource) || each.covers(unplaced));
  if (!entry) return named;
  const { error, fix } = unplaced.subnetsGap;
  const problem = `The entry at ${entry.origin} protects a subnet, and it cannot be told whether this is in it. ${error}`;
  return { ...named, doubt: doubtOf('policy', { error: problem, fix }) };
}

function withAliases(resource: Resource, takes: Resource[] | undefined, policy: Policy, facts: Facts): Named {
  const holders = [resource, ...(takes ?? [])].filter((one): one is HolderById => 'subnetNaming' in one);
  const naming = holders[0]?.subnetNaming;
  const entry =
    naming &&
    entriesBySubnet(policy.protections, naming).find((each) => [resource, ...holders].some((one) => each.covers(one)));
  if (!naming || !entry) return { resource, takes };

  const question: Question = { source: naming.source, by: 'list', value: '' };
  const answer = facts.answering(question).read(naming.source);
  const subnets = seenItems(answer);
  const subnetWith = (id: string): NamedSubnet | undefined => subnets.find((subnet) => subnet.id === id);
  const withNames = (one: Resource, of = [one]): Resource => ({
    ...one,
    subnetAliases: of.flatMap(subnetIdsOf).flatMap((id) => subnetWith(id)?.alias ?? []),
  });
  const named = { resource: withNames(resource, holders), takes: takes?.map((taken) => withNames(taken)), question };
  const unlisted = holders.flatMap(subnetIdsOf).find((id) => !subnetWith(id));
  if (unlisted === undefined) return named;

  const cause = gapOf(answer) ?? { error: `${unlisted} is not listed.`, fix: 'Scan again.' };
  const error = `The entry at ${entry.origin} protects a subnet by name, and the names could not be read. If it is for another cloud, give it a \`kind\`. Otherwise give the subnet's id there, or let the names be read. ${cause.error}`;
  return { ...named, doubt: doubtOf(naming.source.name, { ...onlyGap(cause), error }) };
}

function doubtOf(source: string, gap: Gap): Named['doubt'] {
  return {
    check: { check: 'Protection', source, ...objection('unknown', `${gap.error} ${sentenceOf(gap.fix)}`) },
    gap,
  };
}

const known = new WeakMap<readonly Protection[], Map<SubnetNaming | undefined, Protection[]>>();

/** The entries that have a `subnet`, each without that field. Given a `naming`, less those that have only its ids. */
function entriesBySubnet(protections: readonly Protection[], naming?: SubnetNaming): Protection[] {
  const byNaming = known.get(protections) ?? new Map<SubnetNaming | undefined, Protection[]>();
  const entries =
    byNaming.get(naming) ??
    protections.flatMap(({ entry: { subnet = [], ...rest }, origin }) => {
      const words = [subnet].flat().flatMap((text) => text.trim().split(/[\s,]+/));
      return words.every((word) => naming?.isId(word)) ? [] : [protectionOf(rest, origin)];
    });
  known.set(protections, byNaming.set(naming, entries));
  return entries;
}
