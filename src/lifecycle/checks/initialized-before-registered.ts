import { valueOf } from '../../engine/model/facts.ts';
import { formatDuration, isoTime } from '../../common/time.ts';
import { claimNamed } from '../../providers/kubernetes/lookups.ts';
import { isTrue } from '../../providers/kubernetes/object.ts';
import { nodeClaims, nodes, type NodeClaim } from '../../providers/kubernetes/sources.ts';
import { BOOT_TAINT, changedAt, deletedAt, hasFinalizer, REGISTRATION_TIMEOUT_MS } from '../cluster/karpenter.ts';
import {
  aboutClaim,
  conditionEvidence,
  eventEvidence,
  isOldNews,
  recordEvidence,
  windowOf,
  type LifecycleCheck,
  type Observation,
} from '../observation.ts';
import { initializedEarly } from '../logs/signatures.ts';
import { transitionEvidence } from '../recording/describe.ts';
import { earlyInitializations } from '../recording/races.ts';
import type { Transition } from '../recording/transitions.ts';
import { upgradeTargetOf } from '../cluster/versions.ts';
import type { World } from '../cluster/world.ts';

const CODE = 'initialized-before-registered';
const CAUSE =
  'Before Karpenter v1.1, Initialized did not need Registered. Such a claim’s Node takes pods but has no termination ' +
  'finalizer, so deleting the claim removes the Node at once, with no drain, and can leak its Lease.';
const WINDOW = 'The Node is in service without a finalizer';

/** https://github.com/kubernetes-sigs/karpenter/pull/1807 */
export const initializedBeforeRegistered: LifecycleCheck = (world) => {
  const current = world.claims.filter((claim) => isTrue(claim, 'Initialized') && !isTrue(claim, 'Registered'));
  const named = new Set(current.map((claim) => claim.metadata.name));
  const past = world.logIndex.claims.names().filter((name) => !named.has(name));
  const logged = past.flatMap((name) => fromLogs(world, name));
  const recorded = earlyInitializations(world.logIndex.recording)
    .filter(({ name }) => !named.has(name))
    .map((transition) => fromRecording(world, transition));
  // Of the findings about one claim, the last stands.
  const ranked = [
    ...logged.filter(({ confidence }) => confidence !== 'proven'),
    ...recorded,
    ...logged.filter(({ confidence }) => confidence === 'proven'),
  ];
  const byClaim = new Map(ranked.map((each) => [each.timeline, each]));
  return [...current.map((claim) => fromClaim(world, claim)), ...byClaim.values()];
};

function fromRecording(world: World, early: Transition): Observation {
  const { name, uid } = early;
  const claim = valueOf(claimNamed(world.facts, name));
  const end = world.logIndex.recording.claims
    .of(name)
    .find((each) => each.uid === uid && each !== early && (each.isRegistered === true || each.step === 'gone'));
  const steps = end ? [early, end] : [early];
  return {
    code: CODE,
    severity: 'warning',
    confidence: early.isInferred ? 'likely' : 'proven',
    ...(claim?.metadata.uid === uid ? aboutClaim(claim) : { object: { kind: 'NodeClaim', name }, timeline: name }),
    summary: `NodeClaim ${name} was initialized before it was registered.`,
    cause: CAUSE,
    remedy: `Upgrade to ${upgradeTargetOf(world)}, and scan for a leaked Lease.`,
    evidence: steps.map(transitionEvidence),
    raceWindow: windowOf(steps, WINDOW),
    isRoutine: isOldNews(world, end ?? early),
  };
}

function fromClaim(world: World, claim: NodeClaim): Observation {
  const { name } = claim.metadata;
  const about = aboutClaim(claim);
  const since = changedAt(claim, 'Initialized');
  const unprotected = world.nodesOf(claim).filter((node) => !hasFinalizer(node));
  return {
    code: CODE,
    severity: 'error',
    confidence: 'proven',
    ...about,
    summary: `NodeClaim ${name} is Initialized but not Registered. ${describeFate(world, claim)}`,
    cause: CAUSE,
    remedy:
      `Make the node boot with the taint ${BOOT_TAINT}:NoExecute (check custom user data), or upgrade to ` +
      `${upgradeTargetOf(world)}. Do not delete the Node; drain it if its pods must move gracefully.`,
    evidence: [
      conditionEvidence(nodeClaims, claim, 'Initialized'),
      conditionEvidence(nodeClaims, claim, 'Registered'),
      ...unprotected.map(({ metadata }) => ({
        check: 'Node',
        source: nodes.name,
        found: `Node ${metadata.name} has no termination finalizer.`,
      })),
      ...eventEvidence(world, about.object, ['UnregisteredTaintMissing']),
      ...(initializedEarly(world.logIndex.claims.of(name))?.records.map(recordEvidence) ?? []),
    ],
    raceWindow: since === undefined ? undefined : { from: isoTime(since), to: isoTime(world.now), label: WINDOW },
  };
}

function describeFate(world: World, claim: NodeClaim): string {
  if (deletedAt(claim) !== undefined) return 'It is being deleted, without a drain.';
  if (world.isClockGuessed) return 'Karpenter deletes it when its 15 min to register are up, without a drain.';
  const dueAt = (changedAt(claim, 'Registered') ?? world.now) + REGISTRATION_TIMEOUT_MS;
  if (dueAt <= world.now)
    return 'Its 15 min to register are up, so Karpenter may delete it at any moment, without a drain.';
  return `Karpenter will delete it in ${formatDuration(dueAt - world.now)}, at ${isoTime(dueAt)}, without a drain.`;
}

function fromLogs(world: World, name: string): Observation[] {
  const story = world.logIndex.claims.of(name);
  const signature = initializedEarly(story);
  if (!signature) return [];
  const { confidence, records } = signature;
  const claim = valueOf(claimNamed(world.facts, name));
  const isProven = confidence === 'proven';
  // Sampling drops lines, which is the better explanation when the claim or the release says otherwise.
  const isRuledOut = claim
    ? (changedAt(claim, 'Registered') ?? 0) <= (changedAt(claim, 'Initialized') ?? 0)
    : world.versions.fixes.registeredBeforeInitialized && !story.some((record) => record.fromTerminationController);
  if (!isProven && isRuledOut) return [];

  const end = story.find(({ step }) => step === 'registered' || step === 'finalized');
  return [
    {
      code: CODE,
      severity: 'warning',
      confidence,
      ...(claim ? aboutClaim(claim) : { object: { kind: 'NodeClaim', name }, timeline: name }),
      summary: isProven
        ? `NodeClaim ${name} was initialized before it was registered.`
        : `NodeClaim ${name} was initialized, and the log shows no registration before that. A line can be lost to sampling.`,
      cause: CAUSE,
      remedy: `Upgrade to ${upgradeTargetOf(world)}, and scan for a leaked Lease.`,
      evidence: records.map(recordEvidence),
      raceWindow: end && windowOf([records[0], end], WINDOW),
    },
  ];
}
