import type { ResourceRef } from '../../common/ids.ts';
import type { NextStep } from '../../common/next-step.ts';
import type { CostEstimate } from '../../engine/model/cost.ts';
import type { AddressHold } from '../../engine/model/resource.ts';
import type { StepWriter } from '../next-steps.ts';
import type { SheetColumn } from './sheet.ts';

export const KIND_AND_NAME: SheetColumn<ResourceRef>[] = [
  { name: 'kind', cell: (row) => row.kind },
  { name: 'name', cell: (row) => row.name },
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
