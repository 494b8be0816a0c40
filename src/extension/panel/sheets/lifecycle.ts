import type { Cause, Diagnosis, Exploration, LifecycleFinding, Timeline } from '../../../lifecycle/diagnosis.ts';
import type { Arrangement } from '../../../protocol/panel.ts';
import { describeCoverage } from '../../../report/coverage.ts';
import { findingColumns } from '../../../report/export/columns.ts';
import {
  beforeDestroyBlocks,
  diagnosisWarnings,
  HELD_BY,
  problemBlocks,
} from '../../../report/export/diagnosis-sheet.ts';
import { tableOf, type SheetTable } from '../../../report/export/sheet.ts';
import { racesSheet } from '../../../report/export/sheets.ts';
import type { ViewSheet } from '../../../report/export/view-sheet.ts';
import { withWrittenSteps } from '../../../report/export/written-steps.ts';
import { isInRaceWindow } from '../../../report/race-window.ts';
import { describeOutOfDate, describeSubject, diagnosisView } from '../../../report/views/diagnosis.ts';
import { WATCH_SEES_LESS } from '../../../report/views/watching.ts';
import { titleOf } from '../../../report/wording.ts';
import { causesById } from '../../cause-ids.ts';
import { changedAtOf, isOfWatch } from '../../watch-state.ts';
import { findingsById } from '../rows.ts';
import { causesSection } from './causes.ts';
import { aboutTarget, failureWarnings, inOrder, writerFor, type ShownTarget } from './context.ts';

export function lifecycleSheet(
  shown: ShownTarget,
  diagnosis: Diagnosis,
  { ids, order, isSweeping }: Arrangement & { isSweeping: boolean },
): ViewSheet {
  const write = writerFor(shown);
  const arranged = <Entry>(byId: Map<string, Entry>): Entry[] =>
    inOrder(
      [...byId].map(([id, entry]) => ({ id, entry })),
      ids,
    ).map(({ entry }) => entry);
  const findings = arranged(findingsById(diagnosis.findings));
  const causes = arranged(causesById(shown.causes));
  const rows = arranged(
    new Map<string, Cause | LifecycleFinding>([...causesById(shown.causes), ...findingsById(diagnosis.findings)]),
  );
  const view = diagnosisView(diagnosis);
  const subject = shown.diagnosed?.subject;
  const caveat = isOfWatch(shown)
    ? `These are a watch's findings. ${WATCH_SEES_LESS}`
    : describeOutOfDate(diagnosis, { scannedAt: changedAtOf(shown), isSweeping });
  return {
    name: 'diagnosis',
    title: `Diagnosis of ${titleOf(shown)}`,
    ...aboutTarget(diagnosis.target, shown.cloud),
    asOf: diagnosis.diagnosedAt,
    filter: subject && describeSubject(subject),
    order,
    warnings: [...(caveat ? [caveat] : []), ...failureWarnings(shown), ...diagnosisWarnings(view, write)],
    summary: [view.identity, view.headline, ...view.facts.map(([label, value]) => `${label}: ${value}.`)],
    details: [
      ...(diagnosis.subject ? view.checked : describeCoverage(diagnosis.coverage, write, shown.scan?.kinds)),
      ...view.gaps.flatMap(({ commands = [] }) => commands),
    ],
    prose: () => [...problemBlocks(rows, diagnosis, write), ...beforeDestroyBlocks(view, write)],
    sections: [
      {
        title: 'Findings',
        table: tableOf(findings, [
          ...findingColumns(write),
          { name: 'timeline', cell: (row) => row.timeline },
          HELD_BY,
        ]),
      },
      causesSection(causes),
      { title: 'Timeline events', table: eventsTable(diagnosis.timelines) },
    ],
    document: { ...withWrittenSteps({ ...diagnosis, findings }, write), causes },
  };
}

/** The model is the same for every cluster, which gives only the positions that its switches start in. */
export function explorationSheet(shown: ShownTarget | undefined, exploration: Exploration, now: string): ViewSheet {
  const { title, warnings, summary, table } = racesSheet(exploration);
  const fixes = shown?.diagnosis?.versions.fixes ?? {};
  return {
    name: 'races',
    title: shown ? `${title} for ${titleOf(shown)}` : title,
    ...(shown ? aboutTarget(shown.target, shown.cloud) : { target: 'none' }),
    asOf: shown?.diagnosis?.diagnosedAt ?? now,
    warnings,
    summary,
    details: exploration.switchInfo.map(({ name, title }) =>
      fixes[name] === undefined ? undefined : `${title}: this cluster ${fixes[name] ? 'has' : 'lacks'} it.`,
    ),
    sections: [{ title: 'Steps', table }],
    document: exploration,
  };
}

function eventsTable(timelines: readonly Timeline[]): SheetTable {
  const rows = timelines.flatMap(({ claim, events, raceWindow }) =>
    events.map((event) => ({ ...event, claim, race: isInRaceWindow(event.at, raceWindow) ? raceWindow : undefined })),
  );
  return tableOf(rows, [
    { name: 'timeline', cell: (row) => row.claim },
    { name: 'at', cell: (row) => row.at },
    { name: 'lane', cell: (row) => row.lane },
    { name: 'event', cell: (row) => row.label },
    { name: 'source', cell: (row) => row.source },
    { name: 'race_window', cell: (row) => row.race?.label },
  ]);
}
