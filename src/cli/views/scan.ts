import { groupBy } from '../../common/collections.ts';
import { placedName } from '../../common/ids.ts';
import { formatNumber, listed } from '../../common/text.ts';
import { formatDuration } from '../../common/time.ts';
import type { CloudInfo } from '../../engine/model/target.ts';
import type { ResourceReport, ScanReport } from '../../engine/scan/report.ts';
import { commandFor, flagsOf } from '../../report/next-steps.ts';
import { canWrite, hasLeaked } from '../../report/verdicts.ts';
import type { ScanView } from '../../report/views/scan.ts';
import { formatCost } from '../../report/wording.ts';
import type { TargetOptions } from '../options.ts';
import { narrowedCommandFor } from '../suggest.ts';
import type { Page } from '../terminal/page.ts';
import { drawFoldHint, drawGaps, drawHeading, foldAlike, formatHolds, toned } from './common.ts';
import { drawRelease, drawRipening, suggestWaiting } from './held.ts';

const RELEASES_SHOWN = 3;

/** The totals and the gaps come last, where the eye is when the output ends. */
export function drawScan(
  page: Page,
  report: ScanReport,
  {
    view,
    shown,
    options,
    nouns,
  }: { view: ScanView; shown: ResourceReport[]; options: TargetOptions & { all?: boolean }; nouns?: CloudInfo },
): void {
  drawHeading(page, 'Scan', report.target, nouns);
  page.gap();
  drawResources(page, report, shown, options.all ? (options.rows ?? Infinity) : page.format.alikeRows);
  drawReleases(page, shown);
  page.gap();
  drawTotals(page, view, shown.length < report.resources.length && !report.listedVerdicts);
  drawGaps(page, report);
  drawNextSteps(page, report, options);
}

function drawResources(page: Page, report: ScanReport, shown: ResourceReport[], limit: number): void {
  const now = Date.parse(report.scannedAt);
  const rows = foldAlike(
    shown,
    limit,
    ({ verdict, kind, id, name, createdAt, holds, cost, reason, notes }) => ({
      cells: [
        toned(verdict),
        kind,
        placedName({ id, name }),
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

function drawReleases(page: Page, shown: readonly ResourceReport[]): void {
  const blocked = shown.filter(({ verdict, release }) => verdict !== 'in-use' && release);
  // The same steps free a frontend, its rules and its address.
  const groups = [...groupBy(blocked, ({ release }) => JSON.stringify(release)).values()];
  for (const alike of groups.slice(0, RELEASES_SHOWN)) {
    const names = alike.map(({ name }) => name);
    drawRelease(page, `To release ${listed(names, 1)}`, alike[0].release ?? []);
  }
  const rest = groups.slice(RELEASES_SHOWN).flat().length;
  if (rest > 0) page.text(`+ ${formatNumber(rest)} more: flotsam explain gives the steps for each.`, { tone: 'dim' });
}

function drawTotals(page: Page, view: ScanView, hidesRows: boolean): void {
  page.text(view.headline, { tone: view.isClean ? 'green' : 'bold' });
  for (const line of view.totals) page.text(line, { indent: 2 });
  drawRipening(page, view.ripening);
  if (view.prices) page.text(view.prices, { indent: 2, tone: 'dim' });
  page.text(`${view.verdicts}${hidesRows ? ' --all lists every one.' : ''}`);
  if (view.incomplete) page.text(view.incomplete, { tone: 'red' });
}

function drawNextSteps(page: Page, { resources, summary, complete, target }: ScanReport, options: TargetOptions): void {
  const isConnected = canWrite(target);
  if (!complete && isConnected) page.suggestion('Check your access', commandFor(options, 'doctor'));
  const first = resources.find(hasLeaked) ?? resources.find(({ ripensAt, retained }) => ripensAt ?? retained);
  if (first) page.suggestion('See the evidence', narrowedCommandFor(options, 'explain', first.name));
  if (isConnected && target.retiredCluster !== undefined && resources.some(hasLeaked))
    page.suggestion('Try a teardown as a dry run', commandFor(options, 'teardown', '--dry-run'));
  if (isConnected && summary.orphans.subnets.length > 0)
    page.suggestion('See how full the subnets are', commandFor(options, 'subnets', ...flagsOf(options, ['subnet'])));
  if (summary.verdicts.orphan === 0) {
    if (isConnected && summary.ripening.length > 0) suggestWaiting(page, options);
    return;
  }
  if (isConnected) page.suggestion('Try a sweep as a dry run', narrowedCommandFor(options, 'sweep', '--dry-run'));
  page.suggestion('Find the cause', commandFor(options, 'diagnose'));
}
