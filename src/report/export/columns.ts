import { placedName, type ResourceRef } from '../../common/ids.ts';
import type { NextStep } from '../../common/next-step.ts';
import type { CostEstimate } from '../../engine/model/cost.ts';
import type { Finding } from '../../engine/model/finding.ts';
import type { AddressHold } from '../../engine/model/resource.ts';
import type { Target } from '../../engine/model/target.ts';
import type { ResourceReport } from '../../engine/scan/report.ts';
import type { StepWriter } from '../next-steps.ts';
import { ALSO_DELETES, describeRefs } from '../views/plan.ts';
import { releaseLines, TO_RELEASE } from '../views/resource.ts';
import type { SheetColumn } from './sheet.ts';

export const KIND_AND_NAME: SheetColumn<ResourceRef>[] = [
  { name: 'kind', cell: (row) => row.kind },
  { name: 'name', cell: (row) => row.name, prose: placedName },
];

export const ID: SheetColumn<ResourceRef> = { name: 'id', cell: (row) => row.id, csvOnly: true };

export const HOLDINGS: SheetColumn<{ holds: AddressHold[]; cost?: CostEstimate }>[] = [
  { name: 'subnet', cell: ({ holds }) => holds.map((hold) => hold.subnet).join(' ') },
  { name: 'addresses', cell: ({ holds }) => holds.reduce((sum, hold) => sum + hold.addresses, 0) || undefined },
  { name: 'monthly_usd_estimate', cell: ({ cost }) => cost && (cost.monthlyUsd?.toFixed(2) ?? 'unknown') },
  { name: 'price_source', cell: ({ cost }) => cost?.source, csvOnly: true },
];

export function outcomeColumns(
  write: StepWriter,
): SheetColumn<ResourceRef & { outcome: string; reason: string; fix?: NextStep }>[] {
  return [
    { name: 'outcome', cell: (row) => row.outcome },
    ...KIND_AND_NAME,
    { name: 'reason', cell: (row) => row.reason },
    { name: 'fix', cell: ({ fix }) => fix && write(fix) },
    ID,
  ];
}

export const ALSO_DELETES_COLUMN: SheetColumn<{ takes: readonly ResourceRef[] }> = {
  name: 'takes_along',
  heading: ALSO_DELETES,
  cell: (row) => row.takes.map((taken) => `${taken.kind} ${taken.name}`).join('; '),
  prose: (row) => describeRefs(row.takes),
};

/** The rows that must go before each. */
export function afterColumn(rows: readonly ResourceRef[]): SheetColumn<{ after?: readonly string[] }> {
  const byId = new Map(rows.map((row) => [row.id, row]));
  const holdersOf = ({ after = [] }: { after?: readonly string[] }): ResourceRef[] =>
    after.flatMap((id) => byId.get(id) ?? []);
  return {
    name: 'after',
    heading: 'Goes after',
    cell: (row) =>
      holdersOf(row)
        .map(({ kind, name }) => `${kind} ${name}`)
        .join('; '),
    prose: (row) => describeRefs(holdersOf(row)),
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

export const RESOURCE_COLUMNS: SheetColumn<ResourceReport>[] = [
  { name: 'verdict', cell: (row) => row.verdict },
  ...KIND_AND_NAME,
  { name: 'namespace', cell: (row) => row.namespace },
  { name: 'group', cell: (row) => row.group, csvOnly: true },
  { name: 'created', cell: (row) => row.createdAt, csvOnly: true },
  ...HOLDINGS,
  { name: 'reason', cell: (row) => row.reason },
  ID,
];

export function releaseColumn(write: StepWriter): SheetColumn<ResourceReport> {
  return {
    name: 'release',
    heading: TO_RELEASE,
    cell: ({ release }) => release && releaseLines(release, write).join(' '),
  };
}

export function findingColumns(write: StepWriter): SheetColumn<Finding>[] {
  return [
    { name: 'severity', cell: (row) => row.severity },
    { name: 'code', cell: (row) => row.code },
    { name: 'confidence', cell: (row) => row.confidence },
    { name: 'kind', cell: (row) => row.object.kind },
    { name: 'namespace', cell: (row) => row.object.namespace },
    { name: 'name', cell: (row) => row.object.name },
    { name: 'summary', cell: (row) => row.summary },
    { name: 'cause', cell: (row) => row.cause },
    { name: 'remedy', cell: (row) => write(row.remedy) },
  ];
}
