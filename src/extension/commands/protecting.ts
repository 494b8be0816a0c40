import * as vscode from 'vscode';
import { counted } from '../../common/text.ts';
import type { ResourceReport } from '../../engine/scan/report.ts';
import { plainText } from '../../report/escape.ts';
import { countByKind, titleOf } from '../../report/wording.ts';
import { showFailure, withoutLinks } from '../failures.ts';
import { OneAtATime } from '../one-at-a-time.ts';
import { askToPick } from '../prompts.ts';
import { rescanUsersOf } from '../refresh.ts';
import type { TargetState } from '../targets.ts';
import { resourcesOf } from './resource-choice.ts';
import { answered, connectionOf, type CommandContext, type Subject } from './subjects.ts';

const UNDO = 'Undo';
const OPEN_POLICY = 'Open Policy';

const edits = new OneAtATime();

export async function protect(context: CommandContext, subject: Subject): Promise<void> {
  const { target, resources } = await resourcesOf(context, subject);
  const what = describe(resources, target);
  await edits.run(target.id, async () => {
    if (resources.length > 1) {
      const where = target.demo ? "the demo's policy" : 'your own policy, which applies to every cluster';
      const detail = `This writes ${counted(resources.length, 'entry', 'entries')} to ${where}. Flotsam never deletes what they match.`;
      await confirm(context, 'Protect', `${what} in ${titleOf(target)}`, detail);
    }
    const ids = resources.map(({ id }) => id);
    const { policyPath, added } = await context.server.request('flotsam/protect', { targetId: target.id, ids });
    const kept = ids.length - added.length;
    const message = `Protected ${what}.${kept > 0 ? ` ${counted(kept, 'has', 'have')} had an entry before.` : ''}`;
    const undo = added.length > 0 ? () => removeEntries(context, target, added) : undefined;
    announce(context, message, policyPath, undo);
    void rescanUsersOf(policyPath, context);
  });
}

export async function unprotect(context: CommandContext, subject: Subject): Promise<void> {
  const { target, resources } = await resourcesOf(context, subject);
  await edits.run(target.id, async () => {
    const detail = 'This removes the entries that Protect wrote. A later sweep may delete whatever is then an orphan.';
    await confirm(context, 'Unprotect', `${describe(resources, target)} in ${titleOf(target)}`, detail);
    const ids = resources.map(({ id }) => id);
    await removeEntries(context, target, ids);
  });
}

/** Opens the policy that Protect writes to, or another that is in force. */
export async function openPolicy(context: CommandContext, subject: Subject): Promise<void> {
  // A broken policy may be just why the connection has failed.
  const target = context.targets.all().length > 0 ? (await connectionOf(context, subject)).target : undefined;
  const { own, others } = await context.server.request('flotsam/policyFiles', { targetId: target?.id });
  const items = [own, ...others].map((path) => ({
    path,
    label: plainText(path),
    description: path === own ? 'Protect writes here' : undefined,
  }));
  const chosen = others.length > 0 ? askToPick(items, { placeHolder: 'Which policy?' }) : items[0];
  await vscode.window.showTextDocument(vscode.Uri.file(answered(await chosen).path));
}

async function removeEntries(context: CommandContext, target: TargetState, ids: readonly string[]): Promise<void> {
  const { policy, results } = await context.server.request('flotsam/unprotect', { targetId: target.id, ids });
  const freed = results.filter(({ outcome }) => outcome === 'unprotected');
  const held = results.filter(({ outcome }) => outcome === 'still-protected');
  const example = held[0] ?? (freed.length === 0 ? results[0] : undefined);
  const sentences = [
    freed.length === 1 ? `Unprotected ${freed[0]?.name ?? ''}.` : `Unprotected ${counted(freed.length, 'resource')}.`,
    held.length > 0 && `${counted(held.length, 'is', 'are')} still protected.`,
    example && `${example.name}: ${example.reason}`,
  ];
  announce(context, sentences.filter(Boolean).join(' '), policy);
  void rescanUsersOf(policy, context);
}

function describe(resources: readonly [ResourceReport, ...ResourceReport[]], { scan }: TargetState): string {
  return resources.length === 1 ? resources[0].name : countByKind(resources, scan?.kinds ?? []);
}

async function confirm({ panel }: CommandContext, verb: string, what: string, detail: string): Promise<void> {
  const question = plainText(`${verb} ${what}?`);
  answered(await panel.asking(() => vscode.window.showWarningMessage(question, { modal: true, detail }, verb)));
}

function announce(context: CommandContext, message: string, policyPath: string, undo?: () => Promise<void>): void {
  const offer = async (): Promise<void> => {
    const buttons = undo ? [UNDO, OPEN_POLICY] : [OPEN_POLICY];
    const answer = await vscode.window.showInformationMessage(withoutLinks(message), ...buttons);
    if (answer === UNDO) await undo?.();
    else if (answer) await vscode.window.showTextDocument(vscode.Uri.file(policyPath));
  };
  offer().catch((error: unknown) => showFailure(error, context));
}
