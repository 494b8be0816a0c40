import { withPatch } from '../../src/common/list-patch.ts';
import { withChunk, type Chunk } from '../../src/protocol/chunks.ts';
import type { ItemState } from '../../src/protocol/panel-plan.ts';
import type { HostMessage, Lists, Values } from '../../src/protocol/panel.ts';

/** The page's copy of what the host holds. A list is left out until it has arrived. */
export interface Data extends Partial<Values>, Partial<Lists> {
  /** Left out until the host has answered. Null when nothing is connected. */
  targetId?: string | null;
  /** The chunks so far of each list that is still arriving. */
  arriving: Partial<Record<keyof Lists, readonly unknown[]>>;
}

export const NO_DATA: Data = { arriving: {} };

/** Throws for a patch of a list that the page does not have. */
export function withMessage(data: Data, message: Exclude<HostMessage, { type: 'navigate' }>): Data {
  switch (message.type) {
    case 'target':
      return { ...NO_DATA, targetId: message.targetId, targets: message.targets };
    case 'values':
      return withValues(data, message.values);
    case 'chunk':
      return withListChunk(data, message);
    case 'patch':
      return { ...data, [message.list]: withPatch<unknown>(data[message.list] ?? [], message.patch) };
    case 'progress':
      return withStates(data, message.states);
    case 'ticks':
      return withTicks(data, message.ids, message.isTicked);
  }
}

export function withTicks(data: Data, ids: readonly string[], isTicked: boolean): Data {
  const changed = new Set(ids);
  return { ...data, planRows: data.planRows?.map((row) => (changed.has(row.id) ? { ...row, isTicked } : row)) };
}

/** Rows are never shown under the heading of another plan or sweep. */
function withValues(data: Data, values: Partial<Values>): Data {
  const next = { ...data, ...values };
  if (next.plan?.id !== data.plan?.id) next.planRows = undefined;
  if (next.sweepId !== data.sweepId) next.pastRows = undefined;
  return next;
}

function withListChunk(data: Data, chunk: Chunk<keyof Lists, unknown>): Data {
  const { list } = chunk;
  const arrived = withChunk(data.arriving[list], chunk);
  if (!arrived) return data;
  const { items: sofar, isWhole } = arrived;
  // The first rows of a first scan are worth showing at once. Part of a plan would mislead.
  const isShown = isWhole || (list === 'resources' && data.resources === undefined);
  return {
    ...data,
    ...(isShown && { [list]: sofar }),
    arriving: { ...data.arriving, [list]: isWhole ? undefined : sofar },
  };
}

function withStates(data: Data, states: readonly ItemState[]): Data {
  const byId = new Map(states.map((state) => [state.id, state]));
  const planRows = data.planRows?.map((row) => {
    const state = byId.get(row.id);
    return state ? { ...row, state: { ...state, reason: state.reason ?? row.state.reason } } : row;
  });
  return { ...data, planRows };
}
