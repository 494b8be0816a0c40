import * as vscode from 'vscode';
import { UserError } from '../../common/errors.ts';
import { lastSegment } from '../../common/text.ts';
import type { Diagnosis } from '../../lifecycle/diagnosis.ts';
import { buttonFor } from '../../protocol/buttons.ts';
import type { DiagnoseParams } from '../../protocol/messages.ts';
import { resourceUri } from '../../protocol/resource-uri.ts';
import { titleOf } from '../../report/wording.ts';
import { stepOf } from '../explorer/rows.ts';
import { pressButton, withoutLinks } from '../failures.ts';
import type { PanelLocation } from '../panel-requests.ts';
import { withProgress } from '../progress.ts';
import { askToPick, askToType } from '../prompts.ts';
import { chooseFileToSave } from '../save-dialog.ts';
import type { TargetState } from '../targets.ts';
import { claimOf, isWatched } from '../watch-state.ts';
import { resourcesOf } from './resource-choice.ts';
import { answered, connectionOf, connectionsOf, targetOf, type CommandContext, type Subject } from './subjects.ts';

type Selection = Omit<Extract<PanelLocation, { view: 'lifecycle' }>, 'view' | 'targetId'>;

const ASK_FOR_A_NAME: vscode.InputBoxOptions = {
  prompt: 'A namespace, NodeClaim, Node, Service, Ingress, PVC, PersistentVolume or pod.',
  placeHolder: 'NAME, NAMESPACE/NAME, KIND/NAME or KIND/NAMESPACE/NAME',
};

/** One connection if the command names it, else all of them. */
export async function scan(context: CommandContext, subject: Subject): Promise<void> {
  await Promise.all((await connectionsOf(context, subject)).map((connection) => context.connector.scan(connection)));
}

export async function rescan({ targets }: CommandContext, target: TargetState): Promise<void> {
  await withProgress(`Scanning ${titleOf(target)}`, (options) => targets.scan(target.id, options));
}

/** The log files that were added before stay in it. */
export async function runDiagnosis(
  { targets }: CommandContext,
  target: TargetState,
  change: DiagnoseParams = {},
): ReturnType<typeof targets.diagnose> {
  const params = { ...targets.get(target.id).diagnosed, subject: undefined, ...change };
  return withProgress(`Diagnosing ${titleOf(target)}`, (options) => targets.diagnose(target.id, params, options));
}

export async function diagnose(context: CommandContext, subject: Subject): Promise<void> {
  await showDiagnosis(context, await targetOf(context, subject), {});
}

export async function diagnoseNamed(context: CommandContext, subject: Subject): Promise<void> {
  const target = await targetOf(context, subject);
  const name = subject.name ?? answered(await askToType(ASK_FOR_A_NAME));
  await showDiagnosis(context, target, { subject: name.trim() || undefined });
}

export async function diagnoseWithLogs(context: CommandContext, subject: Subject): Promise<void> {
  const target = await targetOf(context, subject);
  const sorts = [
    { label: "Karpenter's logs", param: 'logs' },
    { label: "The API server's audit logs", param: 'auditLogs' },
  ] as const;
  const { label, param } = answered(await askToPick(sorts, { placeHolder: 'What do the files hold?' }));
  const files = answered(await vscode.window.showOpenDialog({ title: label, canSelectMany: true }));
  const { diagnosed } = context.targets.get(target.id);
  const paths = new Set([...(diagnosed?.[param] ?? []), ...files.map((file) => file.fsPath)]);
  await showDiagnosis(context, target, { subject: diagnosed?.subject, [param]: [...paths] });
}

export async function showTimeline(context: CommandContext, subject: Subject): Promise<void> {
  const target = await targetOf(context, subject);
  const [row] = subject.rows ?? [];
  const claim = answered(row?.type === 'resource' ? claimOf(target, row.resource) : subject.claim);
  const has = (diagnosis?: Diagnosis): boolean => diagnosis?.timelines.some((each) => each.claim === claim) === true;
  const isOfDiagnosis = row?.type === 'finding' && row.parent?.type !== 'watch';
  if (has(target.seen?.diagnosis) && !isOfDiagnosis) showWatch(context, target, { claim });
  else await showDiagnosis(context, target, has(target.diagnosis) ? undefined : { subject: claim }, { claim });
}

function showWatch({ targets, panel }: CommandContext, { id: targetId }: TargetState, selection: Selection): void {
  targets.watches.show(targetId, true);
  panel.open({ view: 'lifecycle', targetId, ...selection });
}

/** Without a `change`, it shows the diagnosis that there is. */
async function showDiagnosis(
  context: CommandContext,
  target: TargetState,
  change: DiagnoseParams | undefined,
  selection?: Selection,
): Promise<void> {
  const show = context.panel.openLater(`The diagnosis of ${titleOf(target)} is in the panel.`);
  const diagnosis = change && (await runDiagnosis(context, target, change));
  const answer = diagnosis && change.subject !== undefined ? answerOf(diagnosis) : undefined;
  context.targets.watches.show(target.id, false);
  show({ view: 'lifecycle', targetId: target.id, ...(selection ?? answer) });
}

/** What to open when a name was asked about: its chain, another finding, or failing those its timeline. */
function answerOf({ findings, timelines }: Diagnosis): Selection {
  const finding = findings.find(({ chain }) => chain) ?? findings[0];
  return finding ? { finding } : { claim: timelines[0]?.claim };
}

export async function explain(context: CommandContext, subject: Subject): Promise<void> {
  const [row] = subject.rows ?? [];
  if (row?.type === 'finding' && row.parent?.type === 'watch') {
    showWatch(context, await targetOf(context, subject), { finding: row.finding });
  } else if (row && 'finding' in row) {
    const { finding } = row;
    const target = await targetOf(context, subject);
    // What is stuck stays in the tree while the panel shows a diagnosis of something else.
    await showDiagnosis(context, target, target.diagnosis?.findings.includes(finding) ? undefined : {}, { finding });
  } else if (row?.type === 'cause') {
    const target = await targetOf(context, subject);
    if (isWatched(target) && target.seen) showWatch(context, target, { cause: row.cause });
    else await showDiagnosis(context, target, target.diagnosis ? undefined : {}, { cause: row.cause });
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
  const { target, resources } = await resourcesOf(context, subject);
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
  const { fsPath: path } = answered(await chooseFileToSave('Save a snapshot', 'flotsam-snapshot.json', filters));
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
  const typed = await askToType({
    prompt:
      'Show only what has all of these words in its name, context, kind, verdict, reason, subnet, namespace or group.',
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
  const { target } = await connectionOf(context, subject);
  const [row] = subject.rows ?? [];
  const button = buttonFor(row && stepOf(row), target?.aim);
  if (button) await pressButton(button, target?.id);
}
