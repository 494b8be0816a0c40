import type { DoctorReport, History, ProtectionReport } from '../../app/index.ts';
import type { CloudInfo } from '../../providers/cloud.ts';
import { withDigest } from '../../engine/sweep/plan-digest.ts';
import type { Plan } from '../../engine/sweep/plan.ts';
import type { ScanReport } from '../../engine/scan/report.ts';
import type { Diagnosis, Exploration } from '../../lifecycle/diagnosis.ts';
import { jsonText } from '../escape.ts';
import { historySheet } from './history-sheet.ts';
import { planSheet, type ScanBasis } from './plan-sheet.ts';
import { resultsSheet, type PlanResults } from './results-sheet.ts';
import {
  diagnosisSheet,
  explanationSheet,
  type Explanation,
  doctorSheet,
  racesSheet,
  scanSheet,
  snapshotSheet,
  type SavedSnapshot,
} from './sheets.ts';
import { protectionSheet } from './protection-sheet.ts';
import { toCsv, toMarkdown, type Sheet } from './sheet.ts';

const RESOURCES_A_PIECE = 40;

export type ExportFormat = 'json' | 'csv' | 'markdown';

export type Exportable =
  | { type: 'scan'; data: ScanReport }
  | { type: 'explanation'; data: Explanation }
  | { type: 'plan'; data: Plan; basis?: ScanBasis }
  | { type: 'results'; data: PlanResults; basis?: ScanBasis }
  | { type: 'snapshot'; data: SavedSnapshot }
  | { type: 'history'; data: History }
  | { type: 'diagnosis'; data: Diagnosis }
  | { type: 'doctor'; data: DoctorReport }
  | { type: 'protection'; data: ProtectionReport }
  | { type: 'races'; data: Exploration };

/** The whole text of a file. `nouns` lets it say "subscription" for "account". */
export function exportReport(report: Exportable, format: ExportFormat, nouns?: CloudInfo): string {
  if (format === 'json') return `${jsonText(report.type === 'plan' ? withDigest(report.data) : report.data, 2)}\n`;
  return (format === 'csv' ? toCsv : toMarkdown)(sheetOf(report, nouns));
}

/** The same text as `exportReport`. A large scan's JSON comes in pieces, so that it is never in memory whole. */
export function* exportInPieces(report: Exportable, format: ExportFormat, nouns?: CloudInfo): Generator<string> {
  if (format !== 'json' || report.type !== 'scan' || report.data.resources.length <= RESOURCES_A_PIECE) {
    yield exportReport(report, format, nouns);
    return;
  }
  const { resources, ...rest } = report.data;
  const [opening, closing] = ['{\n  "resources": [', '\n  ]\n}'];
  yield `${jsonText(rest, 2).slice(0, -'\n}'.length)},${opening.slice('{'.length)}`;
  for (let start = 0; start < resources.length; start += RESOURCES_A_PIECE) {
    const piece = jsonText({ resources: resources.slice(start, start + RESOURCES_A_PIECE) }, 2);
    yield (start > 0 ? ',' : '') + piece.slice(opening.length, -closing.length);
  }
  yield `${closing}\n`;
}

function sheetOf(report: Exportable, nouns?: CloudInfo): Sheet {
  const { type, data } = report;
  switch (type) {
    case 'scan':
      return scanSheet(data, nouns);
    case 'explanation':
      return explanationSheet(data);
    case 'plan':
      return planSheet(data, nouns, report.basis);
    case 'results':
      return resultsSheet(data, nouns, report.basis);
    case 'snapshot':
      return snapshotSheet(data, nouns);
    case 'history':
      return historySheet(data);
    case 'diagnosis':
      return diagnosisSheet(data, nouns);
    case 'doctor':
      return doctorSheet(data, nouns);
    case 'protection':
      return protectionSheet(data);
    case 'races':
      return racesSheet(data);
  }
}
