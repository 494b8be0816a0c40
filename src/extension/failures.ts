import * as vscode from 'vscode';
import { UserError } from '../common/errors.ts';
import { after } from '../common/next-step.ts';
import { buttonFor, type ActionButton } from '../protocol/buttons.ts';
import { errorDataOf } from '../protocol/errors.ts';
import { editorWriter } from '../report/next-steps.ts';
import type { Services } from './services.ts';

const SHOW_LOG = 'Show Log';

/** A notification turns `[text](command:…)` into a link, and a name may hold just that. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

export async function pressButton({ command, subject }: ActionButton, targetId: string | undefined): Promise<void> {
  await vscode.commands.executeCommand(command, { ...subject, targetId });
}

/** Tells the user the cause and the next step. A cancellation needs no telling. `about` names a connection. */
export function showFailure(error: unknown, { log, targets }: Pick<Services, 'log' | 'targets'>, about?: string): void {
  if (error instanceof vscode.CancellationError) return;
  const { message, fix, targetId } = errorDataOf(error);
  const aim = targetId === undefined ? undefined : targets.find(targetId)?.aim;
  const text = editorWriter(aim)(after(about ? `${about}: ${message}` : message, fix));
  const button = buttonFor(fix, aim);
  log.error(error instanceof Error && !(error instanceof UserError) ? error : text);
  // Without a button, a notification is cut to one line, and the next step with it.
  void vscode.window
    .showErrorMessage(withoutLinks(text), ...(button ? [button.title] : []), SHOW_LOG)
    .then(async (answer) => {
      if (answer === SHOW_LOG) log.show();
      else if (answer && button) await pressButton(button, targetId);
    });
}
