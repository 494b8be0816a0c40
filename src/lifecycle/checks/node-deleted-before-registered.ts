import { nextStep } from '../../common/next-step.ts';
import { optionalIsoTime, SECOND } from '../../common/time.ts';
import { valueOf } from '../../engine/model/facts.ts';
import type { FindingEvidence } from '../../engine/model/finding.ts';
import { claimNamed, leaseNamed, nodeNamed } from '../../providers/kubernetes/lookups.ts';
import { isTrue } from '../../providers/kubernetes/object.ts';
import { nodeClaims, nodeLeases, type NodeLease } from '../../providers/kubernetes/sources.ts';
import { createdAt, deletedAt } from '../cluster/karpenter.ts';
import { upgradeTargetOf } from '../cluster/versions.ts';
import type { World } from '../cluster/world.ts';
import { firstOf, leaseRace } from '../logs/signatures.ts';
import {
  conditionEvidence,
  isOldNews,
  recordEvidence,
  windowOf,
  type LifecycleCheck,
  type Observation,
} from '../observation.ts';
import { transitionEvidence } from '../recording/describe.ts';
import { earlyDeletions, SAME_INCIDENT_MS, wasWitnessed, type EarlyDeletion } from '../recording/races.ts';
import { lastOf } from '../recording/recording.ts';
import { isLate, isNameTaken, isNameUnchecked, rivalsFor } from '../recording/reused-names.ts';
import { claimNameOfNode, nodeNamesOfClaim, providerIdOfClaim } from '../timelines/links.ts';

const LEASE_RACE_CAUSE =
  'Before Karpenter v1.1, finalizing a claim deleted its Node even if that had not registered and so had no finalizer. ' +
  'The Node vanished while its kubelet ran, Kubernetes collected the Lease, and a kubelet before 1.29 made it again without an owner.';

const UNSEEN_ACTOR = 'A watch cannot show who deleted the Node: only an audit log can.';

const REUSED_NAME = 'The Lease could also be the first of a new instance that got the same IP address.';

const OTHER_DELETER_CAUSE =
  'A Node has no finalizer until it registers, so this one vanished while its kubelet ran. Kubernetes collected the Lease, ' +
  'and a kubelet before 1.29 made it again without an owner.';

/** The recorder holds a new ownerless Lease back for a moment, in case its Node follows. */
const UNRECORDED_AFTER_MS = 10 * SECOND;

/** Karpenter deletes the Node after the claim is marked, but the claims' stream can be behind. */
const MARKED_WITHIN_MS = 5 * SECOND;

const FIXED_KUBELETS = 'kubelets of 1.29 or later';

const WINDOW = 'The kubelet outlives its Node';

type Proof = Pick<Observation, 'confidence' | 'evidence' | 'raceWindow'> & {
  cause?: string;
  seenAt?: number;
  /** The Node was not deleted by the finalization that Karpenter has since fixed. */
  isOtherDeleter?: boolean;
};

/**
 * A Lease alone carries no mark of who leaked it, so this needs a log, a watch, or the claim caught in the act.
 * https://github.com/kubernetes-sigs/karpenter/pull/1807
 */
export const nodeDeletedBeforeRegistered: LifecycleCheck = (world) => {
  const proofs = new Map([...fromClaims(world), ...fromKarpenterLog(world), ...fromAuditLog(world)]);
  for (const deletion of earlyDeletions(world.logIndex.recording)) {
    const { name } = deletion.gone;
    const [seen, other] = [fromRecording(world, deletion), proofs.get(name)];
    if (!seen) continue;
    const evidence = [...seen.evidence, ...(other?.evidence.filter(({ check }) => check === 'Log') ?? [])];
    proofs.set(name, { ...(other?.confidence === 'proven' ? other : seen), evidence });
  }
  return [...proofs].map(([node, proof]) => observe(world, node, proof));
};

/** The providerIDs of the machines that may have taken over the name of a raced Node. */
export function rivalMachines({ logIndex: { recording } }: World): (string | undefined)[] {
  return earlyDeletions(recording)
    .flatMap(({ gone, remade }) => (remade ? rivalsFor(recording, gone, remade.at) : []))
    .map(lastOf)
    .flatMap(({ step, providerId }) => (step === 'gone' ? [] : providerId));
}

function fromRecording(world: World, { claim, gone, remade }: EarlyDeletion): Proof | undefined {
  const last = lastOf(claim);
  const named = valueOf(claimNamed(world.facts, last.name));
  const current = named?.metadata.uid === last.uid ? named : undefined;
  const isBack = nodeNamed(world.facts, gone.name).state === 'found';
  const audited = leaseRace(world.logIndex.nodes.of(gone.name));
  if (isBack || (current && isTrue(current, 'Registered')) || (audited && !audited.deleted.byKarpenter)) return;

  const leaseAt = remade?.at ?? unrecordedLeaseTime(world, gone);
  if (leaseAt === undefined || isNameTaken(world, gone.name, gone.providerId, leaseAt)) return undefined;
  const { recording } = world.logIndex;
  const rivals = rivalsFor(recording, gone, leaseAt)
    .map(lastOf)
    .map(({ name, providerId }) => ({ name, state: world.machine(providerId).state }));
  // A direct read is about to tell its name.
  if (rivals.some(({ name, state }) => state === 'unlisted' && claimNamed(world.facts, name).state === 'found')) return;
  const mayBeAnother =
    rivals.some(({ state }) => state !== 'exists') || isLate(recording, gone, leaseAt) || isNameUnchecked(world, gone);
  // Registered is never taken back, so any later sight of the claim shows how it stood when its Node went.
  const isClaimSeen = current !== undefined || (!last.isInferred && (last.step === 'gone' || last.at >= gone.at));
  const isWitnessed = remade !== undefined && wasWitnessed(recording, gone, remade) && isClaimSeen && !mayBeAnother;
  const wasFinalizing = claim.some(
    ({ step, isDeleting, isInferred, at }) =>
      (isDeleting === true || step === 'gone') && (isInferred === true || at <= gone.at + MARKED_WITHIN_MS),
  );
  const ofClaim = current ? conditionEvidence(nodeClaims, current, 'Registered') : transitionEvidence(last);
  return {
    // With the ends of both unseen, the Node may have registered and run for days.
    confidence: isWitnessed ? 'proven' : gone.isInferred && !isClaimSeen ? 'possible' : 'likely',
    evidence: [...[remade ?? [], gone].flat().map(transitionEvidence), ofClaim],
    raceWindow: windowBetween(gone.at, leaseAt),
    cause: `${causeOf(world, wasFinalizing)} ${UNSEEN_ACTOR}${mayBeAnother ? ` ${REUSED_NAME}` : ''}`,
    isOtherDeleter: !wasFinalizing || world.versions.fixes.deleteOnlyRegisteredNodes,
    seenAt: gone.at,
  };
}

function causeOf({ versions }: World, wasFinalizing: boolean): string {
  if (wasFinalizing && !versions.fixes.deleteOnlyRegisteredNodes) return LEASE_RACE_CAUSE;
  const doubt = wasFinalizing
    ? 'This Karpenter release finalizes a claim without deleting such a Node'
    : 'Its claim was not seen being deleted';
  return `${OTHER_DELETER_CAUSE} ${doubt}, so this need not be Karpenter’s doing.`;
}

/** A Lease that came after the watch had stopped. */
function unrecordedLeaseTime(world: World, gone: EarlyDeletion['gone']): number | undefined {
  const lease = leakedLease(world, gone.name);
  const at = lease && createdAt(lease);
  if (at === undefined || world.ageOf(at) < UNRECORDED_AFTER_MS) return undefined;
  const isRecorded = world.logIndex.recording.nodes.of(gone.name).some(({ uid }) => uid === lease?.metadata.uid);
  return !isRecorded && at >= gone.at - SECOND && at <= gone.at + SAME_INCIDENT_MS ? at : undefined;
}

function fromAuditLog(world: World): [string, Proof][] {
  return world.logIndex.nodes.names().flatMap((node): [string, Proof][] => {
    const race = leaseRace(world.logIndex.nodes.of(node));
    if (!race?.deleted.byKarpenter) return [];
    const { deleted, recreated, collected, wasPatched, sawCreation } = race;
    const sawReply = deleted.wasHeld !== undefined;
    // Registration is a patch, so where the reply was not logged, any patch may have added the finalizer.
    const mayHaveBeenHeld = deleted.wasHeld === true || (wasPatched && !sawReply);
    if (mayHaveBeenHeld) return [];
    const records = collected ? [recreated, deleted, collected] : [recreated, deleted];
    const confidence = sawCreation ? 'proven' : sawReply ? 'likely' : 'possible';
    return [[node, { confidence, evidence: records.map(recordEvidence), raceWindow: windowOf(records, WINDOW) }]];
  });
}

function fromKarpenterLog(world: World): [string, Proof][] {
  return world.logIndex.claims.names().flatMap((claim) => {
    const story = world.logIndex.claims.of(claim);
    const [launched, finalized] = [firstOf(story, 'launched'), firstOf(story, 'finalized')];
    if (!launched || !finalized?.providerId || firstOf(story, 'registered')) return [];
    return leakedLeases(world, claim, launched.at).map((lease): [string, Proof] => [
      lease.metadata.name,
      {
        confidence: 'likely',
        evidence: [finalized, firstOf(story, 'timed-out') ?? [], launched].flat().map(recordEvidence),
        raceWindow: windowBetween(createdAt(lease), finalized.at),
      },
    ]);
  });
}

function fromClaims(world: World): [string, Proof][] {
  return world.claims.flatMap((claim) => {
    const since = deletedAt(claim);
    if (since === undefined || isTrue(claim, 'Registered')) return [];
    const evidence = [conditionEvidence(nodeClaims, claim, 'Registered')];
    return leakedLeases(world, claim.metadata.name, since).map((lease): [string, Proof] => [
      lease.metadata.name,
      { confidence: 'likely', evidence, raceWindow: windowBetween(since, createdAt(lease)) },
    ]);
  });
}

/** Names get reused, so a Lease from before `since` is another machine’s. Its own time is cut to the second. */
function leakedLeases(world: World, claim: string, since = -Infinity): NodeLease[] {
  return nodeNamesOfClaim(world, claim).flatMap((name) => {
    const lease = leakedLease(world, name);
    const madeAt = (lease && createdAt(lease)) ?? Infinity;
    return lease && madeAt >= since - SECOND && !isNameTaken(world, name, providerIdOfClaim(world, claim), madeAt)
      ? [lease]
      : [];
  });
}

function leakedLease({ facts }: World, name: string): NodeLease | undefined {
  const lease = valueOf(leaseNamed(facts, name));
  return lease?.metadata.ownerReferences.length === 0 && nodeNamed(facts, name).state === 'missing' ? lease : undefined;
}

function windowBetween(...times: (number | undefined)[]): Observation['raceWindow'] {
  const [from, to] = times.toSorted((left = 0, right = 0) => left - right).map(optionalIsoTime);
  return from && to ? { from, to, label: WINDOW } : undefined;
}

function observe(
  world: World,
  node: string,
  { cause = LEASE_RACE_CAUSE, seenAt, isOtherDeleter, ...proof }: Proof,
): Observation {
  const lease = leakedLease(world, node);
  const isGone = leaseNamed(world.facts, node).state === 'missing';
  const found = `Lease ${node} is still there, with no owner and no Node.`;
  const remains: FindingEvidence[] = lease ? [{ check: 'Lease', source: nodeLeases.name, found }] : [];
  const upgrade = isOtherDeleter
    ? `Upgrade to ${FIXED_KUBELETS}. Until then, stop a machine before deleting its Node.`
    : `Upgrade to ${upgradeTargetOf(world)}, or to ${FIXED_KUBELETS}: either closes the race.`;
  return {
    code: 'node-deleted-before-registered',
    severity: isGone ? 'info' : 'warning',
    ...proof,
    object: { kind: 'Node', name: node },
    timeline: claimNameOfNode(world, node) ?? node,
    summary:
      `Node ${node} was deleted before it had registered, and its kubelet made its Lease again without an owner.` +
      (isGone ? ' The Lease has since been removed.' : ''),
    cause,
    isRoutine: isGone && seenAt !== undefined && isOldNews(world, { at: seenAt }),
    remedy: isGone ? upgrade : nextStep(`${upgrade} Remove the Lease.`, { type: 'sweep', kind: 'node-lease' }),
    evidence: [...proof.evidence, ...remains],
    leaked: lease ? [lease.id] : [],
    upgradeTo: isOtherDeleter ? FIXED_KUBELETS : upgradeTargetOf(world),
  };
}
