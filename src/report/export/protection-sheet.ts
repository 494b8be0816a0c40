import type { ProtectionReport } from '../documents.ts';
import { tableOf, type Sheet } from './sheet.ts';

export function protectionSheet({ policy, results }: ProtectionReport): Sheet {
  return {
    title: 'Protection',
    warnings: [],
    summary: [`Your policy: ${policy}`],
    table: tableOf(results, [
      { name: 'outcome', cell: (row) => row.outcome },
      { name: 'kind', cell: (row) => row.kind },
      { name: 'name', cell: (row) => row.name },
      { name: 'until', cell: (row) => row.until },
      { name: 'reason', cell: (row) => row.reason },
      { name: 'id', cell: (row) => row.id, csvOnly: true },
    ]),
  };
}
