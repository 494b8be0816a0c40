import { groupBy } from '../engine/collections.ts';
import type { Judgement } from '../engine/judge.ts';
import { idKey } from '../engine/resource.ts';
import { counted } from '../engine/text.ts';
import { formatDuration, MINUTE } from '../engine/time.ts';
import { isUnwanted } from '../engine/verdict.ts';
import { nodeClaims } from '../kubernetes/sources.ts';
import type { Cause } from './diagnosis.ts';
import { describeRecord, type Observation } from './observation.ts';
import { leaseRace } from './signatures.ts';
import { linkedName } from './story.ts';
import { theoryOf, type Theory } from './theories.ts';
import type { World } from './world.ts';

/** Leaks this close together, and this many, are one incident. */
const BURST = { gapMs: 30 * MINUTE, size: 5 };

interface Explained {
  judgement: Judgement;
  theory: Theory;
}

/** Gives each unwanted resource its likeliest cause, and groups those that share one. Largest group first. */
export function findCauses(world: World, observations: readonly Observation[]): Cause[] {
  const races = new Map(observations.flatMap((race) => (race.leaked ?? []).map((id) => [id, race] as const)));
  const hasKarpenter = world.facts.read(nodeClaims).status !== 'absent';
  const unwanted = [...world.judgements.values()].filter(isUnwanted);
  const unwantedIds = new Set(unwanted.map(({ resource }) => idKey(resource.id)));
  // What goes only with another resource leaked with it, and is no incident of its own.
  const parts = groupBy(unwanted, ({ partOf }) => partOf && idKey(partOf.id));
  const explained = unwanted.flatMap((judgement) => {
    if (unwantedIds.has(idKey(judgement.partOf?.id ?? ''))) return [];
    const whole = world.judgements.get(idKey(judgement.partOf?.id ?? '')) ?? judgement;
    const theory = theoryOf(whole, {
      race: races.get(whole.resource.id),
      hasKarpenter,
      isRetired: world.isRetired,
      isAudited: leaseRace(world.trail.nodes.of(whole.resource.name)) !== undefined,
    });
    return theory ? [{ judgement, theory }] : [];
  });

  const groups = groupBy(
    explained,
    ({ judgement, theory }) => `${judgement.kind.name} ${theory.code} ${theory.confidence}`,
  );
  return [...groups.values()]
    .flatMap((group) => incidentsOf(world, group, parts))
    .sort((left, right) => right.resourceIds.length - left.resourceIds.length);
}

function incidentsOf(
  world: World,
  group: [Explained, ...Explained[]],
  parts: ReadonlyMap<string, Judgement[]>,
): Cause[] {
  const [{ theory, judgement: first }] = group;
  const runs: Judgement[][] = [];
  let previous = NaN;
  for (const { judgement } of group.toSorted(
    (left, right) => (timeOf(left.judgement) || 0) - (timeOf(right.judgement) || 0),
  )) {
    if (!theory.leaksLater && timeOf(judgement) - previous <= BURST.gapMs) runs.at(-1)?.push(judgement);
    else runs.push([judgement]);
    previous = timeOf(judgement);
  }

  const describe = (members: readonly Judgement[], when: string): Cause => ({
    code: theory.code,
    confidence: theory.confidence,
    summary: `${counted(members.length, first.kind.singular, first.kind.plural)}${theory.confidence === 'possible' ? ', possibly' : ''} ${theory.origin}${when}`,
    explanation: `${theory.explanation}${loggedFailure(world, members)}`,
    remedy: theory.remedy,
    resourceIds: members
      .flatMap((member) => [member, ...(parts.get(idKey(member.resource.id)) ?? [])])
      .map(({ resource }) => resource.id),
  });
  const bursts = runs.filter((run) => run.length >= BURST.size);
  const scattered = runs.filter((run) => run.length < BURST.size).flat();
  return [
    ...bursts.map((run) => describe(run, spanOf(run))),
    ...(scattered.length > 0 ? [describe(scattered, '')] : []),
  ];
}

function timeOf({ resource }: Judgement): number {
  return resource.createdAt ?? NaN;
}

function spanOf(run: readonly Judgement[]): string {
  const times = run.map(timeOf);
  return ` within ${formatDuration(Math.max(MINUTE, (times.at(-1) ?? 0) - (times[0] ?? 0)))}`;
}

function loggedFailure({ trail }: World, members: readonly Judgement[]): string {
  const failures = members.flatMap(
    (member) =>
      trail.claims.of(linkedName(member, 'NodeClaim') ?? '').find(({ step }) => step === 'launch-failed') ?? [],
  );
  const [example] = failures;
  if (!example) return '';
  return ` The log shows it for ${failures.length} of them (${example.log.name}:${example.line}). ${describeRecord(example)}`;
}
