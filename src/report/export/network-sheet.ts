import type { NetworkHolder } from '../../engine/model/network.ts';
import { markdownText } from '../escape.ts';
import type { StepWriter } from '../next-steps.ts';
import type { NetworkView } from '../views/teardown.ts';
import { markdownTable, tableOf, type SheetTable } from './sheet.ts';

export function holdersTable(holders: readonly NetworkHolder[], write: StepWriter): SheetTable {
  return tableOf(holders, [
    { name: 'type', cell: (row) => row.type },
    { name: 'name', cell: (row) => row.name },
    { name: 'whose', cell: (row) => row.whose },
    { name: 'fix', cell: ({ fix }) => fix && write(fix) },
    { name: 'network', cell: (row) => row.network, csvOnly: true },
    { name: 'id', cell: (row) => row.id, csvOnly: true },
  ]);
}

export function networkMarkdown({ sections, notExamined = '' }: NetworkView, write: StepWriter): string[] {
  return [
    ...sections.flatMap(({ headline, holders }) => [
      markdownText(headline),
      markdownTable(holdersTable(holders, write)),
    ]),
    markdownText(notExamined),
  ];
}
