import type { ScanReport } from '../../engine/scan/report.ts';
import type { History } from '../../engine/sweep/history.ts';
import type { Diagnosis, Exploration } from '../../lifecycle/diagnosis.ts';
import type { DoctorReport, Explanation, PlanResults, ProtectionReport, SavedSnapshot } from '../documents.ts';
import { jsonText } from '../escape.ts';
import type { SubnetsReport } from '../subnet-documents.ts';
import type { ScanView } from '../views/scan.ts';
import { diagnosisSheet } from './diagnosis-sheet.ts';
import { historySheet } from './history-sheet.ts';
import { protectionSheet } from './protection-sheet.ts';
import { resultsSheet, type PlanContext } from './results-sheet.ts';
import { toCsv, toMarkdown, type Sheet, type Wording } from './sheet.ts';
import { doctorSheet, explanationSheet, racesSheet, scanSheet, snapshotSheet } from './sheets.ts';
import { subnetsSheet, writtenGap, writtenSubnets } from './subnets-sheet.ts';
import { writtenResources } from './written-resources.ts';
import { withWrittenSteps } from './written-steps.ts';

const RESOURCES_A_PIECE = 40;

export type ExportFormat = 'json' | 'csv' | 'markdown';

export type Exportable =
  | { type: 'scan'; data: ScanReport; view: ScanView }
  | { type: 'explanation'; data: Explanation }
  | ({ type: 'results'; data: PlanResults } & PlanContext)
  | { type: 'snapshot'; data: SavedSnapshot }
  | { type: 'history'; data: History }
  | { type: 'diagnosis'; data: Diagnosis }
  | { type: 'subnets'; data: SubnetsReport }
  | { type: 'doctor'; data: DoctorReport }
  | { type: 'protection'; data: ProtectionReport }
  | { type: 'races'; data: Exploration };

/** The whole text of a file. */
export function exportReport(report: Exportable, format: ExportFormat, wording: Wording): string {
  if (format === 'json') return `${jsonText(jsonOf(report, wording), 2)}\n`;
  return (format === 'csv' ? toCsv : toMarkdown)(sheetOf(report, wording));
}

/** The same text as `exportReport`. A large scan's JSON comes in pieces, so that it is never in memory whole. */
export function* exportInPieces(report: Exportable, format: ExportFormat, wording: Wording): Generator<string> {
  if (format !== 'json' || report.type !== 'scan' || report.data.resources.length <= RESOURCES_A_PIECE) {
    yield exportReport(report, format, wording);
    return;
  }
  const { resources, ...rest } = report.data;
  const [opening, closing] = ['{\n  "resources": [', '\n  ]\n}'];
  yield `${jsonText(withWrittenSteps(rest, wording.write), 2).slice(0, -'\n}'.length)},${opening.slice('{'.length)}`;
  for (let start = 0; start < resources.length; start += RESOURCES_A_PIECE) {
    const piece = jsonText(
      { resources: writtenResources(resources.slice(start, start + RESOURCES_A_PIECE), wording.write) },
      2,
    );
    yield (start > 0 ? ',' : '') + piece.slice(opening.length, -closing.length);
  }
  yield `${closing}\n`;
}

function jsonOf(report: Exportable, { write }: Wording): object {
  switch (report.type) {
    case 'history':
    case 'protection':
    case 'races':
      return report.data;
    case 'scan':
    case 'explanation':
      return { ...withWrittenSteps(report.data, write), resources: writtenResources(report.data.resources, write) };
    case 'subnets': {
      const { subnets, whyNone } = report.data;
      return {
        ...withWrittenSteps(report.data, write),
        subnets: writtenSubnets(subnets, write),
        whyNone: whyNone && writtenGap(whyNone, write),
      };
    }
    default:
      return withWrittenSteps(report.data, write);
  }
}

function sheetOf(report: Exportable, wording: Wording): Sheet {
  const { type, data } = report;
  switch (type) {
    case 'scan':
      return scanSheet(data, report.view, wording);
    case 'explanation':
      return explanationSheet(data, wording);
    case 'results':
      return resultsSheet(data, report, wording);
    case 'snapshot':
      return snapshotSheet(data, wording);
    case 'history':
      return historySheet(data);
    case 'diagnosis':
      return diagnosisSheet(data, wording);
    case 'subnets':
      return subnetsSheet(data, wording);
    case 'doctor':
      return doctorSheet(data, wording);
    case 'protection':
      return protectionSheet(data);
    case 'races':
      return racesSheet(data);
  }
}
