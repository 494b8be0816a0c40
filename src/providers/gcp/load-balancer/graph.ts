import { groupBy } from '../../../common/collections.ts';
import { ipBlockKey } from '../../../common/ip.ts';
import { lastSegment } from '../../../common/text.ts';
import type { Facts } from '../../../engine/model/facts.ts';
import { seenItems } from '../../../engine/model/source.ts';
import { parseAddress } from '../address.ts';
import type { ComputeDescriptor } from '../descriptor.ts';
import type { LinkedResource } from './descriptor.ts';
import { infoOf, PART_TYPES } from './part-types.ts';
import { idsOf, isMarked, partOf, titleOf, type MarkedPart, type Part } from './part.ts';
import { packetMirrorings, routes, serviceAttachments, tcpProxies } from './sources.ts';

/** What can hold a forwarding rule, each with what a sentence calls it. */
export const RULE_HOLDERS = new Map<ComputeDescriptor<LinkedResource>, string>([
  [serviceAttachments, 'service attachment'],
  [routes, 'route'],
  [packetMirrorings, 'packet mirroring'],
]);

/** Something that refers to a part. */
export interface User {
  id: string;
  /** `target proxy web`. */
  title: string;
  /** Set when it is itself a part that was listed. */
  part?: Part;
}

export interface RuleHolder {
  title: string;
  source: ComputeDescriptor;
  item: LinkedResource;
}

/** Every part that was listed, and what refers to what. */
export class Graph {
  readonly parts: readonly Part[];
  private readonly byId: ReadonlyMap<string, Part>;
  private readonly byKey: ReadonlyMap<string, readonly MarkedPart[]>;
  private readonly byIp: ReadonlyMap<string, readonly Part[]>;
  private readonly byLink: ReadonlyMap<string, readonly User[]>;
  private readonly ruleHolders: ReadonlyMap<string, readonly RuleHolder[]>;

  constructor(facts: Facts) {
    this.parts = PART_TYPES.flatMap((type) =>
      seenItems(facts.read(infoOf(type).source)).map((item) => partOf(type, item)),
    );
    this.byId = new Map(this.parts.map((part) => [part.id, part]));
    this.byKey = groupBy(this.parts.filter(isMarked), ({ mark }) => mark.key);
    this.byIp = groupBy(this.parts, ({ ip }) => ip && ipBlockKey(ip));
    const users = [
      ...this.parts.map((part) => ({ ...userOf(part), links: part.links })),
      ...seenItems(facts.read(tcpProxies)).map(({ id, address, links }) => ({
        id,
        title: `target proxy ${address.name}`,
        links: idsOf(links),
      })),
    ];
    this.byLink = groupBy(users, ({ links }) => links);
    const holders = [...RULE_HOLDERS].flatMap(([source, noun]) =>
      seenItems(facts.read(source)).map((item) => ({ title: `${noun} ${item.address.name}`, source, item })),
    );
    // A route names a rule by a URL, a partial URL or its address.
    this.ruleHolders = groupBy(holders, ({ item }) => item.links.map((link) => lastSegment(ipBlockKey(link))));
  }

  part(id: string): Part | undefined {
    return this.byId.get(id);
  }

  /** All that were made for the same owner, itself included. */
  siblings(part: MarkedPart): readonly MarkedPart[] {
    const listed = this.byKey.get(part.mark.key) ?? [];
    return listed.some(({ id }) => id === part.id) ? listed : [...listed, part];
  }

  /** These and all that they lead to. */
  reachedFrom(parts: readonly Part[]): Part[] {
    const reached = new Set(parts);
    for (const { links } of reached) for (const next of links.flatMap((id) => this.part(id) ?? [])) reached.add(next);
    return [...reached];
  }

  /** Rules and addresses. */
  withIp(ip: string | undefined): readonly Part[] {
    return this.byIp.get(ipBlockKey(ip ?? '')) ?? [];
  }

  /** What links to it, and what it says itself is using it, which may be in another project. */
  usersOf({ id, item }: Part): User[] {
    const linking = this.byLink.get(id) ?? [];
    const stated = [...(item.users ?? []), ...(item.usedBy ?? []).flatMap(({ reference }) => reference ?? [])].map(
      (link): User => {
        const userId = parseAddress(link)?.id ?? link;
        const part = this.part(userId);
        return part ? userOf(part) : { id: userId, title: userId };
      },
    );
    return [...linking, ...stated.filter((user) => !linking.some((each) => each.id === user.id))];
  }

  holdersOfRule({ name, ip = '' }: Part): RuleHolder[] {
    return [name, ipBlockKey(ip)].flatMap((key) => this.ruleHolders.get(key) ?? []);
  }
}

export function graphOf(facts: Facts): Graph {
  return new Graph(facts);
}

function userOf(part: Part): User {
  return { id: part.id, title: titleOf(part), part };
}
