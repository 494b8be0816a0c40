import * as vscode from 'vscode';
import { explainError } from '../../common/errors.ts';
import type { Connection } from '../connections.ts';
import type { Services } from '../services.ts';
import type { PlanBoard } from './plan-board.ts';
import { savedPanelState, type SavedPanelState } from './saved-state.ts';

const KEY = 'flotsam.panel';

/** Keeps the shown target and its plan across a reload of the window, which ends every connection. */
export class PanelStateStore {
  private savedPlanId: string | undefined;
  private writing = Promise.resolve();

  constructor(private readonly services: Pick<Services, 'context' | 'log' | 'sweeps'>) {}

  get planPath(): string {
    return vscode.Uri.joinPath(this.folder, 'panel-plan.json').fsPath;
  }

  recall(): SavedPanelState | undefined {
    return savedPanelState.safeParse(this.services.context.workspaceState.get(KEY)).data;
  }

  keep(connection: Connection, key: string, board: PlanBoard | undefined): void {
    this.writing = this.writing
      .then(() => this.write(connection, key, board))
      .catch((error: unknown) => this.services.log.warn(`The panel will not survive a reload: ${explainError(error)}`));
  }

  private get folder(): vscode.Uri {
    return this.services.context.storageUri ?? this.services.context.globalStorageUri;
  }

  private async write({ title, chosen }: Connection, key: string, board: PlanBoard | undefined): Promise<void> {
    const { context, sweeps } = this.services;
    const state: SavedPanelState = { version: 1, key, label: title, choice: chosen };
    if (board && board.prepared.planId !== this.savedPlanId) {
      await context.workspaceState.update(KEY, state);
      await vscode.workspace.fs.createDirectory(this.folder);
      await sweeps.save(board.prepared, this.planPath);
      this.savedPlanId = board.prepared.planId;
    }
    await context.workspaceState.update(KEY, { ...state, plan: board && {} });
  }
}
