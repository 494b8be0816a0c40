import * as vscode from 'vscode';
import { messageOf, UserError } from '../common/errors.ts';
import type { ErrorData } from '../protocol/messages.ts';

export function errorDataOf(error: unknown): ErrorData {
  if (error instanceof UserError) return { kind: error.kind, message: error.message, fix: error.fix };
  return { kind: 'unavailable', message: messageOf(error), fix: 'The Flotsam output channel has the details.' };
}

/** A notification turns `[text](command:…)` into a link, and a name may hold just that. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', ']\u200b(');
}

/** Tells the user the cause and the next step. A cancellation needs no telling. */
export function showFailure(error: unknown, log: vscode.LogOutputChannel): void {
  if (error instanceof vscode.CancellationError) return;
  const { message, fix } = errorDataOf(error);
  log.error(error instanceof Error && !(error instanceof UserError) ? error : `${message} ${fix}`);
  // Without a button, a notification is cut to one line, and the next step with it.
  void vscode.window.showErrorMessage(withoutLinks(`${message} ${fix}`), 'Show Log').then((answer) => {
    if (answer) log.show();
  });
}
