import type { NextStep } from '../../common/next-step.ts';
import type { KindInfo } from '../../engine/model/kind.ts';
import type { Verdict } from '../../engine/model/verdict.ts';
import type { Coverage, Unexamined } from '../../engine/scan/coverage.ts';
import type { ResourceReport } from '../../engine/scan/report.ts';
import type { Cause, LifecycleFinding } from '../../lifecycle/diagnosis.ts';
import type { ChainNode } from '../../report/views/chain.ts';

/** One row of the Orphan Explorer. */
export type Row = RowContent & {
  /** Stays the same from scan to scan, so that selection and expansion do too. */
  key: string;
  connectionId: string;
  /** Left out while the connection is not open. */
  targetId?: string;
  parent?: Row;
};

export type RowContent =
  /** A context, with its cluster and its cloud. */
  | { type: 'context'; resources: readonly ResourceReport[] }
  | { type: 'side'; side: string; resources: readonly ResourceReport[] }
  | { type: 'kind'; kind: KindInfo; resources: readonly ResourceReport[] }
  | { type: 'verdict'; verdict: Verdict; resources: readonly ResourceReport[] }
  /** In use only in that they are kept on purpose. */
  | { type: 'retained'; resources: readonly ResourceReport[] }
  /** The account's groups besides the cluster's own, which are read only once this row is opened. */
  | { type: 'other-groups'; resources: readonly ResourceReport[] }
  | { type: 'group'; name: string; resources: readonly ResourceReport[] }
  | { type: 'resource'; resource: ResourceReport }
  | { type: 'more'; hidden: number }
  | { type: 'causes' }
  | { type: 'cause'; cause: Cause }
  /** Holds the findings of a watch. */
  | { type: 'watch' }
  /** Opening it runs the first diagnosis. */
  | { type: 'lifecycle' }
  | { type: 'finding'; finding: LifecycleFinding }
  /** Holds the findings that have a chain. Opening it runs the first diagnosis of everything. */
  | { type: 'stuck' }
  /** One object of a finding's chain. */
  | { type: 'holder'; finding: LifecycleFinding; node: ChainNode }
  /** Offers that diagnosis, where there is none or it is old. */
  | { type: 'look' }
  /** Holds what the scan did not examine. */
  | { type: 'coverage'; coverage: Coverage }
  | { type: 'unexamined'; entry: Unexamined }
  | { type: 'note'; tone: 'info' | 'warning' | 'error'; text: NextStep; fix?: NextStep; signedOut?: boolean };

export type Keyed = [key: string, content: RowContent];

/** The resources under these rows, less any whose verdict is no longer the one drawn: a watch can be ahead of the tree. */
export function idsAsShown(rows: readonly Row[], current: readonly ResourceReport[]): string[] {
  const verdicts = new Map(current.map(({ id, verdict }) => [id, verdict]));
  return rows.flatMap(resourcesUnder).flatMap(({ id, verdict }) => (verdicts.get(id) === verdict ? id : []));
}

/** The first of these rows' own resources that `idsAsShown` leaves out. */
export function changedSinceDrawn(
  rows: readonly Row[],
  current: readonly ResourceReport[],
): ResourceReport | undefined {
  const own = rows.filter((row) => row.type === 'resource');
  const shown = new Set(idsAsShown(own, current));
  return own.find(({ resource }) => !shown.has(resource.id))?.resource;
}

function resourcesUnder(row: Row): readonly ResourceReport[] {
  if (row.type === 'resource') return [row.resource];
  if (row.type !== 'cause') return 'resources' in row ? row.resources : [];
  const members = new Set(row.cause.resourceIds);
  const context = row.parent?.parent;
  return context ? resourcesUnder(context).filter(({ id }) => members.has(id)) : [];
}

export function stepOf(row: Row): NextStep | undefined {
  if (row.type === 'note') return row.fix ?? row.text;
  return row.type === 'unexamined' ? row.entry.fix : undefined;
}
