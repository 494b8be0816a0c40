import { idKey, type ResourceRef } from '../../common/ids.ts';
import { after, nextStep, withKubectl, type NextStep } from '../../common/next-step.ts';
import { MINUTE } from '../../common/time.ts';
import { valueOf } from '../../engine/model/facts.ts';
import type { Judgement } from '../../engine/scan/judge.ts';
import { claimNamed, claimsOfMachine, nodeNamed } from '../../providers/kubernetes/lookups.ts';
import { hasFinalizer } from '../cluster/karpenter.ts';
import { upgradeTargetOf } from '../cluster/versions.ts';
import type { MachineState, World } from '../cluster/world.ts';
import { firstOf, launchRace, type Signature } from '../logs/signatures.ts';
import {
  isOldNews,
  machineEvidence,
  recordEvidence,
  windowOf,
  type LifecycleCheck,
  type Observation,
} from '../observation.ts';
import { transitionEvidence } from '../recording/describe.ts';
import { launchRaces, lossOf, type RecordedLaunchRace } from '../recording/races.ts';
import { stepOf } from '../recording/recording.ts';
import { linkedName, resourcesOfClaim } from '../timelines/links.ts';

const CODE = 'launch-terminate-race';

/** On AWS, Karpenter adds it to an instance only at registration. */
const REGISTERED_TAG = 'karpenter.sh/nodeclaim';

const LAUNCH_RACE_CAUSE =
  'Before Karpenter v1.1, one controller launched a claim while another finalized it. The second saw no providerID, ' +
  'skipped the cloud delete and let the claim go; the launch then had nothing to record its instance on.';

const LOST_WRITE_CAUSE =
  'The claim was deleted before the result of its launch was recorded on it, so Karpenter finalized it without ' +
  'terminating the instance. From v1.1 that takes a failed status write or a restart just after the launch.';

const UNSEEN_ACTOR =
  'A watch cannot show who removed the finalizer: one that was removed by hand looks the same, and only a log tells them apart.';

const WINDOW = 'Launch and finalization overlap';

/** An index of machines has caught up by then. */
const INDEX_LAG_MS = 5 * MINUTE;

/** What shows the race, from logs or from a watch. */
interface Proof extends Pick<Observation, 'confidence' | 'evidence' | 'raceWindow'> {
  machine: MachineState;
  leaked?: Judgement;
  instance?: string;
  isGone: boolean;
  isAdopted?: boolean;
  hasFix?: boolean;
}

/**
 * An instance that was launched for a claim which was finalized meanwhile.
 * https://github.com/kubernetes-sigs/karpenter/pull/1721
 */
export const launchTerminateRace: LifecycleCheck = (world) => {
  const logged = world.logIndex.claims.names().flatMap((name) => {
    const signature = launchRace(world.logIndex.claims.of(name));
    return signature && claimNamed(world.facts, name).state !== 'found' ? [fromLogs(world, name, signature)] : [];
  });
  const recorded = launchRaces(world.logIndex.recording).flatMap((race) => fromRecording(world, race) ?? []);
  const shown = merged(logged, recorded);
  const explained = new Set(shown.flatMap((finding) => finding.leaked ?? []));
  const suspects = [...world.judgements.values()].filter(
    (judgement) => fitsTheRace(world, judgement) && !explained.has(judgement.resource.id),
  );
  return [...shown, ...suspects.map((suspect) => fromSnapshot(world, suspect))];
};

function fromLogs(world: World, name: string, { confidence, records }: Signature): Observation {
  const providerId = records.find((record) => record.providerId)?.providerId;
  const machine = world.machine(providerId);
  const listed = world.judgements.get(idKey(world.machineId(providerId) ?? ''));
  const leaked = listed ?? resourcesOfClaim(world, name).find(({ kind }) => kind.isMachine);
  const isAdopted = claimsOfMachine(world.facts, providerId).state === 'found';
  const story = world.logIndex.claims.of(name);
  const start = firstOf(story, 'claim-deleted') ?? firstOf(story, 'created');
  const hasFix = world.versions.fixes.singleWorker && !records.some((record) => record.fromTerminationController);
  return observe(world, name, {
    confidence,
    evidence: records.map(recordEvidence),
    raceWindow: windowOf(start ? [start, ...records] : records, WINDOW),
    machine,
    leaked,
    instance: leaked?.resource.name ?? providerId,
    isGone: machine.state === 'gone',
    isAdopted,
    hasFix,
  });
}

/** The ids of the recorded instances that may still be there. */
export function racedMachines(world: World): string[] {
  return launchRaces(world.logIndex.recording)
    .filter(
      ({ sighting }) => world.judgements.has(idKey(sighting.instance.id)) || world.ageOf(sighting.at) <= INDEX_LAG_MS,
    )
    .map(({ sighting }) => sighting.instance.id);
}

function fromRecording(world: World, { claim, gone, sighting }: RecordedLaunchRace): Observation | undefined {
  const { id, tie } = sighting.instance;
  const listed = world.judgements.get(idKey(id));
  const isAnother = listed !== undefined && (listed.resource.uid ?? id) !== sighting.uid;
  const machine: MachineState = isAnother ? { state: 'unknown' } : world.machineWithId(id);
  const isGone =
    isAnother || machine.state === 'gone' || (machine.state === 'unlisted' && world.ageOf(sighting.at) > INDEX_LAG_MS);
  const isAdopted = listed?.chain?.some(({ type, state }) => type === 'NodeClaim' && state === 'present');
  const isMade = sighting.step === 'found';
  // A launch that never ended well has leaked no machine, and a guess gives way to a claim that owns it.
  if ((!isMade && isGone) || (tie !== 'name' && isAdopted)) return undefined;

  const steps = [stepOf(claim, 'deleting') ?? [], gone, sighting].flat();
  const doubts = [!isMade, gone.isInferred, tie === 'timing'].filter(Boolean).length;
  const observation = observe(world, gone.name, {
    confidence: doubts === 0 ? 'proven' : doubts === 1 ? 'likely' : 'possible',
    evidence: steps.toReversed().map(transitionEvidence),
    raceWindow: windowOf(steps, WINDOW),
    machine,
    leaked: isAnother ? undefined : listed,
    instance: sighting.name,
    isGone,
    isAdopted,
    hasFix: world.versions.fixes.singleWorker,
  });
  const isRoutine = observation.severity === 'info' && isOldNews(world, gone);
  return { ...observation, cause: `${observation.cause} ${UNSEEN_ACTOR}`, isRoutine };
}

/** One finding for a race that both show. A log names the claim and who finalized it, so its words stand. */
function merged(logged: readonly Observation[], recorded: readonly Observation[]): Observation[] {
  const isSame = (left: Observation, right: Observation): boolean =>
    left.timeline === right.timeline || (left.leaked?.some((id) => right.leaked?.includes(id)) ?? false);
  return [
    ...logged.map((each) => {
      const seen = recorded.find(({ timeline }) => timeline === each.timeline);
      if (!seen) return each;
      const evidence = [...each.evidence.filter(({ check }) => check === 'Log'), ...seen.evidence];
      return { ...(each.confidence === 'proven' || seen.confidence !== 'proven' ? each : seen), evidence };
    }),
    ...recorded.filter((seen) => !logged.some((each) => isSame(each, seen))),
  ];
}

function observe(world: World, name: string, proof: Proof): Observation {
  const { confidence, evidence, raceWindow, machine, leaked, instance, isGone, isAdopted, hasFix } = proof;
  const isOver = isGone || isAdopted;
  const upgrade = hasFix
    ? 'Look in Karpenter’s log for a restart or a failed write.'
    : `Upgrade to ${upgradeTargetOf(world)}.`;
  const cleanUp = leaked ? cleanUpOf(leaked) : 'Scan the cloud for the instance, and delete it if it is still there.';
  return {
    code: CODE,
    severity: isOver ? 'info' : leaked || machine.state === 'exists' ? 'error' : 'warning',
    confidence,
    object: { kind: 'NodeClaim', name },
    timeline: name,
    summary:
      `NodeClaim ${name} was finalized while its instance was launching, which left ${instance ?? 'the instance'} without a claim.` +
      (isGone ? ' The instance has since gone.' : ''),
    cause: hasFix ? LOST_WRITE_CAUSE : LAUNCH_RACE_CAUSE,
    remedy: isOver ? upgrade : after(upgrade, cleanUp),
    evidence: [...evidence, ...machineEvidence(machine)],
    raceWindow,
    leaked: leaked ? [leaked.resource.id] : [],
    upgradeTo: hasFix ? undefined : upgradeTargetOf(world),
  };
}

/** An orphaned machine that never registered, under a release that has the race. */
function fitsTheRace(world: World, judgement: Judgement): boolean {
  if (!judgement.kind.isMachine || judgement.verdict !== 'orphan' || world.versions.fixes.singleWorker !== false)
    return false;
  const node = valueOf(nodeNamed(world.facts, linkedName(judgement, 'Node') ?? ''));
  const claim = linkedName(judgement, 'NodeClaim') ?? '';
  const life = world.logIndex.recording.claims.livesOf(claim, 'claim').at(-1);
  const gone = life && stepOf(life, 'gone');
  // A watch saw it end in another way.
  if (life?.some(({ providerId }) => providerId) || (gone && !gone.isInferred && !lossOf(life))) return false;
  const story = world.logIndex.claims.of(claim);
  const wasRecorded = story.some(
    ({ step, providerId }) => step === 'registered' || (step === 'finalized' && providerId),
  );
  return !wasRecorded && !(REGISTERED_TAG in judgement.resource.marks) && !(node && hasFinalizer(node));
}

function fromSnapshot(world: World, judgement: Judgement): Observation {
  const { resource, kind, reason } = judgement;
  const claim = linkedName(judgement, 'NodeClaim');
  const source = kind.candidates.name;
  return {
    code: CODE,
    severity: 'warning',
    confidence: 'possible',
    object: claim
      ? { kind: 'NodeClaim', name: claim }
      : { kind: 'Instance', name: resource.name, source, id: resource.id },
    timeline: claim,
    summary: `${resource.name} has no NodeClaim, and this Karpenter release can lose an instance that is still launching.`,
    cause: `${LAUNCH_RACE_CAUSE} A finalizer that was removed by hand leaves the same state; only logs tell the two apart.`,
    remedy: after(`Upgrade to ${upgradeTargetOf(world)}.`, deleteInstance(resource)),
    evidence: [{ check: 'Instance', source, found: reason }],
    leaked: [resource.id],
    upgradeTo: upgradeTargetOf(world),
  };
}

/** A delete is refused while a Node is alive on it. */
function cleanUpOf(leaked: Judgement): NextStep {
  const node = leaked.chain?.find(({ type, state }) => type === 'Node' && state === 'present')?.name;
  if (leaked.verdict !== 'in-use' || !node) return deleteInstance(leaked.resource);
  const text = `Node ${node} runs on the instance. Drain it, terminate the instance, and only then delete the Node.`;
  return withKubectl(text, 'drain', node, '--ignore-daemonsets');
}

function deleteInstance({ id, name, kind }: ResourceRef): NextStep {
  return nextStep('Delete the instance.', { type: 'delete', id, name, kind });
}
