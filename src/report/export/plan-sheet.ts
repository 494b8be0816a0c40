import { counted } from '../../common/text.ts';
import type { KindInfo } from '../../engine/model/kind.ts';
import type { Target } from '../../engine/model/target.ts';
import { planDigest } from '../../engine/sweep/plan-digest.ts';
import type { Plan, PlanItem } from '../../engine/sweep/plan.ts';
import { describeCoverage } from '../coverage.ts';
import type { ScanBasis } from '../documents.ts';
import { ALSO_DELETES, effectsOf, planView } from '../views/plan.ts';
import { describeTarget } from '../wording.ts';
import { HOLDINGS, ID, KIND_AND_NAME } from './columns.ts';
import { tableOf, warningsOf, type Sheet, type SheetColumn, type Wording } from './sheet.ts';

export interface PlanContext {
  kinds: readonly KindInfo[];
  basis?: ScanBasis;
}

export const ALSO_DELETES_COLUMN: SheetColumn<Pick<PlanItem, 'takes'>> = {
  name: 'takes_along',
  heading: ALSO_DELETES,
  cell: (row) => row.takes.map((taken) => `${taken.kind} ${taken.name}`).join('; '),
};

export function planSheet(plan: Plan, { kinds, basis }: PlanContext, { nouns, write }: Wording): Sheet {
  const view = planView(plan.items, kinds);
  const digest = planDigest(plan);
  return {
    title: `Plan for ${describeTarget(plan.target, nouns)}`,
    warnings: warningsOf(basis ?? {}, write),
    summary: [
      `At ${plan.createdAt}: ${counted(plan.items.length, 'resource')} planned, ${plan.skipped.length} left alone.`,
      ...effectsOf(view),
      view.prices,
      `Plan digest: ${digest}`,
      ...(basis ? describeCoverage(basis.coverage, write) : []),
    ],
    table: tableOf(plan.items, [
      { name: 'verdict', cell: (row) => row.verdict },
      ...KIND_AND_NAME,
      ALSO_DELETES_COLUMN,
      ...HOLDINGS,
      { name: 'reason', cell: (row) => row.reason },
      ID,
      ...pinColumns(plan.target, digest),
    ]),
  };
}

/** CSV has no heading to say these in. */
export function pinColumns({ cluster, retiredCluster, cloud }: Target, digest: string): SheetColumn<unknown>[] {
  return [
    { name: 'cluster', cell: () => cluster?.name ?? retiredCluster, csvOnly: true },
    { name: 'account', cell: () => cloud?.account, csvOnly: true },
    { name: 'digest', cell: () => digest, csvOnly: true },
  ];
}
