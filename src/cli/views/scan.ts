import type { CloudInfo } from '../../providers/cloud.ts';
import type { ResourceReport, ScanReport } from '../../engine/scan/report.ts';
import { counted } from '../../common/text.ts';
import { formatDuration } from '../../common/time.ts';
import { isUnwanted } from '../../engine/model/verdict.ts';
import { describeNoOrphans, describeUnsettled } from '../../report/coverage.ts';
import {
  countByKind,
  describeCost,
  describeLeftovers,
  describeOrphans,
  describeVerdicts,
  formatCost,
} from '../../report/wording.ts';
import type { TargetOptions } from '../options.ts';
import { commandFor, narrowedCommandFor } from '../suggest.ts';
import type { Page } from '../terminal/page.ts';
import { drawFoldHint, drawGaps, drawHeading, foldAlike, formatHolds, toned } from './common.ts';

/** The totals and the gaps come last, where the eye is when the output ends. */
export function drawScan(
  page: Page,
  report: ScanReport,
  { shown, options, nouns }: { shown: ResourceReport[]; options: TargetOptions & { all?: boolean }; nouns?: CloudInfo },
): void {
  drawHeading(page, 'Scan', report.target, nouns);
  page.gap();
  drawResources(page, report, shown, options.all ? (options.rows ?? Infinity) : page.format.alikeRows);
  page.gap();
  drawTotals(page, report, shown.length);
  drawGaps(page, report);
  drawNextSteps(page, report, options);
}

function drawResources(page: Page, report: ScanReport, shown: ResourceReport[], limit: number): void {
  const now = Date.parse(report.scannedAt);
  const rows = foldAlike(
    shown,
    limit,
    ({ verdict, kind, name, createdAt, holds, cost, reason, notes }) => ({
      cells: [
        toned(verdict),
        kind,
        name,
        createdAt ? formatDuration(now - Date.parse(createdAt)) : '',
        formatHolds(holds),
        formatCost(cost),
      ],
      remark: [reason, ...notes].join(' '),
    }),
    // Keeps an order by cost intact.
    (resource) => formatCost(resource.cost),
  );
  page.table({
    headings: ['VERDICT', 'KIND', 'NAME', 'AGE', 'ADDRESSES', 'EST/MONTH'],
    alignRight: ['AGE', 'EST/MONTH'],
    remarkHeading: 'REASON',
    rows,
  });
  drawFoldHint(page, rows, shown);
}

function drawTotals(page: Page, report: ScanReport, shown: number): void {
  const { resources, summary, kinds, complete } = report;
  const left = describeLeftovers(report);
  const orphans = resources.filter((resource) => resource.verdict === 'orphan');
  if (orphans.length > 0) {
    page.text(`${counted(orphans.length, 'orphan')}: ${countByKind(orphans, kinds)}.`, { tone: 'bold' });
  } else if (left) {
    page.text(left, { tone: 'bold' });
  } else {
    const isClean = describeUnsettled(report).length === 0 && report.notices.length === 0;
    page.text(describeNoOrphans(report), { tone: isClean ? 'green' : 'bold' });
  }
  for (const line of describeOrphans(summary.orphans)) page.text(line, { indent: 2 });
  const reviewCost = describeCost(summary.review);
  if (reviewCost) page.text(`What needs review costs ${reviewCost}.`, { indent: 2 });

  const hint = shown < resources.length && !report.listedVerdicts ? ' --all lists every one.' : '';
  page.text(`Verdicts: ${describeVerdicts(summary.verdicts)}.${hint}`);
  if (!complete && (orphans.length > 0 || left))
    page.text('The scan is incomplete, so there may be orphans that it does not show.', { tone: 'red' });
}

function drawNextSteps(page: Page, { resources, summary, complete, target }: ScanReport, options: TargetOptions): void {
  const isConnected = target.mode !== 'files';
  if (!complete && isConnected) page.suggestion('Check your access', commandFor(options, 'doctor'));
  const first = resources.find(isUnwanted);
  if (first) page.suggestion('See the evidence', narrowedCommandFor(options, 'explain', first.name));
  if (summary.verdicts.orphan === 0) return;
  if (isConnected) page.suggestion('Rehearse a sweep', narrowedCommandFor(options, 'sweep', '--dry-run'));
  page.suggestion('Find the cause', commandFor(options, 'diagnose'));
}
