import { groupBy } from '../../common/collections.ts';
import { idKey } from '../../common/ids.ts';
import { counted } from '../../common/text.ts';
import { formatDuration, MINUTE } from '../../common/time.ts';
import type { LeakExplanation } from '../../engine/model/leak.ts';
import { isUnwanted } from '../../engine/model/verdict.ts';
import type { Judgement } from '../../engine/scan/judge.ts';
import { nodeClaims } from '../../providers/kubernetes/sources.ts';
import type { World } from '../cluster/world.ts';
import type { Cause } from '../diagnosis.ts';
import { leaseRace } from '../logs/signatures.ts';
import { describeRecord, type Observation } from '../observation.ts';
import { linkedName } from '../timelines/links.ts';
import { explanationOf } from './explanations.ts';

/** Leaks this close together, and this many, are one incident. */
const BURST = { gapMs: 30 * MINUTE, size: 5 };

interface Explained {
  judgement: Judgement;
  leak: LeakExplanation;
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
    const leak = explanationOf(whole, {
      race: races.get(whole.resource.id),
      hasKarpenter,
      isRetired: world.isRetired,
      isAudited: leaseRace(world.logIndex.nodes.of(whole.resource.name)) !== undefined,
    });
    return leak ? [{ judgement, leak }] : [];
  });

  const groups = groupBy(explained, ({ judgement, leak }) => `${judgement.kind.name} ${leak.code} ${leak.confidence}`);
  return [...groups.values()]
    .flatMap((group) => incidentsOf(world, group, parts))
    .sort((left, right) => right.resourceIds.length - left.resourceIds.length);
}

function incidentsOf(
  world: World,
  group: [Explained, ...Explained[]],
  parts: ReadonlyMap<string, Judgement[]>,
): Cause[] {
  const [{ leak, judgement: first }] = group;
  const runs: Judgement[][] = [];
  let previous = NaN;
  for (const { judgement } of group.toSorted(
    (left, right) => (timeOf(left.judgement) || 0) - (timeOf(right.judgement) || 0),
  )) {
    if (!leak.leaksLater && timeOf(judgement) - previous <= BURST.gapMs) runs.at(-1)?.push(judgement);
    else runs.push([judgement]);
    previous = timeOf(judgement);
  }

  const describe = (members: readonly Judgement[], when: string): Cause => ({
    code: leak.code,
    confidence: leak.confidence,
    summary: `${counted(members.length, first.kind.singular, first.kind.plural)}${leak.confidence === 'possible' ? ', possibly' : ''} ${leak.origin}${when}`,
    explanation: `${leak.explanation}${loggedFailure(world, members)}`,
    remedy: leak.remedy,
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

function loggedFailure({ logIndex }: World, members: readonly Judgement[]): string {
  const failures = members.flatMap(
    (member) =>
      logIndex.claims.of(linkedName(member, 'NodeClaim') ?? '').find(({ step }) => step === 'launch-failed') ?? [],
  );
  const [example] = failures;
  if (!example) return '';
  return ` The log shows it for ${failures.length} of them (${example.log.name}:${example.line}). ${describeRecord(example)}`;
}
