import { after } from '../../common/next-step.ts';
import type { ScanReport } from '../../engine/scan/report.ts';
import type { Diagnosis } from '../../lifecycle/diagnosis.ts';
import type { TargetInfo } from '../../protocol/messages.ts';
import type { TargetEntry } from '../../protocol/panel-data.ts';
import { editorWriter } from '../../report/next-steps.ts';
import { diagnosisView } from '../../report/views/diagnosis.ts';
import { scanView } from '../../report/views/scan.ts';
import { titleOf } from '../../report/wording.ts';
import type { TargetState } from '../targets.ts';
import type { Outbox } from './outbox.ts';
import type { PlanBoard } from './plan-board.ts';
import type { PlanChange } from './plans.ts';
import { causeRow, causesById, findingsById, resourceRow } from './rows.ts';

type Reports = Pick<
  TargetState,
  'scan' | 'subnets' | 'causes' | 'cloud' | 'aim' | 'identities' | 'diagnosis' | 'diagnosed'
>;

/** The page's name for a target. Unlike the server's id, it is the same after a reload. */
export function keyOf({ label, aim, target: { mode, cluster, cloud } }: TargetInfo): string {
  // Files in different folders can have one name.
  return JSON.stringify([mode, label, cluster?.uid, cloud?.account, cloud?.group, ...(aim.from ?? [])]);
}

export function entryOf(state: TargetState): TargetEntry {
  const { scanning, diagnosing } = state;
  const activity = scanning ? 'Scanning' : diagnosing ? 'Diagnosing' : undefined;
  return {
    id: keyOf(state),
    label: titleOf(state),
    isConnected: true,
    activity,
    error: describeFailure(state),
  };
}

export function describeFailure({ failure, aim }: Pick<TargetState, 'failure' | 'aim'>): string | undefined {
  return failure && editorWriter(aim)(after(failure.message, failure.fix));
}

/** Sends the reports of `now` that differ from those of `before`. */
export function sendReports(outbox: Outbox, now: Reports, before?: Reports): void {
  if (now.scan && (now.scan !== before?.scan || now.causes !== before.causes)) sendScan(outbox, now.scan, now);
  if (now.subnets !== before?.subnets) outbox.sendValues({ subnets: now.subnets ?? null });
  if (now.diagnosis && now.diagnosis !== before?.diagnosis) sendDiagnosis(outbox, now.diagnosis, now);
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

function sendScan(outbox: Outbox, report: ScanReport, { causes, cloud, aim, identities }: Reports): void {
  const { resources, ...header } = report;
  const byId = causesById(causes);
  const causeOf = new Map<string, string>();

  outbox.sendValues({ scan: { ...header, view: scanView(report), cloud, aim, identities } });
  outbox.sendList('causes', [...byId], causeRow);
  for (const [id, { resourceIds }] of byId) outbox.prepare(resourceIds, (resourceId) => causeOf.set(resourceId, id));
  outbox.sendList('resources', resources, (resource) => resourceRow(resource, causeOf.get(resource.id)));
}

function sendDiagnosis(outbox: Outbox, diagnosis: Diagnosis, { diagnosed }: Reports): void {
  const { diagnosedAt, complete, sources, coverage, versions, findings, timelines } = diagnosis;
  const header = { diagnosedAt, complete, sources, coverage, versions, subject: diagnosed?.subject };
  outbox.sendList('timelines', timelines, (timeline) => timeline);
  outbox.sendList('findings', [...findingsById(findings)], ([id, finding]) => ({ ...finding, id }));
  // After the rows, so that old findings never show under the new time.
  outbox.sendValues({ diagnosis: { ...header, view: diagnosisView(diagnosis) } });
}
