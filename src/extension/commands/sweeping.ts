import * as vscode from 'vscode';
import { UserError } from '../../common/errors.ts';
import { counted } from '../../common/text.ts';
import type { ObjectRef } from '../../engine/model/finding.ts';
import type { PlanSubject, PreparedPlan } from '../../protocol/messages.ts';
import { plainText } from '../../report/escape.ts';
import { canDelete } from '../../report/verdicts.ts';
import { describeEmptyPlan } from '../../report/views/no-orphans.ts';
import { assertWritable } from '../confirm.ts';
import type { Row } from '../explorer/rows.ts';
import { withoutLinks } from '../failures.ts';
import { withProgress } from '../progress.ts';
import type { TargetState } from '../targets.ts';
import { rescan, runDiagnosis } from './inspecting.ts';
import { answered, resourcesOf, targetOf, type CommandContext, type Subject } from './subjects.ts';

export async function dryRun(context: CommandContext, subject: Subject): Promise<void> {
  const target = await liveTargetOf(context, subject);
  const { ids, object } = subject;
  if (object) await showDryRun(context, await plan(context, target, { type: 'repair', object }));
  else if (ids) await showDryRun(context, await plan(context, target, { type: 'delete', ids }));
  else await showDryRun(context, await planSweep(context, target, subject));
}

export async function openPlan(context: CommandContext, subject: Subject): Promise<void> {
  const target = await liveTargetOf(context, subject);
  const [file] = answered(
    await vscode.window.showOpenDialog({ title: 'Open a saved plan', filters: { Plan: ['json'] } }),
  );
  // The plan may hold what has appeared since the last scan, from which the re-check takes ages.
  await rescan(context, target);
  await showDryRun(context, await plan(context, target, { type: 'file', path: answered(file).fsPath }));
}

export async function sweep(context: CommandContext, subject: Subject): Promise<void> {
  const target = await liveTargetOf(context, subject);
  const prepared = await planSweep(context, target, subject);
  if (prepared.plan.items.length > 0) return apply(context, prepared);
  const { basis } = prepared;
  const whole = basis ? describeEmptyPlan(basis) : '';
  const message = subject.rows ? `Found no orphans under that row. ${whole}` : `${target.label}: ${whole}`;
  void vscode.window.showInformationMessage(withoutLinks(message));
}

export async function deleteResources(context: CommandContext, subject: Subject): Promise<void> {
  const { id: targetId, target: live } = await liveTargetOf(context, subject);
  const { target, resources } = await resourcesOf(context, { ...subject, targetId }, (resource) =>
    canDelete(resource, live),
  );
  await apply(context, await plan(context, target, { type: 'delete', ids: resources.map(({ id }) => id) }));
}

export async function repair(context: CommandContext, subject: Subject): Promise<void> {
  const target = await liveTargetOf(context, subject);
  const object = subject.object ?? (await chooseRepair(context, target));
  await apply(context, await plan(context, target, { type: 'repair', object }));
}

export async function protect(context: CommandContext, subject: Subject): Promise<void> {
  const { target, resources } = await resourcesOf(context, subject, ({ verdict }) => verdict !== 'protected');
  const ids = resources.map(({ id }) => id);
  const { policyPath } = await context.server.request('flotsam/protect', { targetId: target.id, ids });
  const what = resources.length === 1 ? resources[0].name : counted(resources.length, 'resource');
  void vscode.window
    .showInformationMessage(withoutLinks(`Protected ${what}. To undo that, remove the entry.`), 'Open Policy')
    .then((answer) => answer && vscode.window.showTextDocument(vscode.Uri.file(policyPath)));
  await rescan(context, target);
}

export function stop({ targets, sweeps }: CommandContext): void {
  for (const { id } of targets.all()) sweeps.stop(id);
}

async function liveTargetOf(context: CommandContext, subject: Subject): Promise<TargetState> {
  const target = await targetOf(context, subject);
  assertWritable(target);
  return target;
}

function plan({ sweeps }: CommandContext, target: TargetState, of: PlanSubject): Promise<PreparedPlan> {
  return withProgress('Planning', (options) => sweeps.plan(target.id, of, options));
}

/** Of the rows that it was run on, as they are shown. Otherwise of the whole target, as it is now. */
async function planSweep(
  context: CommandContext,
  target: TargetState,
  { rows, among }: Subject,
): Promise<PreparedPlan> {
  if (!rows) await rescan(context, target);
  const ids = rows?.flatMap(idsUnder) ?? (among && idsAmong(context.targets.get(target.id), among));
  return plan(context, target, { type: 'sweep', ids });
}

function idsAmong({ scan }: TargetState, { kind, namespace }: NonNullable<Subject['among']>): string[] {
  const resources = scan?.resources ?? [];
  return resources
    .filter((each) => (kind ?? each.kind) === each.kind && (namespace ?? each.namespace) === each.namespace)
    .map(({ id }) => id);
}

function idsUnder(row: Row): readonly string[] {
  if (row.type === 'cause') return row.cause.resourceIds;
  if (row.type === 'resource') return [row.resource.id];
  return 'resources' in row ? row.resources.map(({ id }) => id) : [];
}

async function showDryRun({ sweeps, panel }: CommandContext, prepared: PreparedPlan): Promise<void> {
  const running = sweeps.dryRun(prepared);
  if (sweeps.of(prepared.targetId)?.prepared === prepared)
    panel.open({ view: 'plan', targetId: prepared.targetId, prepared });
  await running;
}

async function apply({ sweeps }: CommandContext, prepared: PreparedPlan): Promise<void> {
  const { items, skipped } = prepared.plan;
  const [refusal] = skipped;
  if (items.length === 0 && refusal) {
    throw new UserError('refused', `${refusal.name} is left alone. ${refusal.reason}`, refusal.fix ?? '');
  }
  await sweeps.confirmAndApply(prepared);
}

async function chooseRepair(context: CommandContext, target: TargetState): Promise<ObjectRef> {
  const { findings } = target.diagnosis ?? (await runDiagnosis(context, target, {}));
  const items = findings.flatMap(({ object, code, repair: detail }) =>
    detail ? { object, label: plainText(`${object.kind} ${object.name}`), description: code, detail } : [],
  );
  if (items.length === 0) {
    throw new UserError(
      'input',
      `No finding in ${target.label} has a repair.`,
      'Diagnose Lifecycle gives advice for the rest.',
    );
  }
  return answered(await vscode.window.showQuickPick(items, { placeHolder: 'Which repair?' })).object;
}
