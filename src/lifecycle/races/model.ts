// The races of https://github.com/kubernetes-sigs/karpenter/pull/1721
// and https://github.com/kubernetes-sigs/karpenter/pull/1807.
import type { Switches } from '../diagnosis.ts';

/** One claim and everything that belongs to it. */
export interface State {
  claim: 'live' | 'deleting' | 'gone';
  hasProviderId: boolean;
  registered: boolean;
  initialized: boolean;
  /** How far Karpenter's launch has come. */
  launch: 'idle' | 'read' | 'created';
  instance: 'none' | 'running' | 'stopping' | 'gone';
  node: 'none' | 'live' | 'deleting' | 'gone';
  nodeHasFinalizer: boolean;
  lease: 'none' | 'owned' | 'ownerless';
  kubeletIsAlive: boolean;
}

export interface Move {
  actor: string;
  action: string;
  isEnabled(state: State, switches: Switches): boolean;
  effect(state: State): Partial<State>;
}

export const START: State = {
  claim: 'live',
  hasProviderId: false,
  registered: false,
  initialized: false,
  launch: 'idle',
  instance: 'none',
  node: 'none',
  nodeHasFinalizer: false,
  lease: 'none',
  kubeletIsAlive: false,
};

const deleteNode = ({ nodeHasFinalizer }: State): Partial<State> => ({ node: nodeHasFinalizer ? 'deleting' : 'gone' });

function canFinalize({ claim, launch }: State, { singleWorker }: Switches): boolean {
  return claim === 'deleting' && (launch === 'idle' || !singleWorker);
}

function waitsForNode({ hasProviderId, node, registered }: State, { deleteOnlyRegisteredNodes }: Switches): boolean {
  return hasProviderId && (node === 'live' || node === 'deleting') && (registered || !deleteOnlyRegisteredNodes);
}

/** Any enabled move may come next. Karpenter's own collectors are left out: they tidy up leaks, and do not prevent them. */
export const MOVES: readonly Move[] = [
  {
    actor: 'Karpenter',
    action: 'reads the live claim and starts to launch it',
    isEnabled: (state) => state.launch === 'idle' && state.claim === 'live' && state.instance === 'none',
    effect: () => ({ launch: 'read' }),
  },
  {
    actor: 'Someone',
    action: 'deletes the claim',
    isEnabled: (state) => state.claim === 'live',
    effect: () => ({ claim: 'deleting' }),
  },
  {
    actor: 'Cloud',
    action: 'creates the instance',
    isEnabled: (state) => state.launch === 'read',
    effect: () => ({ instance: 'running', launch: 'created' }),
  },
  {
    actor: 'Karpenter',
    action: 'writes the providerID to the claim',
    isEnabled: (state) => state.launch === 'created' && state.claim !== 'gone',
    effect: () => ({ launch: 'idle', hasProviderId: true }),
  },
  {
    actor: 'Karpenter',
    action: 'tries to write the providerID, gets 404 and ignores it',
    isEnabled: (state) => state.launch === 'created' && state.claim === 'gone',
    effect: () => ({ launch: 'idle' }),
  },
  {
    actor: 'Karpenter',
    action: 'loses the write of the providerID',
    isEnabled: (state, switches) => state.launch === 'created' && state.claim !== 'gone' && switches.lostStatusWrite,
    effect: () => ({ launch: 'idle' }),
  },
  {
    actor: 'kubelet',
    action: 'creates its Node and a Lease that the Node owns',
    isEnabled: (state) => state.instance === 'running' && state.node === 'none' && state.hasProviderId,
    effect: () => ({ node: 'live', lease: 'owned', kubeletIsAlive: true }),
  },
  {
    actor: 'Karpenter',
    action: 'registers the Node and puts its finalizer on it',
    isEnabled: (state) => state.claim === 'live' && state.node === 'live' && !state.registered,
    effect: () => ({ registered: true, nodeHasFinalizer: true }),
  },
  {
    actor: 'Karpenter',
    action: 'marks the claim Initialized',
    isEnabled: (state, switches) =>
      state.claim === 'live' &&
      state.node === 'live' &&
      !state.initialized &&
      (state.registered || !switches.registeredBeforeInitialized),
    effect: () => ({ initialized: true }),
  },
  {
    actor: 'Karpenter',
    action: 'deletes the claim’s Node',
    isEnabled: (state, switches) =>
      canFinalize(state, switches) && waitsForNode(state, switches) && state.node === 'live',
    effect: deleteNode,
  },
  {
    actor: 'Karpenter',
    action: 'terminates the claim’s instance',
    isEnabled: (state, switches) =>
      canFinalize(state, switches) &&
      !waitsForNode(state, switches) &&
      state.hasProviderId &&
      state.instance === 'running',
    effect: () => ({ instance: 'stopping' }),
  },
  {
    actor: 'Karpenter',
    action: 'sees no instance to wait for and removes the claim’s finalizer',
    isEnabled: (state, switches) =>
      canFinalize(state, switches) &&
      !waitsForNode(state, switches) &&
      (!state.hasProviderId || state.instance === 'gone'),
    effect: () => ({ claim: 'gone' }),
  },
  {
    actor: 'Karpenter',
    action: 'drains the Node and terminates its instance',
    isEnabled: (state) => state.node === 'deleting' && state.instance === 'running',
    effect: () => ({ instance: 'stopping' }),
  },
  {
    actor: 'Karpenter',
    action: 'removes the Node’s finalizer',
    isEnabled: (state) => state.node === 'deleting' && state.instance === 'gone',
    effect: () => ({ node: 'gone' }),
  },
  {
    actor: 'Cloud',
    action: 'finishes terminating the instance',
    isEnabled: (state) => state.instance === 'stopping',
    effect: () => ({ instance: 'gone', kubeletIsAlive: false }),
  },
  {
    actor: 'Cloud controller',
    action: 'deletes the Node of the vanished instance',
    isEnabled: (state) => state.instance === 'gone' && state.node === 'live',
    effect: deleteNode,
  },
  {
    actor: 'Kubernetes',
    action: 'collects the Lease, whose owner is gone',
    isEnabled: (state) => state.node === 'gone' && state.lease === 'owned',
    effect: () => ({ lease: 'none' }),
  },
  {
    actor: 'kubelet',
    action: 'makes its Lease again, with no Node to own it',
    isEnabled: (state, switches) =>
      state.kubeletIsAlive && state.node === 'gone' && state.lease === 'none' && !switches.kubeletLeaseFix,
    effect: () => ({ lease: 'ownerless' }),
  },
];
