import * as vscode from 'vscode';
import type { PreparedPlan } from '../protocol/messages.ts';

export const PANEL_VIEW_TYPE = 'flotsam.panel';

/** Where a command wants the panel to be. */
export type PanelLocation =
  | { view: 'overview' | 'history' | 'races'; targetId?: string }
  /** `id` is the resource to explain. */
  | { view: 'resources'; targetId: string; id?: string }
  /** Its dry run has been started: `Sweeps.of(targetId)` has the progress. */
  | { view: 'plan'; targetId: string; prepared: PreparedPlan }
  /** The live rows, or the results, of the target's last sweep. */
  | { view: 'sweep'; targetId: string }
  /** The target has a diagnosis. One of the rest may say what to select in it. */
  | { view: 'lifecycle'; targetId: string; finding?: { code: string; name: string }; claim?: string; cause?: string };

/** How commands open the panel without knowing it. */
export class PanelRequests implements vscode.Disposable {
  private readonly requested = new vscode.EventEmitter<PanelLocation>();

  readonly onDidRequest = this.requested.event;

  open(location: PanelLocation): void {
    this.requested.fire(location);
  }

  dispose(): void {
    this.requested.dispose();
  }
}
