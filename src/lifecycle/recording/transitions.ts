// What a watch keeps of a change: a few fields that are copied by name, so that no annotation or message can get in.
import type { Change } from '../../providers/kubernetes/change.ts';
import { NODE_POOL_LABEL } from '../../providers/kubernetes/lookups.ts';
import { conditionOf, isTrue, type KubeObject, type KubeSource } from '../../providers/kubernetes/object.ts';
import { nodeClaims, nodeLeases, nodes, type KubeNode, type NodeClaim } from '../../providers/kubernetes/sources.ts';
import { createdAt, hasFinalizer } from '../cluster/karpenter.ts';

/** `listed`: it was there when a watch began. */
type ObjectStep =
  | 'listed'
  | 'created'
  | 'finalizer-added'
  | 'launch-failed'
  | 'launched'
  | 'registered'
  | 'initialized'
  | 'adopted'
  | 'deleting'
  | 'finalizer-removed'
  | 'gone';

/** Of an instance whose claim went without it. */
type InstanceStep = 'launching' | 'found' | 'failed' | 'claimed';

/** What ties an instance to a claim: its name, that no other claim of its NodePool was launching, or only the time. */
type Tie = 'name' | 'only-claim' | 'timing';

/** One step in an object's life. It has the object's state after the step, and so stands without those before it. */
export interface Transition {
  /** When it was seen, by the watching machine's clock. */
  at: number;
  kind: 'claim' | 'node' | 'lease' | 'instance';
  /** `doubted`: this instance may be another claim's, or a gap may hide the Node of this Lease. */
  step: ObjectStep | InstanceStep | 'doubted';
  name: string;
  uid: string;
  /** It is only the difference between two lists. For `gone`, the state is then the last that was seen. */
  isInferred?: boolean;
  /** By the clock of the cluster or the cloud. */
  createdAt?: number;
  providerId?: string;
  pool?: string;
  /** It lists Karpenter's finalizer. So does one that is gone, if the finalizer's removal let it go. */
  isHeld?: boolean;
  isDeleting?: boolean;
  isRegistered?: boolean;
  isInitialized?: boolean;
  /** A Lease has an owner. */
  isOwned?: boolean;
  /** Why a claim has not launched, as one word. */
  reason?: string;
  instance?: { id: string; claim: string; claimUid: string; tie: Tie };
}

type State = Omit<Transition, 'at' | 'step'>;

/** A condition's reason is one word. Anything else there is free text, which can quote credentials. */
const REASON = /^[A-Za-z]{1,64}$/;
const NO_FAILURE = ['AwaitingReconciliation', 'NotLaunched'];

/** In the order in which one write takes them. Each is a step when it becomes true. */
const STEPS: readonly (readonly [Transition['step'], (state: State) => unknown])[] = [
  ['finalizer-added', ({ isHeld }) => isHeld],
  ['launch-failed', ({ reason }) => reason],
  ['launched', ({ kind, providerId }) => kind === 'claim' && providerId],
  ['registered', ({ isRegistered }) => isRegistered],
  ['initialized', ({ isInitialized }) => isInitialized],
  ['adopted', ({ isOwned }) => isOwned],
  ['deleting', ({ isDeleting }) => isDeleting],
  ['finalizer-removed', ({ isHeld }) => !isHeld],
];

export const RECORDED_SOURCES: readonly KubeSource[] = [nodeClaims, nodes, nodeLeases];

export function transitionsOf({ source, type, object, before, at, isWitnessed }: Change): Transition[] {
  const state = stateOf(source, object);
  if (!state) return [];
  const earlier = before && stateOf(source, before);
  const steps: Transition['step'][] =
    type === 'modified'
      ? STEPS.filter(([, holds]) => earlier && holds(state) && !holds(earlier)).map(([step]) => step)
      : [type === 'added' ? 'created' : 'gone'];
  return steps.map((step) => ({ at, step, ...state, isInferred: isWitnessed ? undefined : true }));
}

export function listedTransition(claim: NodeClaim, at: number): Transition {
  return { at, step: 'listed', ...claimState(claim) };
}

function stateOf(source: KubeSource, object: KubeObject): State | undefined {
  if (source === nodeClaims) return claimState(object as NodeClaim);
  if (source === nodes) return { ...commonState('node', object), providerId: (object as KubeNode).spec.providerID };
  if (source !== nodeLeases) return undefined;
  return { ...commonState('lease', object), isOwned: object.metadata.ownerReferences.length > 0 || undefined };
}

function claimState(claim: NodeClaim): State {
  const { status, reason = '' } = conditionOf(claim, 'Launched') ?? {};
  return {
    ...commonState('claim', claim),
    pool: claim.metadata.labels[NODE_POOL_LABEL],
    providerId: claim.status.providerID || undefined,
    isRegistered: isTrue(claim, 'Registered') || undefined,
    isInitialized: isTrue(claim, 'Initialized') || undefined,
    reason: status !== 'True' && REASON.test(reason) && !NO_FAILURE.includes(reason) ? reason : undefined,
  };
}

function commonState(kind: State['kind'], object: KubeObject): State {
  const { name, uid = '', deletionTimestamp } = object.metadata;
  return {
    kind,
    name,
    uid,
    createdAt: createdAt(object),
    isHeld: hasFinalizer(object) || undefined,
    isDeleting: deletionTimestamp !== undefined || undefined,
  };
}
