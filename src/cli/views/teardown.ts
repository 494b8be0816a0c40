import { placedName } from '../../common/ids.ts';
import { after } from '../../common/next-step.ts';
import type { NetworkReport } from '../../engine/model/network.ts';
import type { Result } from '../../engine/sweep/result.ts';
import type { PlanResults } from '../../report/documents.ts';
import { describeGraces, networkView } from '../../report/views/teardown.ts';
import type { Page } from '../terminal/page.ts';
import { drawFoldHint, foldAlike, toned } from './common.ts';

/** What a teardown leaves: of the cluster's own, and of anybody's in its networks. */
export function drawAftermath(page: Page, { network, dryRun }: PlanResults, skipped: readonly Result[]): void {
  drawStaying(page, skipped);
  if (network) drawNetwork(page, network, dryRun);
}

export function drawStaying(
  page: Page,
  skipped: readonly Result[],
  heading = 'The cluster also left these, which stay:',
): void {
  if (skipped.length === 0) return;
  page.gap();
  page.text(heading, { tone: 'bold' });
  const rows = foldAlike(skipped, page.format.alikeRows, ({ verdict, kind, id, name, reason, fix }) => ({
    cells: [toned(verdict ?? 'skipped'), kind, placedName({ id, name })],
    remark: typeof fix === 'object' ? reason : page.write(after(reason, fix)),
  }));
  page.table({ headings: ['VERDICT', 'KIND', 'NAME'], remarkHeading: 'REASON', rows });
  drawFoldHint(page, rows, skipped);
  // A table would wrap their commands.
  for (const { name, fix } of skipped.filter((each) => typeof each.fix === 'object').slice(0, page.format.alikeRows))
    page.text(after(`${name}:`, fix));
  const graces = describeGraces(skipped);
  if (graces) page.text(graces);
  page.gap();
}

function drawNetwork(page: Page, report: NetworkReport, isDryRun: boolean): void {
  const { sections, notExamined, errors } = networkView(report, isDryRun);
  for (const { headline, holders } of sections) {
    page.gap();
    page.text(headline, { tone: 'bold' });
    const { alikeRows } = page.format;
    const rows = foldAlike(holders, alikeRows, ({ type, name, whose }) => ({ cells: ['', type, name], remark: whose }));
    page.table({ headings: ['', 'TYPE', 'NAME'], remarkHeading: 'WHOSE', repeatsRemarks: true, rows });
    drawFoldHint(page, rows, holders);
    // A table would wrap their commands.
    for (const { name, fix = '' } of holders.filter((holder) => holder.fix).slice(0, alikeRows))
      page.text(after(`${name}:`, fix));
  }
  if (notExamined) page.text(notExamined, { tone: 'dim' });
  for (const { problem, fix } of errors) page.error(problem, fix);
  page.gap();
}
