import * as vscode from 'vscode';
import type { CallOptions } from './call-options.ts';
import { withoutLinks } from './failures.ts';

/** Quicker work is over before a notification could be read. */
const QUIET_MS = 500;

/** Runs work and, if it takes a while, shows a notification with its progress that can cancel it. */
export async function withProgress<T>(title: string, work: (options: CallOptions) => Promise<T>): Promise<T> {
  const stop = new vscode.CancellationTokenSource();
  let latest: string | undefined;
  let shown: vscode.Progress<{ message?: string }> | undefined;
  const done = work({
    cancel: stop.token,
    onProgress: (message) => {
      latest = withoutLinks(message);
      shown?.report({ message: latest });
    },
  });
  const timer = setTimeout(() => {
    const options = { location: vscode.ProgressLocation.Notification, title: withoutLinks(title), cancellable: true };
    void vscode.window.withProgress(options, (progress, cancel) => {
      shown = progress;
      progress.report({ message: latest });
      cancel.onCancellationRequested(() => stop.cancel());
      return Promise.allSettled([done]);
    });
  }, QUIET_MS);
  try {
    const result = await done;
    // An answer that crossed the cancellation must not lead on to the next step.
    if (stop.token.isCancellationRequested) throw new vscode.CancellationError();
    return result;
  } finally {
    clearTimeout(timer);
    stop.dispose();
  }
}
