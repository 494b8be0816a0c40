import type { Exploration, SwitchInfo, Switches, TraceStep } from '../diagnosis.ts';
import { MOVES, START, type Move, type State } from './model.ts';

const SWITCH_INFO: SwitchInfo[] = [
  {
    name: 'singleWorker',
    title: 'One worker launches and finalizes',
    description: 'Karpenter v1.1: a claim is not finalized until its launch has ended.',
  },
  {
    name: 'registeredBeforeInitialized',
    title: 'Registered before Initialized',
    description: 'Karpenter v1.1: a claim cannot become Initialized until it is Registered.',
  },
  {
    name: 'deleteOnlyRegisteredNodes',
    title: 'Delete only registered Nodes',
    description:
      'Karpenter v1.1: an unregistered claim’s instance is terminated first, and the cloud controller removes its Node.',
  },
  {
    name: 'kubeletLeaseFix',
    title: 'No Lease without a Node',
    description: 'Kubernetes 1.29: the kubelet does not make its Lease again once its Node is gone.',
  },
  {
    name: 'lostStatusWrite',
    title: 'The status write can be lost',
    description: 'A fault that no release fixes: the write after a launch fails, or Karpenter restarts just before it.',
  },
];

interface Violation {
  code: string;
  title: string;
  /** A leak counts only once nothing more can happen. */
  holds(state: State, isFinal: boolean): boolean;
}

const VIOLATIONS: readonly Violation[] = [
  {
    code: 'launch-terminate-race',
    title: 'The instance leaks',
    holds: (state, isFinal) => isFinal && state.instance === 'running',
  },
  {
    code: 'node-deleted-before-registered',
    title: 'The Lease leaks',
    holds: (state, isFinal) => isFinal && state.lease !== 'none',
  },
  {
    code: 'initialized-before-registered',
    title: 'The claim is Initialized before it is Registered',
    holds: (state) => state.initialized && !state.registered,
  },
];

interface Visit {
  state: State;
  trace: TraceStep[];
}

/** Visits every reachable state, nearest first, so that each trace is a shortest one. A switch that is left out is off. */
export function exploreRaces(chosen: Partial<Switches>): Exploration {
  const switches: Switches = {
    singleWorker: chosen.singleWorker ?? false,
    registeredBeforeInitialized: chosen.registeredBeforeInitialized ?? false,
    deleteOnlyRegisteredNodes: chosen.deleteOnlyRegisteredNodes ?? false,
    kubeletLeaseFix: chosen.kubeletLeaseFix ?? false,
    lostStatusWrite: chosen.lostStatusWrite ?? false,
  };
  const visits = new Map<string, Visit>([[JSON.stringify(START), { state: START, trace: [] }]]);
  const traces = new Map<Violation, TraceStep[]>();

  // A Map's iterator also yields what is added meanwhile, which makes it the queue.
  for (const { state, trace } of visits.values()) {
    const moves = MOVES.filter((move) => move.isEnabled(state, switches));
    for (const violation of VIOLATIONS) {
      if (!traces.has(violation) && violation.holds(state, moves.length === 0)) traces.set(violation, trace);
    }
    for (const move of moves) {
      const next = { ...state, ...move.effect(state) };
      const key = JSON.stringify(next);
      if (!visits.has(key)) visits.set(key, { state: next, trace: [...trace, stepOf(move, next)] });
    }
  }

  const leaks = VIOLATIONS.flatMap((violation) => {
    const trace = traces.get(violation);
    return trace ? [{ code: violation.code, title: violation.title, trace }] : [];
  });
  return { version: 1, switches, switchInfo: SWITCH_INFO, states: visits.size, leaks };
}

function stepOf({ actor, action }: Move, state: State): TraceStep {
  const node = state.node === 'live' && !state.nodeHasFinalizer ? 'live, no finalizer' : state.node;
  return { actor, action, after: { claim: describeClaim(state), instance: state.instance, node, lease: state.lease } };
}

function describeClaim({ claim, hasProviderId, registered, initialized }: State): string {
  if (claim === 'gone') return claim;
  const conditions = [registered && 'Registered', initialized && 'Initialized'].filter(Boolean).join(', ');
  return `${claim}, ${conditions || (hasProviderId ? 'Launched' : 'no providerID')}`;
}
