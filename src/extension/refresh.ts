import * as vscode from 'vscode';
import { explainError } from '../common/errors.ts';
import type { Services } from './services.ts';
import { setting } from './settings.ts';

/** Scans again when a policy is saved and, where the user opted in, when one is due. It never connects, prompts or writes. */
export function keepFresh(services: Services): vscode.Disposable {
  return vscode.Disposable.from(
    services.server.onScanDue((id) => setting('autoRefresh') && refresh(id, services)),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => uri.scheme === 'file' && rescanUsersOf(uri.fsPath, services)),
  );
}

/** Scans every target that is judged by this file. It never fails: a target's row shows what went wrong. */
export async function rescanUsersOf(path: string, services: Services): Promise<void> {
  const { server, targets, log } = services;
  if (targets.all().length === 0) return;
  try {
    for (const id of await server.request('flotsam/policyUsers', { path })) refresh(id, services);
  } catch (error) {
    log.warn(explainError(error));
  }
}

export function refresh(id: string, { targets, log }: Services): void {
  const target = targets.find(id);
  if (!target) return;
  targets.scanSoon(id).catch((error: unknown) => log.warn(`${target.label}: ${explainError(error)}`));
}
