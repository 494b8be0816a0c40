import type { FindingEvidence, ObjectRef } from '../engine/model/finding.ts';
import { lastSegment } from '../common/text.ts';
import { DAY, isoTime } from '../common/time.ts';
import { conditionOf, refTo, type KubeSource } from '../providers/kubernetes/object.ts';
import { nodeClaims, nodes, type KubeNode, type NodeClaim } from '../providers/kubernetes/sources.ts';
import type { LifecycleFinding, Timeline } from './diagnosis.ts';
import { eventsAbout } from './cluster/events.ts';
import type { LogRecord, Step } from './logs/records.ts';
import type { RepairName } from './repairs/names.ts';
import { events } from './cluster/sources.ts';
import type { MachineState, World } from './cluster/world.ts';

export { forHowLong } from '../engine/model/moment.ts';

/** A finding, with what only the rest of the diagnosis needs to know about it. */
export interface Observation extends Omit<LifecycleFinding, 'repair'> {
  /** Part of any busy cluster's day. Shown only to a user who asks about this very object. */
  isRoutine?: boolean;
  repair?: RepairName;
  raceWindow?: Timeline['raceWindow'];
  /** The scanned resources that it leaked. */
  leaked?: string[];
  /** The release that ends the race which leaked them, unless the installed one has that fix. */
  upgradeTo?: string;
  /** Other claims and Nodes that it is about. */
  alsoAbout?: string[];
  /** Namespaces whose pods are involved. */
  namespaces?: string[];
}

export type LifecycleCheck = (world: World) => Observation[];

/** A check that reports only what the `others` have left unsaid. */
export type FallbackCheck = (world: World, others: readonly Observation[]) => Observation[];

const STEP_LABELS: Readonly<Record<Step, string>> = {
  created: 'Karpenter created the claim',
  launched: 'Karpenter launched the instance',
  'launch-failed': 'The launch failed',
  registered: 'Karpenter registered the Node',
  initialized: 'Karpenter marked the claim Initialized',
  'timed-out': 'Karpenter gave up waiting',
  finalized: 'Karpenter removed the claim’s finalizer',
  'node-tainted': 'Karpenter tainted the Node',
  'node-finalized': 'Karpenter removed the Node’s finalizer',
  error: 'Karpenter logged an error',
  'claim-created': 'The claim was created',
  'claim-deleted': 'The claim was deleted',
  'claim-patched': 'Karpenter patched the claim',
  'claim-status-written': 'The claim’s status was written',
  'claim-write-lost': 'Karpenter’s write to the claim was answered 404',
  'node-created': 'The Node was created',
  'node-patched': 'Karpenter patched the Node',
  'node-deleted': 'The Node was deleted',
  'lease-created': 'The Lease was created',
  'lease-deleted': 'The Lease was deleted',
};

export function describeRecord({ step, actor, byKarpenter, providerId, detail, wasHeld }: LogRecord): string {
  const label = step ? STEP_LABELS[step] : 'Karpenter logged it';
  if (step === 'finalized' && !providerId) return `${label}, knowing of no instance`;
  if (step === 'launched' && providerId) return `${label} ${lastSegment(providerId)}`;
  const who = byKarpenter ? 'Karpenter' : actor;
  const by = who && !label.startsWith('Karpenter') ? ` by ${who}` : '';
  return `${label}${by}${wasHeld === false ? ', and no finalizer held it' : ''}${detail ? `: ${detail}` : ''}`;
}

/** A recording goes back for months, and a race that has left nothing is old news well before that. */
export function isOldNews(world: World, { at }: { at: number }): boolean {
  return world.ageOf(at) > 7 * DAY;
}

export function aboutClaim(claim: NodeClaim): Pick<Observation, 'object' | 'timeline'> {
  return { object: refTo(nodeClaims, claim), timeline: claim.metadata.name };
}

export function aboutNode(world: World, node: KubeNode): Pick<Observation, 'object' | 'timeline'> {
  return { object: refTo(nodes, node), timeline: (world.claimOf(node) ?? node).metadata.name };
}

export function conditionEvidence(source: KubeSource, object: NodeClaim | KubeNode, type: string): FindingEvidence {
  const condition = conditionOf(object, type);
  const heading = { check: type, source: source.name };
  if (!condition) return { ...heading, found: `${type} is not set.` };
  const { status, reason, message, lastTransitionTime } = condition;
  const why = [reason === type ? undefined : reason, message].filter(Boolean).join(': ');
  const since = lastTransitionTime ? ` since ${lastTransitionTime}` : '';
  return { ...heading, found: `${type} is ${status}${since}${why ? ` (${why})` : ''}.` };
}

export function recordEvidence(record: LogRecord): FindingEvidence {
  const { log, line, at } = record;
  return {
    check: 'Log',
    source: `${log.name}:${line}`,
    found: `${at === undefined ? '' : `${isoTime(at)}: `}${describeRecord(record).replace(/\.$/, '')}.`,
    location: log.isFile ? { file: log.name, line } : undefined,
  };
}

export function machineEvidence(machine: MachineState): FindingEvidence[] {
  if (machine.state === 'unknown') return [];
  return [{ check: 'Instance', source: machine.source, found: describeMachine(machine) }];
}

function describeMachine(machine: Exclude<MachineState, { state: 'unknown' }>): string {
  if (machine.state === 'unlisted') return 'The list lacks the instance, which no direct read has confirmed.';
  if (machine.state === 'gone')
    return machine.isListed
      ? 'The instance is listed as terminated.'
      : 'A direct read shows that the instance is gone.';
  const { name, state, power } = machine.machine;
  return `${name} ${state === 'terminating' ? 'is being terminated' : power ? `exists, and is ${power}` : 'exists'}.`;
}

/** The newest Event with one of these reasons. */
export function eventEvidence(world: World, object: ObjectRef, reasons: readonly string[]): FindingEvidence[] {
  const about = eventsAbout(world.facts, object.kind === 'Node' ? 'Node' : 'NodeClaim', object.name);
  const event = about.findLast(({ reason = '' }) => reasons.includes(reason));
  return event ? [{ check: 'Event', source: events.name, found: `${event.reason ?? ''}: ${event.message ?? ''}` }] : [];
}

export function windowOf(records: readonly { at?: number }[], label: string): Timeline['raceWindow'] {
  const times = records.flatMap((record) => record.at ?? []);
  if (times.length < 2) return undefined;
  return { from: isoTime(Math.min(...times)), to: isoTime(Math.max(...times)), label };
}
