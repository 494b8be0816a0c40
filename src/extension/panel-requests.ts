import * as vscode from 'vscode';
import type { Finding } from '../engine/model/finding.ts';
import type { Cause } from '../lifecycle/diagnosis.ts';
import { withoutLinks } from './failures.ts';

export const PANEL_VIEW_TYPE = 'flotsam.panel';

/** Where a command wants the panel to be. */
export type PanelLocation =
  | { view: 'overview' | 'history' | 'races'; targetId?: string }
  /** `id` is the resource to explain. `alike` is one to show with the others of its cause. */
  | { view: 'resources'; targetId: string; id?: string; alike?: string }
  /** The live rows, or the results, of the target's last sweep or dry run. */
  | { view: 'plan'; targetId: string }
  /** The target has a diagnosis. One of the rest may say what to select in it. */
  | { view: 'lifecycle'; targetId: string; finding?: Pick<Finding, 'code' | 'object'>; claim?: string; cause?: Cause };

/** How commands open the panel without knowing it. */
export class PanelRequests implements vscode.Disposable {
  private readonly requested = new vscode.EventEmitter<PanelLocation>();
  private readonly answered = new vscode.EventEmitter<void>();
  private moves = 0;

  readonly onDidRequest = this.requested.event;
  readonly onDidAnswer = this.answered.event;

  open(location: PanelLocation): void {
    this.noteMove();
    this.requested.fire(location);
  }

  /** The user has gone to another target or view. */
  noteMove(): void {
    this.moves++;
  }

  /** For the start of slow work. What it returns opens the panel, or only offers to if the user has moved on since. */
  openLater(offer: string): (location: PanelLocation) => void {
    const { moves } = this;
    return (location) => {
      if (moves === this.moves) this.open(location);
      else
        void vscode.window
          .showInformationMessage(withoutLinks(offer), 'Show')
          .then((answer) => answer && this.open(location));
    };
  }

  /** For questions in a modal dialog, which gives the focus back to the panel's frame and not to the page in it. */
  async asking<T>(ask: () => PromiseLike<T>): Promise<T> {
    const answer = await ask();
    this.answered.fire();
    return answer;
  }

  dispose(): void {
    this.answered.dispose();
    this.requested.dispose();
  }
}
