// Ties the machines that no claim owns to the claims that went without one.
import { idKey } from '../../common/ids.ts';
import { MINUTE, SECOND } from '../../common/time.ts';
import { valueOf } from '../../engine/model/facts.ts';
import type { Machine, MachineCatalog } from '../../engine/model/machine.ts';
import { gapOf, seenItems, type Reading } from '../../engine/model/source.ts';
import type { Judgement } from '../../engine/scan/judge.ts';
import type { Scan } from '../../engine/scan/scan.ts';
import { NODE_POOL_LABEL } from '../../providers/kubernetes/lookups.ts';
import { nodeClaims, type NodeClaim } from '../../providers/kubernetes/sources.ts';
import { createdAt } from '../cluster/karpenter.ts';
import { wasWatched, type Span } from './periods.ts';
import { launchRaces, lostClaims, SAME_INCIDENT_MS } from './races.ts';
import { stepOf, type Life, type Recording } from './recording.ts';
import type { Transition } from './transitions.ts';

/** Between the clocks of the cluster, the cloud and the watching machine. */
const SKEW_MS = MINUTE;
/** A cloud has made a machine by then, or has refused to. */
const LAUNCH_MS = 5 * MINUTE;
/** Karpenter gives up on a claim that has not registered in 15 minutes. */
const SETTLES_MS = 20 * MINUTE;

/** What is known of when a machine of the scan was seen. */
export interface Sight {
  /** When its state was read. */
  readAt: number;
  firstReadAt: number;
  /** When it turned up in a list that had lacked it. */
  appearedAt?: number;
}

interface Lost {
  claim: Life;
  gone: Transition;
}

interface Context {
  recording: Recording;
  scan: Scan;
  catalog: MachineCatalog;
  at: number;
}

/** A machine that no claim owned when it was last seen. */
interface Unclaimed {
  judgement: Judgement;
  /** Set where it names one. */
  claimName?: string;
  machine: Machine & Sight;
  seenAt: number;
}

type Tied = Lost & Pick<NonNullable<Transition['instance']>, 'tie'>;

/** Claims that went without a providerID, and whose instance may yet appear. */
export function awaitedClaims(recording: Recording, now: number): { name: string; goneAt: number }[] {
  return lostClaims(recording)
    .filter(({ gone }) => now - gone.at <= LAUNCH_MS)
    .filter(({ gone }) => !sightingsOf(recording, gone).some(({ step }) => step === 'found' || step === 'failed'))
    .map(({ gone }) => ({ name: gone.name, goneAt: gone.at }));
}

/** Ties machines to lost claims, round after round. */
export class InstanceTies {
  /** By `idKey`. Karpenter may collect one before the claims that could own it have settled. */
  private undecided = new Map<string, Unclaimed>();

  /** What a scan adds to the recording. Add each before taking the next, since a claim has only one instance. */
  *transitions(context: Context, sightOf: (id: string) => Sight): Generator<Transition> {
    const { recording, scan, catalog, at } = context;
    const lost = lostClaims(recording);
    const claims = scan.facts.read(nodeClaims);
    // In a gap, a claim may get one of them and go.
    const earlier = claims.status === 'ok' ? [...this.undecided] : [];
    const unclaimed = new Map(earlier.filter(([, { seenAt }]) => at - seenAt <= SETTLES_MS));
    this.undecided = new Map();
    if (lost.length === 0) return;
    const raced = new Map(launchRaces(recording).map(({ sighting }) => [idKey(sighting.instance.id), sighting]));

    const owned = new Set<string>();
    for (const [key, judgement] of scan.judgements) {
      const owner = judgement.kind.isMachine && judgement.chain?.find(({ type }) => type === 'NodeClaim');
      if (!owner) continue;
      if (owner.state === 'present') owned.add(key);
      const machine = owner.state === 'missing' && valueOf(catalog.find(scan.facts, judgement.resource.id));
      if (machine && (machine.state === 'present' || !unclaimed.has(key)))
        unclaimed.set(key, {
          judgement,
          claimName: owner.name || undefined,
          machine: { ...machine, ...sightOf(key) },
          seenAt: at,
        });
    }

    let claimed: ReadonlySet<string> | undefined;
    const hadClaim = (key: string): boolean => owned.has(key) || (claimed ??= claimedMachines(context)).has(key);
    // The stream of claims may have been behind when a guess was made.
    for (const [key, known] of raced) {
      const named = unclaimed.get(key)?.claimName ?? known.instance.claim;
      if (isGuess(known) && (hadClaim(key) || named !== known.instance.claim)) yield { ...known, at, step: 'claimed' };
    }

    for (const [key, each] of unclaimed) {
      const { judgement, claimName, machine, seenAt } = each;
      if (raced.get(key)?.step === 'found') continue;
      const tied = claimName ? byName(lost, claimName, machine) : byPool(lost, judgement, machine, context);
      // A state from before the claim went does not show that the machine outlived it.
      if (!tied || machine.readAt < tied.gone.at || hadClaim(key)) continue;
      const { id, name, uid = id } = judgement.resource;
      const instance = { id, claim: tied.gone.name, claimUid: tied.gone.uid, tie: tied.tie };
      const sighting: Transition = {
        at: seenAt,
        kind: 'instance',
        step: stepFor(machine),
        name,
        uid,
        createdAt: machine.createdAt,
        instance,
      };
      if (isGuess(sighting)) this.undecided.set(key, each);
      if (!isGuess(sighting) || (!gapOf(claims) && !hasRival(sighting, claims, context))) yield sighting;
    }

    yield* doubtedTies(context, unclaimed, hadClaim);
  }
}

/** Takes back each tie to an only claim that has since got a rival, or that fits a second machine. */
function doubtedTies(
  { recording, at }: Context,
  unclaimed: ReadonlyMap<string, Unclaimed>,
  hadClaim: (key: string) => boolean,
): Transition[] {
  const ties = launchRaces(recording).flatMap(({ sighting }) =>
    sighting.instance.tie === 'only-claim' ? sighting : [],
  );
  if (ties.length === 0) return [];
  const lives = claimLives(recording);
  const fits = [...unclaimed]
    .filter(([key]) => !hadClaim(key))
    .map(([key, each]) => ({ key, uid: onlyClaimOf(each, lives) }));
  const hasTwin = ({ id, claimUid }: NonNullable<Transition['instance']>): boolean =>
    fits.some(({ key, uid }) => uid === claimUid && key !== idKey(id));
  return ties
    .filter((sighting) => hasTwin(sighting.instance) || hasLateRival(sighting, lives, recording))
    .map((sighting) => ({ ...sighting, at, step: 'doubted' }));
}

/** Karpenter removes the machine of a launch that failed, and may not wait for that to end. */
function stepFor({ state, provisioning }: Machine): Transition['step'] {
  if (state === 'terminating' || provisioning === 'failed') return 'failed';
  return provisioning === 'creating' ? 'launching' : 'found';
}

/** A machine that is older than its claim was not launched for it: the claim was restored, or its name used again. */
function byName(lost: readonly Lost[], name: string, machine: Machine & Sight): Tied | undefined {
  const fitting = lost.findLast(({ claim: [first], gone }) => {
    if (gone.name !== name) return false;
    const isWithin = (time: number | undefined, from: number): boolean =>
      time !== undefined && time >= from && time <= gone.at + LAUNCH_MS;
    return (
      isWithin(machine.createdAt, (first.createdAt ?? first.at) - SKEW_MS) || isWithin(machine.appearedAt, first.at)
    );
  });
  return fitting && { ...fitting, tie: 'name' };
}

/** An EC2 instance names only its NodePool until it registers. */
function byPool(
  lost: readonly Lost[],
  judgement: Judgement,
  machine: Machine & Sight,
  { recording }: Context,
): Tied | undefined {
  const { pool, launchedAt } = launchOf(judgement, machine) ?? {};
  if (launchedAt === undefined) return;

  const distance = ({ gone }: Lost): number => Math.abs((gone.createdAt ?? gone.at) - launchedAt);
  // Only a clock that is off would let such a claim have launched it. EC2 cuts its times to the second.
  const isNewer = ({ gone }: Lost): boolean => (gone.createdAt ?? -Infinity) > launchedAt + SECOND;
  const [nearest] = lost
    .filter(
      ({ claim, gone }) =>
        wasLaunching(claim, pool, launchedAt) &&
        !wasReadBefore(machine.firstReadAt, claim) &&
        sightingsOf(recording, gone).length === 0,
    )
    .filter((each) => !(isNewer(each) && each.gone.reason))
    .sort((left, right) => distance(left) - distance(right));
  if (!nearest) return undefined;

  // One that did get an instance counts too: a restart can launch two for one claim.
  const launching = claimLives(recording).filter((claim) => wasLaunching(claim, pool, launchedAt));
  const span = launchSpan(nearest.gone, launchedAt, machine.firstReadAt);
  // A watch that has just begun answers for the time since the claim's end.
  const starts = recording.periods.filter(({ to }) => to >= span.to).map(({ from }) => from);
  const from = Math.max(span.from, Math.min(nearest.gone.at, span.to, ...starts));
  const sawAll = wasWatched(recording.periods, nodeClaims.name, { ...span, from });
  const hadFailed = nearest.gone.reason !== undefined;
  const isOnly = launching.length === 1 && sawAll && !isNewer(nearest) && !hadFailed;
  return { ...nearest, tie: isOnly ? 'only-claim' : 'timing' };
}

/** Of a machine that one of the cluster's NodePools may have launched. */
function launchOf(judgement: Judgement, machine: Machine): { pool: string; launchedAt: number } | undefined {
  const pool = judgement.chain?.find(({ type }) => type === 'NodePool')?.name;
  const launchedAt = machine.createdAt;
  if (pool === undefined || launchedAt === undefined || machine.state !== 'present' || !isOwn(judgement)) return;
  return { pool, launchedAt };
}

/** The UID of the one claim that could have launched a machine which names none. */
function onlyClaimOf({ claimName, judgement, machine }: Unclaimed, lives: readonly Life[]): string | undefined {
  const launch = claimName === undefined && launchOf(judgement, machine);
  if (!launch) return undefined;
  const [only, ...more] = lives.filter(
    (claim) => wasLaunching(claim, launch.pool, launch.launchedAt) && !wasReadBefore(machine.firstReadAt, claim),
  );
  return more.length === 0 ? only?.[0].uid : undefined;
}

function wasLaunching(claim: Life, pool: string | undefined, launchedAt: number): boolean {
  const [first] = claim;
  const end = claim.find(({ step, providerId }) => providerId !== undefined || step === 'gone');
  const until = end ? end.at + (end.providerId ? SKEW_MS : SAME_INCIDENT_MS) : Infinity;
  const wasBornLaunched = end === first && first.providerId !== undefined && !first.isInferred;
  const isInTime = (first.createdAt ?? first.at) - SKEW_MS <= launchedAt && launchedAt <= until;
  return first.pool === pool && !wasBornLaunched && isInTime;
}

/** Whether another claim could have launched it. One that was made after it had been read could not. */
function hasLateRival(sighting: Transition, lives: readonly Life[], recording: Recording): boolean {
  const { at, createdAt: launchedAt = at, instance } = sighting;
  const pool = poolOf(sighting, recording);
  return lives.some(
    (claim) =>
      claim[0].uid !== instance?.claimUid && !wasReadBefore(at, claim) && wasLaunching(claim, pool, launchedAt),
  );
}

function poolOf({ instance }: Transition, { claims }: Recording): string | undefined {
  return claims.of(instance?.claim ?? '').find(({ uid }) => uid === instance?.claimUid)?.pool;
}

/** A sighting of a machine that names no claim. */
export function isGuess({ step, instance }: Transition): boolean {
  return step !== 'claimed' && step !== 'doubted' && instance?.tie !== 'name';
}

/** What a direct list of the claims leaves of a guess. One that failed may hide a rival. */
export function checkedGuess(guess: Transition, claims: Reading<NodeClaim>, context: Context): Transition | undefined {
  if (hasRival(guess, claims, context)) return undefined;
  return gapOf(claims) ? unchecked(guess) : guess;
}

/** A guess proves nothing unless the claims were listed soon after the launch, since their stream may have been behind. */
export function unchecked(sighting: Transition): Transition {
  const { instance } = sighting;
  return instance && isGuess(sighting) ? { ...sighting, instance: { ...instance, tie: 'timing' } } : sighting;
}

/** Whether one of these claims has its machine, or may yet get it. */
function hasRival(sighting: Transition, claims: Reading<NodeClaim>, context: Context): boolean {
  const { instance, createdAt: launchedAt = 0 } = sighting;
  const pool = poolOf(sighting, context.recording);
  const isRival = (claim: NodeClaim): boolean =>
    claim.status.providerID
      ? machineKeyOf(claim.status.providerID, context) === idKey(instance?.id ?? '')
      : (claim.metadata.labels[NODE_POOL_LABEL] ?? pool) === pool && (createdAt(claim) ?? 0) - SKEW_MS <= launchedAt;
  return seenItems(claims).some(isRival);
}

/** By both clocks, since a stream can lag and a clock can be off. Kubernetes cuts its times to the second. */
function wasReadBefore(readAt: number, [{ at, createdAt = -Infinity }]: Life): boolean {
  return readAt < Math.min(at, createdAt + SECOND);
}

/** When claims must have been watched, to say that no other was launching. EC2 cuts its times to the second. */
export function launchSpan(gone: Transition, launchedAt: number, readAt: number): Span {
  const to = Math.min(launchedAt + SECOND, readAt);
  return { from: Math.min(gone.at, launchedAt - SAME_INCIDENT_MS, to), to };
}

/** A machine's rule asks whose it is before it asks for its claim. */
function isOwn({ checks }: Judgement): boolean {
  const ownership = checks.slice(
    0,
    checks.findIndex(({ check }) => check === 'NodeClaim'),
  );
  return ownership.every(({ verdict }) => verdict === undefined || verdict === 'protected');
}

/** By `idKey`. A list of the cloud can still show the machine of a claim that has ended well. */
function claimedMachines(context: Context): Set<string> {
  const providerIds = claimLives(context.recording).flatMap(
    (life) => life.find((each) => each.providerId)?.providerId ?? [],
  );
  return new Set(providerIds.map((providerId) => machineKeyOf(providerId, context)));
}

function machineKeyOf(providerId: string, { scan: { target }, catalog }: Context): string {
  return idKey((target.cloud && catalog.idOf(providerId, target.cloud)) ?? '');
}

function claimLives({ claims }: Recording): Life[] {
  return claims.names().flatMap((name) => claims.livesOf(name, 'claim'));
}

function sightingsOf({ claims }: Recording, { name, uid }: Transition): Transition[] {
  return claims
    .livesOf(name, 'instance')
    .flatMap((life) => (life[0].instance?.claimUid === uid && !stepOf(life, 'claimed') ? life : []));
}
