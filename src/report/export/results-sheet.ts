import { counted } from '../../common/text.ts';
import type { KindInfo } from '../../engine/model/kind.ts';
import { describeCoverage } from '../coverage.ts';
import type { PlanResults, ScanBasis } from '../documents.ts';
import { effectsOf } from '../views/plan.ts';
import { resultsView } from '../views/results.ts';
import { ripeningText } from '../views/ripening.ts';
import { describeGraces, networkView } from '../views/teardown.ts';
import { describeTarget } from '../wording.ts';
import { afterColumn, ALSO_DELETES_COLUMN, HOLDINGS, outcomeColumns, pinColumns } from './columns.ts';
import { instructionsMarkdown } from './incident-markdown.ts';
import { networkMarkdown } from './network-sheet.ts';
import { markdownTable, tableOf, warningsOf, writeProblems, type Sheet, type Wording } from './sheet.ts';

export interface PlanContext {
  kinds: readonly KindInfo[];
  basis?: ScanBasis;
}

export function resultsSheet(report: PlanResults, { kinds, basis }: PlanContext, { nouns, write }: Wording): Sheet {
  const { dryRun, target, digest, coverage } = report;
  const view = resultsView(report, kinds, basis);
  const network = report.network && networkView(report.network, dryRun);
  const rows = report.results.map((result) => ({ ...result, takes: result.takes ?? [], holds: result.holds ?? [] }));
  // The digest covers these too, so an approver must not take them for left out.
  const heldBack = dryRun
    ? report.results.filter(({ takes, outcome }) => takes !== undefined && !outcome.startsWith('would-')).length
    : 0;
  const table = tableOf(rows, [
    ...outcomeColumns(write),
    ALSO_DELETES_COLUMN,
    ...HOLDINGS,
    ...pinColumns(target, digest),
    afterColumn(rows),
  ]);
  return {
    title: `${dryRun ? 'Dry run' : 'Results'} for ${describeTarget(target, nouns)}`,
    warnings: [
      ...warningsOf(report, write),
      ...writeProblems([...view.warnings, ...view.errors, ...(network?.errors ?? [])], write),
      ...(heldBack > 0
        ? [`The plan also holds ${counted(heldBack, 'resource')} that this dry run did not clear, and a later run may.`]
        : []),
    ],
    summary: [
      ...view.done.flatMap((done) => [done.headline, ...effectsOf(done), done.prices]),
      view.outcomes,
      view.leftAlone,
      ...view.ripening.map(ripeningText),
      describeGraces(report.results),
      `Plan digest: ${digest}`,
      ...(coverage ? describeCoverage(coverage, write) : []),
    ],
    table,
    prose: () => [
      markdownTable(table),
      ...view.instructions.map(instructionsMarkdown),
      ...(network ? networkMarkdown(network, write) : []),
    ],
  };
}
