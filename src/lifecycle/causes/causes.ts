import { groupBy } from '../../common/collections.ts';
import { idKey } from '../../common/ids.ts';
import { counted, formatNumber } from '../../common/text.ts';
import { formatDuration, MINUTE, optionalIsoTime } from '../../common/time.ts';
import type { LeakExplanation } from '../../engine/model/leak.ts';
import { isUnwanted } from '../../engine/model/verdict.ts';
import { isInGrace, type Judgement } from '../../engine/scan/judge.ts';
import { SMALLEST_BURST } from '../../engine/scan/summary.ts';
import { nodeClaims } from '../../providers/kubernetes/sources.ts';
import type { World } from '../cluster/world.ts';
import type { Cause } from '../diagnosis.ts';
import { leaseRace } from '../logs/signatures.ts';
import { describeRecord, type Observation } from '../observation.ts';
import { remadeLease, wasWitnessed } from '../recording/races.ts';
import { linkedName } from '../timelines/links.ts';
import { explanationOf } from './explanations.ts';
import { idsOf } from './holdings.ts';
import { incidentsOf, type Incident } from './incidents.ts';

interface Explained {
  judgement: Judgement;
  leak: LeakExplanation;
}

/**
 * Gives each resource that is unwanted, or only in its grace, its likeliest cause, and groups those that share one.
 * Largest group first.
 */
export function findCauses(world: World, observations: readonly Observation[]): Cause[] {
  const races = new Map(observations.flatMap((race) => (race.leaked ?? []).map((id) => [id, race] as const)));
  const hasKarpenter = world.facts.read(nodeClaims).status !== 'absent';
  const leaked = [...world.judgements.values()].filter((each) => isUnwanted(each) || isInGrace(each));
  const leakedIds = new Set(leaked.map(({ resource }) => idKey(resource.id)));
  // What goes only with another resource leaked with it, and is no incident of its own.
  const parts = groupBy(leaked, (each) => wholeOf(each, world, leakedIds));
  const explained = leaked.flatMap((judgement) => {
    if (leakedIds.has(wholeOf(judgement, world, leakedIds) ?? '')) return [];
    const whole = world.judgements.get(idKey(judgement.partOf?.id ?? '')) ?? judgement;
    const leak = explanationOf(whole, {
      race: races.get(whole.resource.id),
      hasKarpenter,
      isRetired: world.isRetired,
      isAudited: leaseRace(world.logIndex.nodes.of(whole.resource.name)) !== undefined,
      isWatched: wasSeenRemade(world, whole),
    });
    return leak ? [{ judgement, leak }] : [];
  });

  const groups = groupBy(explained, ({ judgement, leak }) => `${judgement.kind.name} ${leak.code} ${leak.confidence}`);
  const inGrace = groupBy(leaked.filter(isInGrace), ({ kind }) => kind.name);
  // A scan warns of a leak in progress by the same measure.
  const isTelling = (each: Judgement): boolean =>
    isUnwanted(each) || (inGrace.get(each.kind.name)?.length ?? 0) >= SMALLEST_BURST;
  return [...groups.values()]
    .flatMap((group) => {
      const members = group.map(({ judgement }) => judgement);
      return incidentsOf(members, (member) => leakedAt(member, group[0].leak), world.now).flatMap((incident) => {
        const all = incident.members.flatMap((member) => [member, ...(parts.get(idKey(member.resource.id)) ?? [])]);
        return all.some(isTelling) ? causeOf(world, group[0], incident, all) : [];
      });
    })
    .sort((left, right) => idsOf(right).length - idsOf(left).length);
}

function wasSeenRemade({ logIndex }: World, { resource }: Judgement): boolean {
  const seen = remadeLease(logIndex.recording, resource.name);
  return !!seen && seen.remade.uid === resource.uid && wasWitnessed(logIndex.recording, seen.gone, seen.remade);
}

/** The key of what it is part of, or of the front of the load balancer that it was made for. */
function wholeOf(judgement: Judgement, { judgements }: World, leakedIds: ReadonlySet<string>): string | undefined {
  if (judgement.partOf) return idKey(judgement.partOf.id);
  const above = new Set<string>();
  for (let each: Judgement | undefined = judgement; each?.pending?.isHoldersOwn;) {
    const key = idKey(each.pending.heldBy[0] ?? '');
    if (!leakedIds.has(key) || above.has(key)) break;
    above.add(key);
    each = judgements.get(key);
  }
  return [...above].at(-1);
}

function leakedAt({ resource, lastActiveAt }: Judgement, { datedBy }: LeakExplanation): number | undefined {
  return datedBy && { creation: resource.createdAt, activity: lastActiveAt }[datedBy];
}

/** `all` is the members of the incident with their parts. */
function causeOf(
  world: World,
  { leak, judgement: { kind } }: Explained,
  { members, from, to, burstMs, isOngoing }: Incident<Judgement>,
  all: readonly Judgement[],
): Cause {
  const young = members.filter(isInGrace).length;
  const areAllYoung = young === members.length;
  // Their owners may yet turn up.
  const confidence = areAllYoung && leak.confidence === 'likely' ? 'possible' : leak.confidence;
  const count = counted(members.length, kind.singular, kind.plural);
  const within = burstMs === undefined ? '' : ` within ${formatDuration(Math.max(MINUTE, burstMs))}`;
  const grace = `, ${areAllYoung && young > 1 ? 'all' : formatNumber(young)} still in ${young === 1 ? 'its' : 'their'} grace`;
  const inGraceIds = all.filter(isInGrace).map(({ resource }) => resource.id);
  return {
    code: leak.code,
    confidence,
    summary: `${count}${confidence === 'possible' ? ', possibly' : ''} ${leak.origin}${within}${young > 0 ? grace : ''}`,
    explanation: `${leak.explanation}${loggedFailure(world, members)}`,
    remedy: leak.remedy,
    from: optionalIsoTime(from),
    to: optionalIsoTime(to),
    datedBy: from === undefined ? undefined : leak.datedBy,
    ongoing: isOngoing,
    resourceIds: all.filter(isUnwanted).map(({ resource }) => resource.id),
    inGraceIds: inGraceIds.length > 0 ? inGraceIds : undefined,
  };
}

function loggedFailure({ logIndex }: World, members: readonly Judgement[]): string {
  const failures = members.flatMap(
    (member) =>
      logIndex.claims.of(linkedName(member, 'NodeClaim') ?? '').find(({ step }) => step === 'launch-failed') ?? [],
  );
  const [example] = failures;
  if (!example) return '';
  return ` The log shows it for ${failures.length} of them (${example.log.name}:${example.line}). ${describeRecord(example)}`;
}
