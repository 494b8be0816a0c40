import { compareText } from '../../../common/text.ts';
import type { Facts } from '../../../engine/model/facts.ts';
import type { Target } from '../../../engine/model/target.ts';
import type { Check } from '../../../engine/model/verdict.ts';
import { gatherEvidence, type Evidence } from './evidence.ts';
import { graphOf, type Graph } from './graph.ts';
import type { Identity } from './identity.ts';
import type { Mark } from './marks.ts';
import { verifiedIngress, type Owner } from './names.ts';
import { rankOf } from './part-types.ts';
import { isMarked, type MarkedPart } from './part.ts';
import { checkServing } from './serving.ts';
import { checkOwners, checkRequested } from './wanted.ts';
import { Wants } from './wants.ts';
import { verifiedOrigin } from '../neg/names.ts';

/** The parts of one Service's or Ingress's load balancer, or what is left of them. */
export interface Chain {
  /** In the order of deletion. */
  parts: readonly MarkedPart[];
  /** The first of them. */
  head: MarkedPart;
  owner?: Owner;
  evidence: readonly Evidence[];
  /** The cluster's objections to deleting it. */
  wanted: readonly Check[];
}

const FRONTS: readonly Mark['scheme'][] = ['service-uid', 'ingress-v2', 'ingress-v1'];
/** Named after something other than the load balancer that leads to them, so only links tie them to one. */
const ATTACHED: readonly Mark['scheme'][] = ['service', 'backend', 'certificate-v1'];

/** The load balancers that one set of facts shows, each worked out when it is first asked for. */
export class Chains {
  readonly graph: Graph;
  readonly wants: Wants;
  private readonly byKey = new Map<string, Chain>();
  private readonly fronts = new Map<string, MarkedPart | undefined>();

  constructor(
    private readonly facts: Facts,
    readonly identity: Identity,
    readonly target: Target,
  ) {
    this.graph = facts.derive(graphOf);
    this.wants = new Wants(facts, identity);
  }

  chainOf(part: MarkedPart): Chain {
    const front = this.frontOf(part) ?? part;
    // One that a re-check read directly and the list then lacked is in no chain that was worked out from the list.
    if (!this.graph.part(part.id)) return this.build(front, part);
    const chain = this.byKey.get(front.mark.key) ?? this.build(front, part);
    this.byKey.set(front.mark.key, chain);
    return chain;
  }

  private build(front: MarkedPart, asked: MarkedPart): Chain {
    const { graph, wants, identity, target } = this;
    const own = graph.siblings(front);
    const linked = own.flatMap(({ links }) => links.flatMap((id) => graph.part(id) ?? [])).filter(isMarked);
    const attached = [asked, ...linked].filter((part) => this.frontOf(part)?.mark.key === front.mark.key);
    const groups = [own, ...new Map(attached.map((part) => [part.mark.key, graph.siblings(part)])).values()];
    const parts = groups.flat().sort(inOrderOfDeletion);
    return {
      parts,
      head: parts[0] ?? front,
      owner: own.find(({ mark }) => mark.owner)?.mark.owner ?? ownerByName(own, identity),
      evidence: gatherEvidence(parts, graph, identity, target.retiredCluster !== undefined),
      wanted: [
        ...groups.flatMap((group) => checkOwners(group, wants)),
        ...checkRequested(parts, graph, wants),
        ...checkServing(parts, this.facts, wants),
      ],
    };
  }

  /** A part of the one load balancer that leads to these, unless they are shared with another or wanted in their own right. */
  private frontOf(part: MarkedPart): MarkedPart | undefined {
    const { key, scheme } = part.mark;
    if (!ATTACHED.includes(scheme)) return undefined;
    if (this.fronts.has(key)) return this.fronts.get(key);
    const siblings = this.graph.siblings(part);
    const users = siblings.flatMap((each) => this.graph.usersOf(each)).filter((user) => user.part?.mark?.key !== key);
    const front = users[0]?.part;
    const isOwn =
      front !== undefined &&
      isMarked(front) &&
      FRONTS.includes(front.mark.scheme) &&
      users.every((user) => user.part?.mark?.key === front.mark.key) &&
      !checkOwners(siblings, this.wants).some(({ verdict }) => verdict === 'in-use');
    this.fronts.set(key, isOwn ? front : undefined);
    return this.fronts.get(key);
  }
}

/** A dual-stack Service's IPv4 rule is its first, although a name that was cut to fit `-ipv6` can sort before it. */
function inOrderOfDeletion(left: MarkedPart, right: MarkedPart): number {
  const family = ({ name }: MarkedPart): number => (name.endsWith('-ipv6') ? 1 : 0);
  return rankOf(left.type) - rankOf(right.type) || family(left) - family(right) || compareText(left.id, right.id);
}

/** URL maps, addresses and health checks are not described, but a name that was not trimmed can be verified. */
function ownerByName(parts: readonly MarkedPart[], { clusterUid }: Identity): Owner | undefined {
  return parts
    .map(({ mark: { scheme, stem, uid = '' } }) => {
      if (scheme === 'ingress-v2') return verifiedIngress(clusterUid ?? '', stem);
      const origin = scheme === 'backend' ? verifiedOrigin(uid, stem, undefined, []) : undefined;
      return origin && { namespace: origin.namespace, name: origin.service };
    })
    .find((owner) => owner !== undefined);
}

const byFacts = new WeakMap<Facts, Chains>();

/** All ten kinds judge from the same facts, so they share the work. */
export function chainsOf(facts: Facts, identity: Identity, target: Target): Chains {
  const known = byFacts.get(facts);
  const chains = known?.identity === identity ? known : new Chains(facts, identity, target);
  byFacts.set(facts, chains);
  return chains;
}
