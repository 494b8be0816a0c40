import { describeObject } from '../../common/ids.ts';
import type { NextStep } from '../../common/next-step.ts';
import type { Cause, Diagnosis, LifecycleFinding, Timeline } from '../../lifecycle/diagnosis.ts';
import { describeCoverage } from '../coverage.ts';
import { markdownText } from '../escape.ts';
import type { StepWriter } from '../next-steps.ts';
import { isInRaceWindow } from '../race-window.ts';
import { rankRows } from '../ranking.ts';
import { causeFacts } from '../views/cause.ts';
import { chainTree, describeHolders, linkFacts, type ChainNode } from '../views/chain.ts';
import { BEFORE_DESTROY, diagnosisView, type DiagnosisView } from '../views/diagnosis.ts';
import { findingFacts } from '../views/finding.ts';
import { describeTarget } from '../wording.ts';
import { findingColumns } from './columns.ts';
import {
  markdownList,
  markdownTable,
  tableOf,
  writeProblems,
  type Sheet,
  type SheetColumn,
  type Wording,
} from './sheet.ts';

export const HELD_BY: SheetColumn<LifecycleFinding> = { name: 'held_by', cell: describeHolders };

/** CSV has the findings. Markdown has a section for each problem, largest first. */
export function diagnosisSheet(diagnosis: Diagnosis, { nouns, write }: Wording): Sheet {
  const view = diagnosisView(diagnosis);
  const { subject, findings } = diagnosis;
  const isByName = subject !== undefined;
  const commands = view.gaps.flatMap((gap) => gap.commands ?? []);
  return {
    title: `Diagnosis of ${isByName ? `${subject.name} in ` : ''}${describeTarget(diagnosis.target, nouns)}`,
    warnings: diagnosisWarnings(view, write),
    summary: [view.identity, view.headline],
    table: tableOf(findings, [...findingColumns(write), HELD_BY]),
    prose: () => [
      ...problemBlocks(rankRows(diagnosis, { isByName }), diagnosis, write),
      ...beforeDestroyBlocks(view, write),
      '### What it rests on',
      markdownList([
        `Diagnosed at ${diagnosis.diagnosedAt}.`,
        ...view.facts.map(([label, value]) => `${label}: ${value}`),
        ...(isByName ? view.checked : describeCoverage(diagnosis.coverage, write)),
      ]),
      ...(commands.length > 0 ? ['### To add to the files', markdownList(commands)] : []),
    ],
  };
}

/** The commands of a gap would push the answer off the first screen, so they come last. */
export function diagnosisWarnings({ gaps, notices, logProblems }: DiagnosisView, write: StepWriter): string[] {
  const brief = gaps.map((gap) => (gap.commands ? { ...gap, fix: 'The commands that add them are at the end.' } : gap));
  return [...writeProblems(brief, write), ...notices.map(write), ...writeProblems(logProblems, write)];
}

/** A section of Markdown for each row. By name they are in full, and the timelines follow. */
export function problemBlocks(
  rows: readonly (LifecycleFinding | Cause)[],
  { subject, timelines }: Diagnosis,
  write: StepWriter,
): string[] {
  const isByName = subject !== undefined;
  return [
    ...rows.flatMap((row) => ('severity' in row ? findingBlocks(row, isByName, write) : causeBlocks(row, write))),
    ...(isByName ? timelines.flatMap(timelineBlocks) : []),
  ];
}

export function beforeDestroyBlocks({ beforeDestroy }: DiagnosisView, write: StepWriter): string[] {
  if (!beforeDestroy) return [];
  const steps = beforeDestroy.steps.map((step, index) => `${index + 1}. ${markdownText(write(step))}`);
  return [
    `### ${BEFORE_DESTROY}`,
    markdownText(beforeDestroy.summary),
    ...(steps.length > 0 ? [steps.join('\n')] : []),
  ];
}

function causeBlocks(cause: Cause, write: StepWriter): string[] {
  return [
    `### ${markdownText(`${cause.summary} (${cause.confidence})`)}`,
    factLines(causeFacts(cause), write).join('\n'),
  ];
}

function findingBlocks(finding: LifecycleFinding, inFull: boolean, write: StepWriter): string[] {
  const { severity, code, object, confidence, summary, cause } = finding;
  const facts = findingFacts(finding, { inFull });
  const chain = inFull ? chainTree(finding).flatMap((root) => linkLines(root, write)) : [];
  return [
    `### ${markdownText(`${severity} ${code}: ${describeObject(object)} (${confidence})`)}`,
    markdownText(summary),
    // A file's reader cannot ask for more, so an overview has the cause too.
    [...chain, ...factLines(inFull ? facts : [['Cause', cause], ...facts], write)].join('\n'),
  ];
}

function linkLines(node: ChainNode, write: StepWriter, lead = ''): string[] {
  const under = [
    ...factLines(linkFacts(node), write),
    ...node.holders.flatMap((holder) => linkLines(holder, write, 'Held by ')),
  ];
  const { object, found } = node.link;
  return [
    `- ${lead}**${markdownText(describeObject(object))}**: ${markdownText(found)}`,
    ...under.map((line) => `  ${line}`),
  ];
}

/** A fact without a label continues the one before it. */
function factLines(facts: readonly [string, NextStep | undefined][], write: StepWriter): string[] {
  let heading = '';
  return facts.flatMap(([label, value]) => {
    heading = label || heading;
    return value ? `- ${heading}: ${markdownText(write(value))}` : [];
  });
}

function timelineBlocks({ claim, events, raceWindow }: Timeline): string[] {
  if (events.length === 0) return [];
  const table = tableOf(events, [
    { name: 'at', cell: (row) => row.at },
    { name: 'lane', cell: (row) => row.lane },
    { name: 'event', cell: (row) => row.label },
    { name: 'race_window', cell: (row) => (isInRaceWindow(row.at, raceWindow) ? raceWindow?.label : undefined) },
  ]);
  return [`### Timeline of ${markdownText(claim)}`, markdownTable(table)];
}
