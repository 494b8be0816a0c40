import * as vscode from 'vscode';
import { explainError } from '../common/errors.ts';
import { MINUTE } from '../common/time.ts';
import type { Services } from './services.ts';
import { setting } from './settings.ts';

/** As often as Karpenter's own NIC collector runs. */
const REFRESH_INTERVAL_MS = 5 * MINUTE;

/** Where the user opted in, scans what is connected. It never connects, prompts or writes. */
export function refreshOnTimer({ targets, sweeps, log }: Services): vscode.Disposable {
  const timer = setInterval(() => {
    if (!setting('autoRefresh')) return;
    for (const { id, label, target, scanning } of targets.all()) {
      if (target.mode === 'files' || scanning || sweeps.isApplying(id)) continue;
      targets.scan(id, { background: true }).catch((error: unknown) => log.warn(`${label}: ${explainError(error)}`));
    }
  }, REFRESH_INTERVAL_MS);
  return new vscode.Disposable(() => clearInterval(timer));
}
