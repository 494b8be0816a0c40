import { idKey } from '../../common/ids.ts';
import { isoTime, parseTime } from '../../common/time.ts';
import { valueOf } from '../../engine/model/facts.ts';
import type { Judgement } from '../../engine/scan/judge.ts';
import { claimNamed, leaseNamed, nodeNamed } from '../../providers/kubernetes/lookups.ts';
import type { KubeSource } from '../../providers/kubernetes/object.ts';
import { nodeClaims, nodeLeases, nodes, type KubeNode, type NodeClaim } from '../../providers/kubernetes/sources.ts';
import { eventsAbout, eventTime } from '../cluster/events.ts';
import { createdAt, deletedAt } from '../cluster/karpenter.ts';
import { events } from '../cluster/sources.ts';
import type { World } from '../cluster/world.ts';
import type { Timeline } from '../diagnosis.ts';
import type { LogRecord, Step } from '../logs/records.ts';
import { describeRecord, type Observation } from '../observation.ts';
import { describeTransition, RECORDING_SOURCE } from '../recording/describe.ts';
import type { Transition } from '../recording/transitions.ts';
import { nodeNamesOfClaim, providerIdOfClaim, recordedMachineId, resourcesOfClaim } from './links.ts';

type Lane = Timeline['events'][number]['lane'];

interface Moment {
  at: number | undefined;
  lane: Lane;
  label: string;
  source: string;
}

/** Any other step is the claim's. */
const LANE_OF_STEP: Partial<Record<Step, Lane>> = {
  launched: 'instance',
  'launch-failed': 'instance',
  'node-tainted': 'node',
  'node-finalized': 'node',
  'node-created': 'node',
  'node-patched': 'node',
  'node-deleted': 'node',
  'lease-created': 'lease',
  'lease-deleted': 'lease',
};

const NIC_KINDS = ['azure-nic', 'aws-eni'];

const SHOWN_BY_OBJECT: readonly Transition['step'][] = ['listed', 'created', 'registered', 'initialized', 'deleting'];

/** Events that every healthy claim collects. */
const NOISE = ['DisruptionBlocked', 'Unconsolidatable'];

/** `name` is a claim's, or that of a Node with no known claim. */
export function timelineOf(world: World, name: string, observations: readonly Observation[]): Timeline {
  const claim = valueOf(claimNamed(world.facts, name));
  const nodeNames = nodeNamesOf(world, name);
  const resources = resourcesOf(world, name, nodeNames);
  const moments = [
    ...(claim ? objectMoments('claim', nodeClaims, claim) : []),
    ...eventMoments(world, 'NodeClaim', name),
    ...world.logIndex.claims.of(name).map(recordMoment),
    ...recordedMoments(world.logIndex.recording.claims.of(name), claim),
    ...resources.flatMap(resourceMoments),
    ...nodeNames.flatMap((node) => nodeMoments(world, node)),
  ];
  return {
    claim: name,
    resourceIds: resources.map(({ resource }) => resource.id),
    events: moments
      .filter((moment): moment is Moment & { at: number } => moment.at !== undefined)
      .sort((left, right) => left.at - right.at)
      .map((moment) => ({ ...moment, at: isoTime(moment.at) })),
    raceWindow: observations.findLast((each) => each.raceWindow)?.raceWindow,
  };
}

function nodeNamesOf(world: World, name: string): string[] {
  const names = nodeNamesOfClaim(world, name);
  return names.length > 0 ? names : [name];
}

function resourcesOf(world: World, name: string, nodeNames: readonly string[]): Judgement[] {
  const providerId = providerIdOfClaim(world, name) ?? valueOf(nodeNamed(world.facts, name))?.spec.providerID;
  const machine = world.judgements.get(idKey(world.machineId(providerId) ?? recordedMachineId(world, name) ?? ''));
  const ids = [
    machine?.resource.id,
    ...(machine?.takes ?? []).map(({ id }) => id),
    ...nodeNames.map((node) => valueOf(leaseNamed(world.facts, node))?.id),
  ];
  return [
    ...new Set([...resourcesOfClaim(world, name), ...ids.flatMap((id) => world.judgements.get(idKey(id ?? '')) ?? [])]),
  ];
}

function resourceMoments({ kind, resource }: Judgement): Moment[] {
  const lane = kind.isMachine ? 'instance' : NIC_KINDS.includes(kind.name) ? 'nic' : undefined;
  return lane
    ? [{ at: resource.createdAt, lane, label: `${resource.name} was created`, source: kind.candidates.name }]
    : [];
}

function nodeMoments(world: World, name: string): Moment[] {
  const node = valueOf(nodeNamed(world.facts, name));
  const lease = valueOf(leaseNamed(world.facts, name));
  const ofLease = { lane: 'lease', source: nodeLeases.name } as const;
  const ownership = lease?.metadata.ownerReferences.length === 0 ? ', with no owner' : '';
  const recorded = world.logIndex.recording.nodes.of(name);
  // A watch has the time to the millisecond, which puts it in its place among the rest.
  const sawLease = recorded.some(
    ({ uid, step, isInferred }) => uid === lease?.metadata.uid && step === 'created' && !isInferred,
  );
  return [
    ...(node ? objectMoments('node', nodes, node) : []),
    ...eventMoments(world, 'Node', name),
    ...world.logIndex.nodes.of(name).map(recordMoment),
    ...recordedMoments(recorded, node),
    { ...ofLease, at: lease && !sawLease ? createdAt(lease) : undefined, label: `Created${ownership}` },
    { ...ofLease, at: parseTime(lease?.spec.renewTime), label: 'Last renewed' },
  ];
}

function objectMoments(lane: Lane, { name: source }: KubeSource, object: NodeClaim | KubeNode): Moment[] {
  // A claim's Ready only sums up its other conditions, and a Node's others are about pressure.
  const conditions = object.status.conditions.filter(({ type }) => (type === 'Ready') === (lane === 'node'));
  return [
    { at: createdAt(object), lane, label: 'Created', source },
    ...conditions
      .filter(({ reason }) => reason !== 'AwaitingReconciliation')
      .map(({ type, status, reason, lastTransitionTime }) => ({
        at: parseTime(lastTransitionTime),
        lane,
        label: status === 'True' ? type : `${type} is ${status}${reason ? ` (${reason})` : ''}`,
        source,
      })),
    { at: deletedAt(object), lane, label: 'Deletion requested', source },
  ];
}

function eventMoments({ facts }: World, kind: 'Node' | 'NodeClaim', name: string): Moment[] {
  return eventsAbout(facts, kind, name)
    .filter(({ reason = '' }) => !NOISE.includes(reason))
    .map((event) => ({
      at: eventTime(event),
      lane: kind === 'Node' ? 'node' : 'claim',
      label: [event.reason, event.message].filter(Boolean).join(': '),
      source: events.name,
    }));
}

/** Without what the object, if it is still there, says itself. */
function recordedMoments(story: readonly Transition[], object: NodeClaim | KubeNode | undefined): Moment[] {
  return story
    .filter(({ uid, step }) => uid !== object?.metadata.uid || !SHOWN_BY_OBJECT.includes(step))
    .map((transition) => ({
      at: transition.at,
      lane: transition.kind,
      label: describeTransition(transition),
      source: RECORDING_SOURCE,
    }));
}

function recordMoment(record: LogRecord): Moment {
  const lane = (record.step && LANE_OF_STEP[record.step]) ?? (record.claim ? 'claim' : 'node');
  return { at: record.at, lane, label: describeRecord(record), source: `${record.log.name}:${record.line}` };
}
