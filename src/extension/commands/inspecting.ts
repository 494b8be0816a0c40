import * as vscode from 'vscode';
import { UserError } from '../../common/errors.ts';
import { lastSegment } from '../../common/text.ts';
import { buttonFor } from '../../protocol/buttons.ts';
import type { DiagnoseParams } from '../../protocol/messages.ts';
import { resourceUri } from '../../protocol/resource-uri.ts';
import { stepOf } from '../explorer/rows.ts';
import { pressButton, withoutLinks } from '../failures.ts';
import { withProgress } from '../progress.ts';
import type { TargetState } from '../targets.ts';
import { answered, resourcesOf, targetOf, type CommandContext, type Subject } from './subjects.ts';

/** One target if the command names it, else all of them. */
export async function scan(context: CommandContext, subject: Subject): Promise<void> {
  const all = context.targets.all();
  const chosen = subject.targetId === undefined && all.length > 1 ? all : [await targetOf(context, subject)];
  await Promise.all(chosen.map((target) => rescan(context, target)));
}

export async function rescan({ targets }: CommandContext, { id, label }: TargetState): Promise<void> {
  await withProgress(`Scanning ${label}`, (options) => targets.scan(id, options));
}

export async function runDiagnosis(
  { targets }: CommandContext,
  { id, label }: TargetState,
  params: DiagnoseParams,
): ReturnType<typeof targets.diagnose> {
  return withProgress(`Diagnosing ${label}`, (options) => targets.diagnose(id, params, options));
}

export async function diagnose(context: CommandContext, subject: Subject): Promise<void> {
  const target = await targetOf(context, subject);
  await runDiagnosis(context, target, {});
  context.panel.open({ view: 'lifecycle', targetId: target.id });
}

export async function diagnoseNamed(context: CommandContext, subject: Subject): Promise<void> {
  const target = await targetOf(context, subject);
  const name = answered(await vscode.window.showInputBox({ prompt: 'The name of a NodeClaim, a Node or a namespace' }));
  await runDiagnosis(context, target, { ...target.diagnosed, subject: name.trim() || undefined });
  context.panel.open({ view: 'lifecycle', targetId: target.id });
}

export async function diagnoseWithLogs(context: CommandContext, subject: Subject): Promise<void> {
  const target = await targetOf(context, subject);
  const sorts = [
    { label: "Karpenter's logs", param: 'logs' },
    { label: "The API server's audit logs", param: 'auditLogs' },
  ];
  const { label, param } = answered(
    await vscode.window.showQuickPick(sorts, { placeHolder: 'What do the files hold?' }),
  );
  const files = answered(await vscode.window.showOpenDialog({ title: label, canSelectMany: true }));
  await runDiagnosis(context, target, { ...target.diagnosed, [param]: files.map((file) => file.fsPath) });
  context.panel.open({ view: 'lifecycle', targetId: target.id });
}

export async function showTimeline(context: CommandContext, subject: Subject): Promise<void> {
  const target = await targetOf(context, subject);
  const claim = answered(subject.claim);
  if (!target.diagnosis?.timelines.some((timeline) => timeline.claim === claim)) {
    await runDiagnosis(context, target, { ...target.diagnosed, subject: claim });
  }
  context.panel.open({ view: 'lifecycle', targetId: target.id, claim });
}

export async function explain(context: CommandContext, subject: Subject): Promise<void> {
  const [row] = subject.rows ?? [];
  if (row?.type === 'finding') {
    const finding = { code: row.finding.code, name: row.finding.object.name };
    context.panel.open({ view: 'lifecycle', targetId: row.targetId, finding });
  } else if (row?.type === 'cause') {
    const target = context.targets.get(row.targetId);
    if (!target.diagnosis) await runDiagnosis(context, target, {});
    context.panel.open({ view: 'lifecycle', targetId: row.targetId, cause: row.cause.code });
  } else {
    const clicked = row?.type === 'resource' ? { ...subject, ids: [row.resource.id] } : subject;
    const { target, resources } = await resourcesOf(context, clicked);
    context.panel.open({ view: 'resources', targetId: target.id, id: resources[0].id });
  }
}

export async function openResource(context: CommandContext, subject: Subject): Promise<void> {
  const { id: targetId } = await targetOf(context, subject);
  const { source, id, name } =
    subject.object ?? (subject.source ? subject : (await resourcesOf(context, { ...subject, targetId })).resources[0]);
  if (source === undefined || id === undefined) {
    throw new UserError('input', `${name ?? 'That object'} no longer exists.`, 'Its timeline shows what is known.');
  }
  const uri = resourceUri({ targetId, source, id }, name ?? lastSegment(id));
  await vscode.window.showTextDocument(vscode.Uri.parse(uri));
}

export async function openInPortal(context: CommandContext, subject: Subject): Promise<void> {
  const { target, resources } = await resourcesOf(context, subject, (resource) => resource.portalUrl !== undefined);
  const [{ name, portalUrl }] = resources;
  if (target.demo) throw new UserError('input', `${name} exists only in the demo.`, 'Open Resource shows it.');
  if (!portalUrl?.startsWith('https://'))
    throw new UserError('input', `${name} has no web page.`, 'Open Resource shows it.');
  await vscode.env.openExternal(vscode.Uri.parse(portalUrl));
}

export async function copyId(context: CommandContext, subject: Subject): Promise<void> {
  const { resources } = await resourcesOf(context, subject);
  await vscode.env.clipboard.writeText(resources.map(({ id }) => id).join('\n'));
}

export async function saveSnapshot(context: CommandContext, subject: Subject): Promise<void> {
  const { id: targetId, label, wide } = await targetOf(context, subject);
  const filters = { Snapshot: ['json', 'gz'] };
  const { fsPath: path } = answered(await vscode.window.showSaveDialog({ title: 'Save a snapshot', filters }));
  const { complete } = await withProgress(`Reading ${label}`, (options) =>
    context.server.request('flotsam/saveSnapshot', { targetId, path, wide }, options),
  );
  if (complete) void vscode.window.showInformationMessage(withoutLinks(`Saved ${path}.`));
  else
    void vscode.window.showWarningMessage(
      withoutLinks(`Saved ${path}, but its scan is incomplete. Open it to see why.`),
    );
}

export async function reveal(context: CommandContext, subject: Subject): Promise<void> {
  const { target, resources } = await resourcesOf(context, subject);
  await context.explorer.reveal(target.id, resources[0]);
}

/** Filters as the user types. Escape brings back the filter that was there. */
export async function filter({ explorer }: CommandContext): Promise<void> {
  const before = explorer.filter;
  const typed = await vscode.window.showInputBox({
    prompt: 'Show only what has all of these words in its name, kind, verdict, reason, subnet, namespace or group.',
    value: before,
    validateInput: (text) => {
      explorer.setFilter(text);
      return undefined;
    },
  });
  explorer.setFilter(typed ?? before);
}

/** Runs the action of a row that reports a gap or a notice. */
export async function takeNextStep(context: CommandContext, subject: Subject): Promise<void> {
  const { id, aim } = await targetOf(context, subject);
  const [row] = subject.rows ?? [];
  const button = buttonFor(row && stepOf(row), aim);
  if (button) await pressButton(button, id);
}
