import { capitalised, counted, formatNumber } from '../../../common/text.ts';
import type { ResourceReport, ScanReport } from '../../../engine/scan/report.ts';
import type { Arrangement } from '../../../protocol/panel.ts';
import { describeCoverage } from '../../../report/coverage.ts';
import { withResources } from '../../../report/documents.ts';
import { releaseColumn, RESOURCE_COLUMNS } from '../../../report/export/columns.ts';
import { tableOf, warningsOf, writeProblems } from '../../../report/export/sheet.ts';
import { subnetsTable, writtenSubnets } from '../../../report/export/subnets-sheet.ts';
import type { ViewSheet } from '../../../report/export/view-sheet.ts';
import { writtenResources } from '../../../report/export/written-resources.ts';
import { withWrittenSteps } from '../../../report/export/written-steps.ts';
import { ripeningText } from '../../../report/views/ripening.ts';
import { describeOrphans, scanView } from '../../../report/views/scan.ts';
import { subnetProblems, subnetsHeadline } from '../../../report/views/subnets.ts';
import { describeVerdicts, nounsOf, titleOf } from '../../../report/wording.ts';
import { readAtOf } from '../../watch-state.ts';
import { causesSection } from './causes.ts';
import { aboutTarget, failureWarnings, inOrder, writerFor, type ShownTarget } from './context.ts';

export function overviewSheet(shown: ShownTarget, scan: ScanReport): ViewSheet {
  const sheet = resourcesSheet(shown, scan, {});
  const byKind = scan.summary.kinds.map(
    ({ kind, verdicts }) => `${capitalised(nounsOf(kind, scan.kinds)?.plural ?? kind)}: ${describeVerdicts(verdicts)}.`,
  );
  const overview = {
    ...sheet,
    title: `Overview of ${titleOf(shown)}`,
    summary: [...sheet.summary, ...byKind],
    sections: [...sheet.sections, causesSection(shown.causes)],
  };
  return withSubnets(overview, shown);
}

function withSubnets(sheet: ViewSheet, shown: ShownTarget): ViewSheet {
  const report = shown.subnets;
  if (!report?.subnets.length) return sheet;
  const write = writerFor(shown);
  return {
    ...sheet,
    summary: [...sheet.summary, subnetsHeadline(report)],
    details: [...sheet.details, ...writeProblems(subnetProblems(report), write)],
    sections: [...sheet.sections, { title: 'Subnets', table: subnetsTable(report.subnets, write) }],
    document: { ...sheet.document, subnets: writtenSubnets(report.subnets, write) },
  };
}

export function resourcesSheet(shown: ShownTarget, scan: ScanReport, { ids, filter, order }: Arrangement): ViewSheet {
  const { causes } = shown;
  const write = writerFor(shown);
  const kept = new Set(ids);
  const resources = inOrder(ids ? scan.resources.filter(({ id }) => kept.has(id)) : scan.resources, ids);
  const causeOf = new Map(causes.flatMap(({ resourceIds, summary }) => resourceIds.map((id) => [id, summary])));
  const { headline, totals, ripening, verdicts, incomplete, prices } = scanView(scan);
  const whole = [headline, ...totals, ...ripening.map(ripeningText), verdicts];
  // A part of a scan gets no headline of its own: one without orphans would read as clean.
  const summary =
    resources.length < scan.resources.length
      ? [...describePart(scan, resources), `The whole scan: ${whole.join(' ')}`]
      : whole;
  return {
    name: 'scan',
    title: `Resources of ${titleOf(shown)}`,
    ...aboutTarget(scan.target, shown.cloud),
    asOf: readAtOf(shown, scan),
    filter,
    order,
    warnings: [...failureWarnings(shown), ...warningsOf(scan, write)],
    summary: [...summary, incomplete],
    details: [...describeCoverage(scan.coverage, write, scan.kinds), prices],
    sections: [
      {
        title: 'Resources',
        table: tableOf(resources, [
          ...RESOURCE_COLUMNS,
          { name: 'likely_cause', cell: ({ id }) => causeOf.get(id) },
          releaseColumn(write),
        ]),
      },
    ],
    document: { ...withWrittenSteps(scan, write), resources: writtenResources(resources, write), causes },
  };
}

function describePart(scan: ScanReport, resources: ResourceReport[]): string[] {
  const { verdicts } = withResources(scan, resources).summary;
  const share = `${formatNumber(resources.length)} of ${counted(scan.resources.length, 'resource')}`;
  return [
    resources.length > 0 ? `Listed: ${share} (${describeVerdicts(verdicts)}).` : `Listed: ${share}.`,
    ...describeOrphans(resources.filter(({ verdict }) => verdict === 'orphan')),
  ];
}
