// The marks that the races leave in a recording. Each list has its own stream, so times across lists are only roughly in order.
import { MINUTE, SECOND } from '../../common/time.ts';
import { lastOf, stepOf, type Life, type Recording } from './recording.ts';
import type { Transition } from './transitions.ts';

/** How far one stream may run behind another. */
const STREAM_LAG_MS = 30 * SECOND;
/** A Lease is collected and made again in seconds. One that comes much later is from another machine of that name. */
export const SAME_INCIDENT_MS = 2 * MINUTE;

export interface RecordedLaunchRace {
  claim: Life;
  gone: Transition;
  /** `launching` while it may yet fail, and else `found`. */
  sighting: Transition & Required<Pick<Transition, 'instance'>>;
}

/** A Node that went with no finalizer, while its claim was not Registered. */
export interface EarlyDeletion {
  claim: Life;
  gone: Transition;
  /** The ownerless Lease that followed, if a watch saw one. */
  remade?: Transition;
}

/** The end of a claim that was finalized without a providerID. */
export function lossOf(claim: Life): Transition | undefined {
  const gone = stepOf(claim, 'gone');
  if (!gone || claim.some(({ providerId }) => providerId)) return undefined;
  // A finalizer that went before the delete was stripped, and nothing was finalized.
  return gone.isHeld || stepOf(claim, 'finalizer-removed')?.isDeleting ? gone : undefined;
}

export function lostClaims({ claims }: Recording): { claim: Life; gone: Transition }[] {
  return claims
    .namesWith(({ kind, step, providerId }) => kind === 'claim' && step === 'gone' && !providerId)
    .flatMap((name) => claims.livesOf(name, 'claim'))
    .flatMap((claim) => {
      const gone = lossOf(claim);
      return gone ? { claim, gone } : [];
    });
}

export function launchRaces({ claims }: Recording): RecordedLaunchRace[] {
  return claims
    .namesWith(({ kind }) => kind === 'instance')
    .flatMap((name) =>
      claims.livesOf(name, 'instance').flatMap((life) => {
        const seen = stepOf(life, 'found') ?? (stepOf(life, 'failed') ? undefined : stepOf(life, 'launching'));
        const claim = claims.livesOf(name, 'claim').find(([{ uid }]) => uid === seen?.instance?.claimUid);
        const gone = claim && lossOf(claim);
        if (!seen?.instance || !gone || stepOf(life, 'claimed')) return [];
        const tie = stepOf(life, 'doubted') ? 'timing' : seen.instance.tie;
        return { claim, gone, sighting: { ...seen, instance: { ...seen.instance, tie } } };
      }),
    );
}

export function earlyDeletions(recording: Recording): EarlyDeletion[] {
  return recording.nodes
    .namesWith(({ kind, step, isHeld, providerId }) => kind === 'node' && step === 'gone' && !isHeld && !!providerId)
    .flatMap((name) => {
      const node = lastNode(recording, name);
      const gone = node && stepOf(node, 'gone');
      if (!gone || node.some(({ isHeld, step }) => isHeld === true || step === 'finalizer-removed')) return [];
      const claims = recording.livesOnMachine('claim', gone.providerId);
      if (claims.some((life) => life.some(({ isRegistered }) => isRegistered))) return [];
      const claim = claims.find(
        (life) => gone.isInferred === true || (stepOf(life, 'gone')?.at ?? Infinity) >= gone.at - SAME_INCIDENT_MS,
      );
      return claim ? { claim, gone, remade: remadeLease(recording, name)?.remade } : [];
    });
}

/** The ownerless Lease that followed the last Node of this name, whoever's that was. */
export function remadeLease(recording: Recording, name: string): { gone: Transition; remade: Transition } | undefined {
  const node = lastNode(recording, name);
  const gone = node && stepOf(node, 'gone');
  if (!gone) return undefined;
  const leases = recording.nodes.livesOf(name, 'lease');
  const remade = leases
    .flatMap((lease) => (lease.some(({ isOwned }) => isOwned) ? [] : (stepOf(lease, 'created') ?? [])))
    .find(({ at, uid, createdAt = Infinity, isInferred }) => {
      const age = createdAt - (gone.createdAt ?? -Infinity);
      // A kubelet can make its first Lease before its Node, and then has no owner to give it.
      if (age < 0) return false;
      const isSuccessor = leases.some((other) => other[0].uid !== uid && (stepOf(other, 'gone')?.at ?? Infinity) <= at);
      if (at < gone.at) return (isSuccessor || age > 0) && (gone.isInferred === true || gone.at - at <= STREAM_LAG_MS);
      return (isInferred ? Math.min(at, createdAt) : at) - gone.at <= SAME_INCIDENT_MS;
    });
  return remade && { gone, remade };
}

/** Whether the Node's end and the Lease were both seen as they happened, and so was that no Node followed. */
export function wasWitnessed({ nodes }: Recording, gone: Transition, remade: Transition): boolean {
  const isDoubted = nodes.of(remade.name).some(({ uid, step }) => uid === remade.uid && step === 'doubted');
  return !gone.isInferred && !remade.isInferred && !isDoubted;
}

/** The first sight of each claim that was Initialized and not Registered. */
export function earlyInitializations({ claims }: Recording): Transition[] {
  const isEarly = ({ isInitialized, isRegistered }: Transition): boolean => isInitialized === true && !isRegistered;
  return claims.namesWith(isEarly).flatMap((name) => claims.of(name).find(isEarly) ?? []);
}

/** A transition of each story that has a race in it. */
export function raceTransitions(recording: Recording): Transition[] {
  return [
    ...launchRaces(recording).map(({ gone }) => gone),
    ...earlyDeletions(recording).flatMap(({ claim, gone, remade }) => (remade ? [gone, lastOf(claim)] : [])),
    ...earlyInitializations(recording),
  ];
}

/** A Node that comes back under the name adopts its Lease, so only the last one can have leaked any. */
function lastNode({ nodes }: Recording, name: string): Life | undefined {
  const lives = nodes.livesOf(name, 'node');
  // An inferred end can be noted after its successor was seen.
  return lives.toSorted(([left], [right]) => (left.createdAt ?? 0) - (right.createdAt ?? 0)).at(-1);
}
