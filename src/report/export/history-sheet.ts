import { sentenceOf } from '../../common/next-step.ts';
import type { History } from '../../engine/sweep/history.ts';
import { describeOutcomes, describeTarget } from '../wording.ts';
import { outcomeColumns } from './columns.ts';
import { tableOf, type Sheet } from './sheet.ts';

export function historySheet({ sweeps, unreadable }: History): Sheet {
  const rows = sweeps.flatMap((sweep) => sweep.items.map((item) => ({ ...item, sweep })));
  return {
    title: 'History',
    warnings: unreadable.map((path) => `Could not read the journal ${path}.`),
    summary: sweeps.map(
      ({ id, status, target, digest, items }) =>
        `${id} (${status}) on ${describeTarget(target)}: ${describeOutcomes(items)}.` +
        (digest ? ` Plan digest: ${digest}` : ''),
    ),
    table: tableOf(rows, [
      { name: 'sweep', cell: (row) => row.sweep.id, csvOnly: true },
      { name: 'status', cell: (row) => row.sweep.status, csvOnly: true },
      { name: 'at', cell: (row) => row.at ?? row.sweep.startedAt },
      { name: 'user', cell: (row) => row.sweep.actor.user },
      { name: 'cluster', cell: ({ sweep }) => sweep.target.cluster?.name ?? sweep.target.retiredCluster },
      ...outcomeColumns((fix) => sentenceOf(fix)),
      { name: 'digest', cell: (row) => row.sweep.digest, csvOnly: true },
      { name: 'mode', cell: (row) => row.sweep.target.mode },
    ]),
  };
}
