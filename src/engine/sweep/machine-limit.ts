// A rule gone wrong should not be able to take a fleet with it, at once or a little at a time.

import { idKey, type ResourceRef } from '../../common/ids.ts';
import { counted } from '../../common/text.ts';
import { HOUR } from '../../common/time.ts';
import type { KindInfo } from '../model/kind.ts';

export const DEFAULT_MAX_MACHINES = 10;

/** Sweeps of one cluster within this time share one allowance. */
export const MACHINE_LIMIT_WINDOW_MS = HOUR;

/** A plan's item, or a journal's. */
type Work = ResourceRef & { takes?: readonly ResourceRef[] };

export interface MachineLimitFacts {
  /** Every kind that the target can have: a repair takes a machine of another kind than its own. */
  kinds: readonly KindInfo[];
  /** Left out for a retired cluster. */
  liveNodes?: number;
  /** The machines, other than the plan's, that were or may have been ended in this cluster within the window. */
  machinesEnded: number;
}

/** Why a plan's machines are over the limit, and what allows them. */
export interface ExceededMachineLimit {
  /** How many the plan would end. */
  machines: number;
  /** The least `maxMachines` that allows them. */
  allowance: number;
  reason: string;
}

/** The distinct machines that these items are, or also delete. */
export function machinesIn(items: readonly Work[], kinds: readonly KindInfo[]): Set<string> {
  const machines = items
    .flatMap((item) => [item, ...(item.takes ?? [])])
    .filter(({ kind }) => kinds.some(({ name, isMachine }) => isMachine && name === kind));
  return new Set(machines.map(({ id, uid }) => `${idKey(id)} ${uid ?? ''}`));
}

/** Nothing if every machine among the items may go. */
export function exceededMachineLimit(
  items: readonly Work[],
  facts: MachineLimitFacts,
  maxMachines?: number,
): ExceededMachineLimit | undefined {
  const { kinds, liveNodes = 0, machinesEnded } = facts;
  const machines = machinesIn(items, kinds).size;
  const allowance = machines + machinesEnded;
  const limit = maxMachines ?? limitOf(facts);
  if (machines === 0 || allowance <= limit) return undefined;

  const earlier = machinesEnded > 0 ? `, the journal counts ${machinesEnded} more in the last hour,` : '';
  const bound =
    maxMachines === undefined && limit < DEFAULT_MAX_MACHINES
      ? `the cluster has ${counted(liveNodes, 'live Node')}`
      : `the limit is ${limit}`;
  return { machines, allowance, reason: `The plan has ${counted(machines, 'machine')}${earlier} and ${bound}.` };
}

/** One machine is never several, however few Nodes are live. */
function limitOf({ liveNodes = Infinity }: MachineLimitFacts): number {
  return Math.min(DEFAULT_MAX_MACHINES, Math.max(1, liveNodes));
}
