import { placedName, type Named } from '../../src/common/ids.ts';
import type { CostEstimate } from '../../src/engine/model/cost.ts';
import type { KindInfo } from '../../src/engine/model/kind.ts';
import type { AddressHold } from '../../src/engine/model/resource.ts';
import { formatNumber } from '../../src/common/text.ts';
import { formatCost } from '../../src/report/wording.ts';
import { kindTitle } from '../format.ts';
import type { Column } from './column.ts';

export const NAME_COLUMN: Column<Named> = {
  title: 'Name',
  width: 'minmax(120px, 2fr)',
  cell: placedName,
  sortKey: (row) => row.name,
};

export function kindColumn(kinds: readonly KindInfo[]): Column<{ kind: string }> {
  return {
    title: 'Kind',
    width: 'minmax(112px, 132px)',
    needs: 440,
    cell: (row) => kindTitle(kinds, row.kind),
    sortKey: (row) => row.kind,
  };
}

export const ADDRESSES_COLUMN: Column<{ holds: AddressHold[] }> = {
  title: 'Addresses',
  width: '88px',
  needs: 660,
  isNumber: true,
  hint: 'Subnet addresses that it holds',
  cell: (row) => (row.holds.length > 0 ? formatNumber(addressesIn(row.holds)) : ''),
  sortKey: (row) => addressesIn(row.holds) || undefined,
};

export const COST_COLUMN: Column<{ cost?: CostEstimate }> = {
  title: 'Est. / month',
  width: '112px',
  isNumber: true,
  hint: 'An estimate from list prices, in US dollars a month',
  cell: (row) => formatCost(row.cost),
  sortKey: (row) => row.cost?.monthlyUsd,
};

export function addressesIn(holds: readonly AddressHold[]): number {
  return holds.reduce((total, hold) => total + hold.addresses, 0);
}
