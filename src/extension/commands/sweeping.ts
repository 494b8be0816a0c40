import * as vscode from 'vscode';
import { UserError } from '../../common/errors.ts';
import type { ObjectRef } from '../../engine/model/finding.ts';
import type { PlanSubject } from '../../protocol/messages.ts';
import { plainText } from '../../report/escape.ts';
import { describeEmptyPlan } from '../../report/views/no-orphans.ts';
import { titleOf } from '../../report/wording.ts';
import { assertWritable } from '../confirm.ts';
import { withinFilter } from '../explorer/filter.ts';
import { changedSinceDrawn, idsAsShown } from '../explorer/rows.ts';
import { withoutLinks } from '../failures.ts';
import { withProgress } from '../progress.ts';
import { askToPick } from '../prompts.ts';
import type { EditorPlan } from '../sweeps.ts';
import type { TargetState } from '../targets.ts';
import { rescan, runDiagnosis } from './inspecting.ts';
import { resourcesOf } from './resource-choice.ts';
import { answered, isNamed, targetOf, type CommandContext, type Subject } from './subjects.ts';

export async function dryRun(context: CommandContext, subject: Subject): Promise<void> {
  const target = await liveTargetOf(context, subject);
  const { ids, object } = subject;
  await showDryRun(context, target, () => {
    if (object) return plan(context, target, { type: 'repair', object });
    if (ids) return plan(context, target, { type: 'delete', ids });
    // A retired cluster has no orphans, so a sweep of it would always be empty.
    return isRetired(target) ? planTeardown(context, target) : planSweep(context, target, subject);
  });
}

export async function openPlan(context: CommandContext, subject: Subject): Promise<void> {
  const target = await liveTargetOf(context, subject);
  const [file] = answered(
    await vscode.window.showOpenDialog({ title: 'Open a saved plan', filters: { Plan: ['json'] } }),
  );
  await showDryRun(context, target, async () => {
    // The plan may hold what has appeared since the last scan, from which the re-check takes ages.
    await rescan(context, target);
    return plan(context, target, { type: 'file', path: answered(file).fsPath });
  });
}

export async function sweep(context: CommandContext, subject: Subject): Promise<void> {
  const target = await liveTargetOf(context, subject);
  await context.sweeps.alone(target.id, async () => {
    const prepared = await planSweep(context, target, subject);
    if (prepared.plan.items.length > 0) return context.sweeps.confirmAndApply(prepared);
    const { basis, narrowedBy = subject.rows && 'Only that row was looked at.' } = prepared;
    const message = [`${titleOf(target)}: nothing to sweep.`, narrowedBy, basis && describeEmptyPlan(basis)];
    void vscode.window.showInformationMessage(withoutLinks(message.filter(Boolean).join(' ')));
  });
}

export async function deleteResources(context: CommandContext, subject: Subject): Promise<void> {
  const { id: targetId } = await liveTargetOf(context, subject);
  const { target, resources } = await resourcesOf(context, { ...subject, targetId });
  const changed = changedSinceDrawn(subject.rows ?? [], target.scan?.resources ?? []);
  if (changed) {
    const message = `The verdict of ${changed.name} changed after its row was drawn, so nothing was done.`;
    throw new UserError('input', message, 'Check the selection, and try again.');
  }
  await apply(context, target, { type: 'delete', ids: resources.map(({ id }) => id) });
}

export async function repair(context: CommandContext, subject: Subject): Promise<void> {
  const target = await liveTargetOf(context, subject);
  await apply(context, target, { type: 'repair', object: subject.object ?? (await chooseRepair(context, target)) });
}

export function stop({ targets, sweeps }: CommandContext): void {
  for (const { id } of targets.all()) sweeps.stop(id);
}

export async function liveTargetOf(context: CommandContext, subject: Subject): Promise<TargetState> {
  const target = await targetOf(context, subject);
  assertWritable(target);
  return target;
}

function plan({ sweeps }: CommandContext, target: TargetState, of: PlanSubject): Promise<EditorPlan> {
  return withProgress('Planning', (options) => sweeps.plan(target.id, of, options));
}

export async function planTeardown(context: CommandContext, target: TargetState): Promise<EditorPlan> {
  await rescan(context, target);
  const narrowedBy = context.explorer.filter
    ? "A teardown is of the whole cluster, whatever the tree's filter."
    : undefined;
  return { ...(await plan(context, target, { type: 'teardown' })), narrowedBy };
}

function isRetired({ target }: TargetState): boolean {
  return target.retiredCluster !== undefined;
}

/** Of the rows that it was run on, as they are shown. Otherwise of what the tree shows once it has been scanned again. */
async function planSweep(context: CommandContext, { id }: TargetState, subject: Subject): Promise<EditorPlan> {
  const { rows, among } = subject;
  // The panel and buttons name their target, and do not show the tree's filter.
  const filter = rows || !isNamed(subject) ? context.explorer.filter : '';
  if (!rows) await rescan(context, context.targets.get(id));
  const target = context.targets.get(id);
  const picked = (rows && idsAsShown(rows, target.scan?.resources ?? [])) ?? (among && idsAmong(target, among));
  if (!filter) return plan(context, target, { type: 'sweep', ids: picked });
  const { ids, narrowedBy } = withinFilter(target, filter, picked);
  return { ...(await plan(context, target, { type: 'sweep', ids })), narrowedBy };
}

function idsAmong({ scan }: TargetState, { kind, namespace }: NonNullable<Subject['among']>): string[] {
  const resources = scan?.resources ?? [];
  return resources
    .filter((each) => (kind ?? each.kind) === each.kind && (namespace ?? each.namespace) === each.namespace)
    .map(({ id }) => id);
}

export async function showDryRun(
  { sweeps, panel }: CommandContext,
  target: TargetState,
  prepare: () => Promise<EditorPlan>,
): Promise<void> {
  const show = panel.openLater(`The dry run of ${titleOf(target)} is in the panel.`);
  const prepared = await prepare();
  const running = sweeps.dryRun(prepared);
  if (sweeps.of(target.id)?.prepared === prepared) show({ view: 'plan', targetId: target.id });
  await running;
}

function apply(context: CommandContext, target: TargetState, of: PlanSubject): Promise<void> {
  return context.sweeps.alone(target.id, async () => context.sweeps.confirmAndApply(await plan(context, target, of)));
}

async function chooseRepair(context: CommandContext, target: TargetState): Promise<ObjectRef> {
  const { findings } = target.diagnosis ?? (await runDiagnosis(context, target));
  const items = findings.flatMap(({ object, code, repair: detail }) =>
    detail ? { object, label: plainText(`${object.kind} ${object.name}`), description: code, detail } : [],
  );
  if (items.length === 0) {
    throw new UserError(
      'input',
      `No finding in ${titleOf(target)} has a repair.`,
      'Diagnose Lifecycle gives advice for the rest.',
    );
  }
  return answered(await askToPick(items, { placeHolder: 'Which repair?' })).object;
}
