import { after } from '../../common/next-step.ts';
import type { ScanReport } from '../../engine/scan/report.ts';
import type { Diagnosis } from '../../lifecycle/diagnosis.ts';
import type { TargetInfo } from '../../protocol/messages.ts';
import type { TargetEntry } from '../../protocol/panel-data.ts';
import { editorWriter } from '../../report/next-steps.ts';
import { diagnosisView } from '../../report/views/diagnosis.ts';
import { scanView } from '../../report/views/scan.ts';
import { titleOf } from '../../report/wording.ts';
import { causesById } from '../cause-ids.ts';
import type { TargetState } from '../targets.ts';
import { canWatch, changedAtOf, isOfWatch, ownFailure, readAtOf, seenUntil } from '../watch-state.ts';
import type { Outbox } from './outbox.ts';
import type { PlanBoard } from './plan-board.ts';
import type { PlanChange } from './plans.ts';
import { sendResources } from './resource-rows.ts';
import { causeRow, findingsById } from './rows.ts';

type Reports = Pick<
  TargetState,
  | 'scan'
  | 'subnets'
  | 'causes'
  | 'cloud'
  | 'aim'
  | 'identities'
  | 'diagnosis'
  | 'diagnosed'
  | 'watch'
  | 'seen'
  | 'unasked'
>;

/** The page's name for a target. Unlike the server's id, it is the same after a reload. */
export function keyOf({ label, aim, target: { mode, cluster, cloud } }: TargetInfo): string {
  // Files in different folders can have one name.
  return JSON.stringify([mode, label, cluster?.uid, cloud?.account, cloud?.group, ...(aim.from ?? [])]);
}

export function entryOf(state: TargetState): TargetEntry {
  const { scanning, diagnosing, watch, seen } = state;
  const activity = scanning ? 'Scanning' : diagnosing ? 'Diagnosing' : undefined;
  return {
    id: keyOf(state),
    label: titleOf(state),
    isConnected: true,
    activity,
    error: describeFailure({ ...state, failure: ownFailure(state) }),
    canWatch: canWatch(state),
    watch,
    seen: seen && {
      findings: seen.diagnosis.findings.length,
      until: seenUntil(state),
      hasDiagnosis: state.diagnosis !== undefined,
    },
  };
}

export function describeFailure({ failure, aim }: Pick<TargetState, 'failure' | 'aim'>): string | undefined {
  return failure && editorWriter(aim)(after(failure.message, failure.fix));
}

/** Sends the reports of `now` that differ from those of `before`. */
export function sendReports(outbox: Outbox, now: Reports, before?: Reports): void {
  const isSame = before && (['scan', 'causes', 'unasked'] as const).every((part) => now[part] === before[part]);
  if (now.scan && !isSame) sendScan(outbox, now.scan, now, before);
  if (now.subnets !== before?.subnets) outbox.sendValues({ subnets: now.subnets ?? null });
  if (now.diagnosis && now.diagnosis !== before?.diagnosis)
    sendDiagnosis(outbox, now.diagnosis, now, before?.diagnosis);
  else if (!now.diagnosis && before?.diagnosis) withdrawDiagnosis(outbox);
}

export function sendPlan(outbox: Outbox, board: PlanBoard, change: PlanChange): void {
  if (typeof change === 'object' && 'isTicked' in change) {
    outbox.send({ type: 'ticks', ...change });
    return;
  }
  if (change === 'new') outbox.sendValues({ plan: board.header });
  if (typeof change === 'string')
    outbox.sendList('planRows', board.entries, (entry, index) => board.rowOf(entry, index));
  else if (change.length > 0) outbox.send({ type: 'progress', states: change });
  // After the rows, so that the page never says that a sweep is over while they still show it running.
  outbox.sendValues({ plan: board.header });
}

function sendScan(outbox: Outbox, report: ScanReport, now: Reports, before?: Reports): void {
  const { causes, cloud, aim, identities, unasked } = now;
  const { resources, ...header } = report;
  const times = {
    askedAt: unasked ? unasked.askedAt : report.scannedAt,
    changedAt: changedAtOf(now),
    readAt: readAtOf(now, report),
  };

  outbox.sendValues({ scan: { ...header, ...times, view: scanView(report), cloud, aim, identities } });
  if (!before?.scan || causes !== before.causes) outbox.sendList('causes', [...causesById(causes)], causeRow);
  // Only a watch keeps the resources that have not changed.
  const known = now.watch && before?.scan && { resources: before.scan.resources, causes: before.causes };
  sendResources(outbox, { resources, causes }, known);
}

function sendDiagnosis(outbox: Outbox, diagnosis: Diagnosis, now: Reports, before?: Diagnosis): void {
  const { diagnosedAt, complete, sources, coverage, versions, findings, timelines } = diagnosis;
  const header = { diagnosedAt, complete, sources, coverage, versions, subject: now.diagnosed?.subject };
  if (timelines !== before?.timelines) outbox.sendList('timelines', timelines, (timeline) => timeline);
  if (findings !== before?.findings)
    outbox.sendList('findings', [...findingsById(findings)], ([id, finding]) => ({ ...finding, id }));
  // After the rows, so that old findings never show under the new time.
  outbox.sendValues({ diagnosis: { ...header, view: diagnosisView(diagnosis), isOfWatch: isOfWatch(now) } });
}

function withdrawDiagnosis(outbox: Outbox): void {
  outbox.sendValues({ diagnosis: null });
  for (const list of ['timelines', 'findings'] as const) outbox.sendList(list, [], (none) => none);
}
