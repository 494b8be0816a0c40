import type { DoctorReport } from '../../app/index.ts';
import type { CloudInfo } from '../../providers/cloud.ts';
import type { ResourceReport, ScanReport } from '../../engine/scan/report.ts';
import type { Summary } from '../../engine/scan/summary.ts';
import { counted } from '../../common/text.ts';
import { VERDICTS } from '../../engine/model/verdict.ts';
import type { Cause, Diagnosis, Exploration } from '../../lifecycle/diagnosis.ts';
import { HOLDINGS, ID, KIND_AND_NAME } from './columns.ts';
import {
  describeCoverage,
  describeIncomplete,
  describeNoFindings,
  describeNoOrphans,
  type Covered,
} from '../coverage.ts';
import { tableOf, type SheetColumn, type Sheet, type SheetTable } from './sheet.ts';
import { describeOrphans, describeTarget, describeVerdicts } from '../wording.ts';

/** The resources that one name means, each with its likely cause. */
export interface Explanation extends Pick<
  ScanReport,
  'version' | 'complete' | 'scannedAt' | 'target' | 'sources' | 'coverage' | 'notices'
> {
  resources: (ResourceReport & { cause?: Omit<Cause, 'resourceIds'> })[];
}

export interface SavedSnapshot extends Pick<ScanReport, 'version' | 'complete' | 'target' | 'sources' | 'coverage'> {
  file: string;
}

export function scanSheet(report: ScanReport, nouns?: CloudInfo): Sheet {
  return {
    title: `Scan of ${describeTarget(report.target, nouns)}`,
    warnings: [...gapWarnings(report), ...report.notices],
    summary: [
      `At ${report.scannedAt}: ${describeVerdicts(report.summary.verdicts)}.`,
      ...(report.summary.verdicts.orphan === 0 ? [describeNoOrphans(report)] : describeOrphans(report.summary.orphans)),
      ...describeCoverage(report.coverage),
    ],
    table:
      report.listedVerdicts?.length === 0
        ? totalsTable(report)
        : tableOf(report.resources, [
            { name: 'verdict', cell: (row) => row.verdict },
            ...KIND_AND_NAME,
            { name: 'namespace', cell: (row) => row.namespace },
            { name: 'group', cell: (row) => row.group, csvOnly: true },
            { name: 'created', cell: (row) => row.createdAt, csvOnly: true },
            ...HOLDINGS,
            { name: 'reason', cell: (row) => row.reason },
            ID,
          ]),
  };
}

function totalsTable({ summary }: ScanReport): SheetTable {
  const counts = VERDICTS.toReversed().map((verdict): SheetColumn<Summary['kinds'][number]> => ({
    name: verdict,
    cell: (row) => row.verdicts[verdict],
  }));
  return tableOf(summary.kinds, [{ name: 'kind', cell: (row) => row.kind }, ...counts]);
}

export function explanationSheet(explanation: Explanation): Sheet {
  const { resources, coverage, notices } = explanation;
  const rows = resources.flatMap((resource) =>
    resource.evidence.map((check) => ({ ...resource, ...check, objection: check.verdict })),
  );
  return {
    title: `Evidence for ${resources[0]?.name ?? 'nothing'}`,
    warnings: [...gapWarnings(explanation), ...notices],
    summary: [
      ...resources.flatMap(({ kind, name, verdict, reason, cause }) => [
        `${kind} ${name}: ${verdict}. ${reason}`,
        ...(cause ? [`Cause (${cause.confidence}): ${cause.summary}. ${cause.explanation} ${cause.remedy}`] : []),
      ]),
      ...describeCoverage(coverage),
    ],
    table: tableOf(rows, [
      ...KIND_AND_NAME,
      { name: 'check', cell: (row) => row.check },
      { name: 'source', cell: (row) => row.source },
      { name: 'objection', cell: (row) => row.objection },
      { name: 'found', cell: (row) => row.found },
      ID,
    ]),
  };
}

export function snapshotSheet({ file, target, sources, coverage }: SavedSnapshot, nouns?: CloudInfo): Sheet {
  return {
    title: `Snapshot of ${describeTarget(target, nouns)}`,
    warnings: gapWarnings({ sources, coverage }),
    summary: [`Saved to ${file}.`, ...describeCoverage(coverage)],
    table: tableOf(sources, [
      { name: 'source', cell: (row) => row.name },
      { name: 'status', cell: (row) => row.status },
      { name: 'objects', cell: (row) => row.count },
    ]),
  };
}

export function diagnosisSheet(diagnosis: Diagnosis, nouns?: CloudInfo): Sheet {
  return {
    title: `Diagnosis of ${describeTarget(diagnosis.target, nouns)}`,
    warnings: [
      ...gapWarnings(diagnosis),
      ...diagnosis.logs.flatMap(({ name, error }) => (error ? [`Could not read ${name}: ${error}`] : [])),
    ],
    summary: [
      `At ${diagnosis.diagnosedAt}: ${diagnosis.findings.length > 0 ? counted(diagnosis.findings.length, 'finding') : describeNoFindings(diagnosis)}.`,
      ...diagnosis.causes.map((cause) => `${cause.summary} (${cause.confidence}). ${cause.remedy}`),
      ...describeCoverage(diagnosis.coverage),
    ],
    table: tableOf(diagnosis.findings, [
      { name: 'severity', cell: (row) => row.severity },
      { name: 'code', cell: (row) => row.code },
      { name: 'confidence', cell: (row) => row.confidence },
      { name: 'kind', cell: (row) => row.object.kind },
      { name: 'namespace', cell: (row) => row.object.namespace },
      { name: 'name', cell: (row) => row.object.name },
      { name: 'summary', cell: (row) => row.summary },
      { name: 'cause', cell: (row) => row.cause, csvOnly: true },
      { name: 'remedy', cell: (row) => row.remedy },
    ]),
  };
}

export function doctorSheet(report: DoctorReport, nouns?: CloudInfo): Sheet {
  return {
    title: `Access to ${describeTarget(report.target, nouns)}`,
    warnings: [],
    summary: [
      ...Object.entries(report.identities).map(([side, identity]) => `To ${side} you are ${identity}.`),
      ...describeCoverage(report.coverage),
    ],
    table: tableOf(report.checks, [
      { name: 'status', cell: (row) => row.status },
      { name: 'side', cell: (row) => row.side },
      { name: 'check', cell: (row) => row.check },
      { name: 'found', cell: (row) => row.found },
      { name: 'fix', cell: (row) => row.fix },
    ]),
  };
}

export function racesSheet({ leaks, states, switches, switchInfo }: Exploration): Sheet {
  const rows = leaks.flatMap(({ code, trace }) => trace.map((step, index) => ({ ...step, code, number: index + 1 })));
  return {
    title: 'Lifecycle races',
    warnings: [],
    summary: [
      ...switchInfo.map(({ name, title }) => `${title}: ${switches[name] ? 'on' : 'off'}.`),
      `${counted(states, 'state')} explored, ${counted(leaks.length, 'way')} to go wrong.`,
    ],
    table: tableOf(rows, [
      { name: 'code', cell: (row) => row.code },
      { name: 'step', cell: (row) => row.number },
      { name: 'actor', cell: (row) => row.actor },
      { name: 'action', cell: (row) => row.action },
      { name: 'claim', cell: (row) => row.after.claim },
      { name: 'instance', cell: (row) => row.after.instance },
      { name: 'node', cell: (row) => row.after.node },
      { name: 'lease', cell: (row) => row.after.lease },
    ]),
  };
}

export function gapWarnings(report: Covered): string[] {
  return describeIncomplete(report).map(({ problem, fix = '' }) => `${problem} ${fix}`);
}
