import * as vscode from 'vscode';
import { withoutLinks } from './failures.ts';
import type { CallOptions } from './server.ts';

/** Runs work under a notification that shows its progress and can cancel it. */
export async function withProgress<T>(title: string, work: (options: CallOptions) => Promise<T>): Promise<T> {
  return vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true },
    (progress, cancel) =>
      work({ cancel, onProgress: (message) => progress.report({ message: withoutLinks(message) }) }),
  );
}
