import type { CloudInfo } from '../../providers/cloud.ts';
import { planDigest } from '../../engine/sweep/plan-digest.ts';
import type { Plan, PlanItem } from '../../engine/sweep/plan.ts';
import type { ScanReport } from '../../engine/scan/report.ts';
import { holdingsOf } from '../../engine/scan/summary.ts';
import type { Target } from '../../engine/model/target.ts';
import { counted } from '../../common/text.ts';
import { HOLDINGS, ID, KIND_AND_NAME } from './columns.ts';
import { describeCoverage } from '../coverage.ts';
import { gapWarnings } from './sheets.ts';
import { tableOf, type SheetColumn, type Sheet } from './sheet.ts';
import { describeSavings, describeTarget } from '../wording.ts';

/** What a plan's reader must know of the scan behind it. */
export type ScanBasis = Pick<ScanReport, 'complete' | 'sources' | 'coverage' | 'notices' | 'summary' | 'target'>;

export const TAKES_ALONG: SheetColumn<Pick<PlanItem, 'takes'>> = {
  name: 'takes_along',
  cell: (row) => row.takes.map((taken) => `${taken.kind} ${taken.name}`).join('; '),
};

export function planSheet(plan: Plan, nouns?: CloudInfo, basis?: ScanBasis): Sheet {
  const digest = planDigest(plan);
  return {
    title: `Plan for ${describeTarget(plan.target, nouns)}`,
    warnings: warningsOf(basis ?? {}),
    summary: [
      `At ${plan.createdAt}: ${counted(plan.items.length, 'resource')} planned, ${plan.skipped.length} left alone.`,
      ...describeTaken(plan.items),
      ...describeSavings(holdingsOf(plan.items)),
      `Plan digest: ${digest}`,
      ...(basis ? describeCoverage(basis.coverage) : []),
    ],
    table: tableOf(plan.items, [
      { name: 'verdict', cell: (row) => row.verdict },
      ...KIND_AND_NAME,
      TAKES_ALONG,
      ...HOLDINGS,
      { name: 'reason', cell: (row) => row.reason },
      ID,
      ...pinColumns(plan.target, digest),
    ]),
  };
}

export function warningsOf(basis: Partial<ScanBasis>): string[] {
  return [...gapWarnings(basis), ...(basis.notices ?? [])];
}

export function describeTaken(items: readonly Pick<PlanItem, 'takes'>[]): string[] {
  const { length } = items.flatMap((item) => item.takes);
  return length > 0 ? [`Takes along ${counted(length, 'more resource')}.`] : [];
}

/** CSV has no heading to say these in. */
export function pinColumns({ cluster, retiredCluster, cloud }: Target, digest: string): SheetColumn<unknown>[] {
  return [
    { name: 'cluster', cell: () => cluster?.name ?? retiredCluster, csvOnly: true },
    { name: 'account', cell: () => cloud?.account, csvOnly: true },
    { name: 'digest', cell: () => digest, csvOnly: true },
  ];
}
