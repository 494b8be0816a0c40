import type * as vscode from 'vscode';
import { explainError } from '../common/errors.ts';
import type { Services } from './services.ts';
import { setting } from './settings.ts';

/** Where the user opted in, scans what the server says is due. It never connects, prompts or writes. */
export function refreshWhenDue({ server, targets, log }: Services): vscode.Disposable {
  return server.onScanDue((id) => {
    const target = targets.find(id);
    if (!target || !setting('autoRefresh')) return;
    targets
      .scan(id, { background: true })
      .catch((error: unknown) => log.warn(`${target.label}: ${explainError(error)}`));
  });
}
