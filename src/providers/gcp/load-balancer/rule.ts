// The one rule of all ten kinds.
import { lastSegment } from '../../../common/text.ts';
import { latest } from '../../../common/time.ts';
import { checkGaps, type Absence, type Facts } from '../../../engine/model/facts.ts';
import { linkTo, type Assessment, type Link, type Predecessor, type RuleContext } from '../../../engine/model/kind.ts';
import type { Source } from '../../../engine/model/source.ts';
import { decidingCheck, objection, type Check } from '../../../engine/model/verdict.ts';
import { absenceNamed } from '../../kubernetes/lookups.ts';
import { objectId, resourceOf, type KubeSource } from '../../kubernetes/object.ts';
import { gateways, ingresses, services } from '../../kubernetes/sources.ts';
import { negs } from '../neg/descriptor.ts';
import { DEFAULT_BACKEND } from '../neg/wants.ts';
import { chainsOf, type Chain, type Chains } from './chains.ts';
import { RULE_HOLDERS } from './graph.ts';
import { checkOrder, checkUsers, outsideHolds, type Standing, type Surroundings } from './holds.ts';
import type { Identity } from './identity.ts';
import { checkCaution, checkOwnership, checkUnmarked } from './ownership.ts';
import { infoOf, PART_TYPES, type PartType } from './part-types.ts';
import { deleteCommand, isInternal, isMarked, titleOf, type MarkedPart, type Part } from './part.ts';
import { checkSharedFirewall } from './shared-firewalls.ts';
import { firewalls, tcpProxies } from './sources.ts';
import { checkNamed, isDetachable, isOfDefaultBackend, unwanted } from './wanted.ts';

const COMMON_WITNESSES = [
  ...PART_TYPES.map((type) => infoOf(type).source),
  tcpProxies,
  negs,
  services,
  ingresses,
  gateways,
];

/** Nothing is unwanted, or free to go, unless every one of these was read whole. */
export function witnessesOf(type: PartType): readonly Source[] {
  return type === 'rule' ? [...COMMON_WITNESSES, ...RULE_HOLDERS.keys()] : COMMON_WITNESSES;
}

export function judgePart(part: Part, context: RuleContext<Identity>): Assessment {
  const assessment = assess(part, context);
  const { graph } = chainsOf(context.facts, context.binding, context.target);
  // A reserved address is counted with its reservation, since only that delete frees it.
  const isReserved =
    part.type === 'rule' &&
    graph
      .withIp(part.ip)
      .some(({ type, resource }) => type === 'address' && resource.subnets?.[0] === part.resource.subnets?.[0]);
  return isReserved ? { ...assessment, placement: { holds: undefined } } : assessment;
}

function assess(read: Part, { facts, binding, target, predecessors = [] }: RuleContext<Identity>): Assessment {
  const chains = chainsOf(facts, binding, target);
  if (!isMarked(read)) return alone(checkUnmarked(read));
  const chain = chains.chainOf(read);
  if (read.item.address.project !== target.cloud?.account) return alone(checkElsewhere(read, chains));

  const around: Surroundings = { graph: chains.graph, chain, standingOf: (other) => standingOf(other, chains) };
  const own = checkItself(read, chains, predecessors);
  const cautions = checkCaution(read, chain, predecessors);
  const isDefault = isOfDefaultBackend(read, chains.graph);
  const described = {
    namespace: isDefault ? DEFAULT_BACKEND.namespace : chain.owner?.namespace,
    chain: linksOf(chain, facts),
    protectedWith: protectors(read, chain, chains),
  };
  const deciding = decidingCheck(own);
  if (deciding?.verdict === 'foreign') return { ...alone(deciding), namespace: described.namespace };
  if (deciding?.verdict === 'in-use') return { ...described, checks: own, reason: deciding.found };

  const reason = whyUnwanted(chain, facts);
  const gaps = checkGaps('Lists', facts, witnessesOf(read.type));
  const holders = new Set(own.map((check) => check.heldBy));
  const order =
    cautions.length > 0 && isDetachable(read)
      ? []
      : [...checkOrder(read, around, holders), ...checkSharedFirewall(read, chains, around)];
  const heldBy = [...own, ...order].flatMap((check) => check.heldBy ?? []);
  // The rest waits for the front anyway.
  const outside = heldBy.length === 0 ? outsideHolds(around) : [];
  return {
    ...described,
    checks: [
      ...gaps,
      ...outside.map(({ check }) => check),
      ...(gaps.length === 0 && chain.wanted.length === 0 ? [unwanted(reason)] : []),
      ...own,
      ...order,
      ...cautions,
    ],
    reason,
    lastActiveAt: latest(...chain.parts.map(({ resource }) => resource.createdAt)),
    absences: absencesOf(chain, facts),
    isHoldersOwn:
      heldBy.length > 0 &&
      read.mark.scheme !== 'shared' &&
      cautions.length === 0 &&
      heldBy.every((id) => chain.parts.some((part) => part.id === id)),
    isShared: isDefault && read.type === 'backend-service',
    release: outside.length > 0 ? outside.map(({ release }) => release) : undefined,
    notes: notesOn(read, chain, chains),
  };
}

/** Whether it is this cluster's by strong proof, and nothing in the cluster wants it. */
export function isLeaked(part: MarkedPart, chains: Chains): boolean {
  const chain = chains.chainOf(part);
  return (
    chain.wanted.length === 0 && checkOwnership(part, chain, chains, []).every(({ verdict }) => verdict === undefined)
  );
}

/** Whose it is, whether it is wanted, and what refers to it. */
function checkItself(part: MarkedPart, chains: Chains, predecessors: readonly Predecessor[]): Check[] {
  const chain = chains.chainOf(part);
  const wanted = [
    ...chain.wanted,
    ...(isDetachable(part) ? checkNamed(part, chains.wants) : []),
    ...chains.identity.signsOfLife,
  ];
  // A Service's UID is in no other cluster, whatever else its load balancer shows.
  const isNamedAfterOurs =
    chain.head.mark.scheme === 'service-uid' && chains.wants.ownersOf(chain.head.mark).length > 0;
  if (isNamedAfterOurs && decidingCheck(wanted)?.verdict === 'in-use') return wanted;
  const ownership = checkOwnership(part, chain, chains, predecessors);
  if (decidingCheck(ownership)?.verdict === 'foreign') return ownership;
  const users = checkUsers(part, { graph: chains.graph, chain, standingOf: (other) => standingOf(other, chains) });
  return [...wanted, ...ownership, ...users];
}

const standings = new WeakMap<Chains, Map<Part, Standing>>();

function standingOf(part: Part, chains: Chains): Standing {
  const known = standings.get(chains) ?? new Map<Part, Standing>();
  standings.set(chains, known);
  const standing = known.get(part) ?? findStanding(part, chains);
  known.set(part, standing);
  return standing;
}

function findStanding(part: Part, chains: Chains): Standing {
  if (!isMarked(part) || part.item.address.project !== chains.target.cloud?.account) return 'kept';
  const verdict = decidingCheck(checkItself(part, chains, []))?.verdict;
  if (verdict === 'foreign' || verdict === 'in-use') return 'kept';
  return checkCaution(part, chains.chainOf(part), []).length > 0 ? 'apart' : 'going';
}

/** With Shared VPC, firewall rules are in the host project, which nothing binds to this cluster. */
function checkElsewhere(part: MarkedPart, chains: Chains): Check {
  const { project } = part.item.address;
  const found =
    part.type === 'firewall' && isLeaked(part, chains)
      ? `This cluster left it in host project ${project}, where Flotsam deletes nothing. Once its load balancer is gone, run: ${deleteCommand(firewalls, part.item)}`
      : `It is in project ${project}, outside the one that was listed.`;
  return { check: 'Ownership', source: infoOf(part.type).source.name, ...objection('foreign', found) };
}

function alone(check: Check): Assessment {
  return { checks: [check], reason: check.found };
}

function ownerSource({ head }: Chain): KubeSource {
  return head.mark.scheme.startsWith('ingress') ? ingresses : services;
}

function whyUnwanted(chain: Chain, facts: Facts): string {
  const { scheme } = chain.head.mark;
  if (scheme === 'shared') return 'The cluster has no Ingress and no Service with a load balancer.';
  const [link] = linksOf(chain, facts);
  if (scheme === 'backend')
    return `No Ingress routes to ${link ? `this port of Service ${link.name}` : 'its Service port'}.`;
  if (!link) return `No ${scheme === 'service-uid' ? 'Service' : 'Ingress'} gives its load balancer this name.`;
  const isRecreated = facts.byId(ownerSource(chain), ownerId(chain)).state === 'found';
  return isRecreated
    ? `It was made for an earlier ${link.type} ${link.name}, which had another UID.`
    : `${link.type} ${link.name} is gone.`;
}

function ownerId(chain: Chain): string {
  return chain.owner ? objectId(ownerSource(chain).type, chain.owner) : '';
}

function linksOf(chain: Chain, facts: Facts): Link[] {
  const source = ownerSource(chain);
  const { owner } = chain;
  if (!owner) return [];
  const link = linkTo(source.type.kind, `${owner.namespace}/${owner.name}`, facts.byId(source, ownerId(chain)));
  // A Service that was made again is not the one whose UID the name has.
  const isAnother = link.state === 'present' && chain.head.mark.scheme === 'service-uid' && chain.wanted.length === 0;
  return [isAnother ? { type: link.type, name: link.name, state: 'missing' } : link];
}

/** A backend is wanted by Ingresses that it does not name, so its Service's absence is not what its verdict rests on. */
function absencesOf(chain: Chain, facts: Facts): Absence[] {
  const { owner, head } = chain;
  return head.mark.scheme === 'backend' ? [] : absenceNamed(facts, ownerSource(chain), owner?.name, owner?.namespace);
}

/** Few parts take labels, so a mark on one protects them all. The default backend is no one load balancer's. */
function protectors(part: MarkedPart, { parts, head }: Chain, { graph, wants }: Chains): Assessment['protectedWith'] {
  const others = parts.filter(
    (other) => other.id !== part.id && (other.mark.key === part.mark.key || !isOfDefaultBackend(other, graph)),
  );
  const owners = wants.ownersOf(head.mark).map(({ kind, object }) => resourceOf(kind.toLowerCase(), object));
  // One that was reserved by hand is no part of the chain. Two networks can have the same internal address.
  const addresses = parts
    .filter(({ type }) => type === 'rule')
    .flatMap((rule) =>
      graph.withIp(rule.ip).filter((other) => {
        const users = graph.usersOf(other);
        return other.type === 'address' && (users.length === 0 || users.some(({ id }) => id === rule.id));
      }),
    )
    .filter(({ id }) => id !== part.id);
  return [...[...new Set([...others, ...addresses])].map(({ resource }) => resource), ...owners];
}

function notesOn(part: MarkedPart, chain: Chain, { graph, target }: Chains): string[] {
  const { type, ip, item } = part;
  const reserved = graph.withIp(ip).find((other) => other.type === 'address');
  const inHost =
    part.id === chain.head.id
      ? chain.parts.filter((other) => other.item.address.project !== target.cloud?.account)
      : [];
  return [
    ...(type === 'rule' && ip && !reserved && !isInternal(item)
      ? [`Its address ${ip} is not reserved, and is released with it.`]
      : []),
    ...(type === 'rule' && reserved && !reserved.mark
      ? [`Its ${titleOf(reserved)} was reserved by hand, and stays.`]
      : []),
    ...(type === 'certificate' ? ['Its key cannot be read, so the journal cannot restore it.'] : []),
    ...inHost.map(
      (other) =>
        `Its ${titleOf(other)} is in the host project, and stays. Afterwards run: ${deleteCommand(infoOf(other.type).source, other.item)}`,
    ),
    ...(item.network && type !== 'rule'
      ? [`While it exists, network ${lastSegment(item.network)} cannot be deleted.`]
      : []),
  ];
}
