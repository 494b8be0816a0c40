import * as vscode from 'vscode';
import { UserError } from '../../common/errors.ts';
import { counted } from '../../common/text.ts';
import type { ItemState } from '../../protocol/panel-plan.ts';
import { withoutLinks } from '../failures.ts';
import { chooseFileToSave } from '../save-dialog.ts';
import type { Services } from '../services.ts';
import { idsOf, type SweepChange } from '../sweeps.ts';
import { PlanBoard } from './plan-board.ts';

/** A new plan, every row, these rows' states, or their ticks. */
export type PlanChange = 'new' | 'all' | ItemState[] | { ids: string[]; isTicked: boolean };

/** Each target's plan, whether the panel, the tree or the palette started it. */
export class Plans {
  private readonly boards = new Map<string, PlanBoard>();

  constructor(
    private readonly services: Pick<Services, 'sweeps' | 'targets' | 'unticked'>,
    private readonly onChange: (board: PlanBoard, change: PlanChange) => void,
  ) {}

  of(targetId: string): PlanBoard | undefined {
    return this.boards.get(targetId);
  }

  /** The plan that the page names, which must still be the target's. */
  named(targetId: string, planId: string): PlanBoard {
    const board = this.of(targetId);
    if (board?.prepared.planId === planId) return board;
    throw new UserError('refused', 'That plan has been replaced by another.', 'Look at the new one first.');
  }

  follow({ targetId, sweep, events }: SweepChange): void {
    const { planId } = sweep.prepared;
    const board = this.of(targetId);
    if (board?.prepared.planId === planId) {
      this.onChange(board, board.follow(sweep, events));
      return;
    }
    const target = this.services.targets.find(targetId);
    if (!target) return;
    const next = new PlanBoard(sweep, this.services.unticked.of(target.target));
    this.boards.set(targetId, next);
    this.onChange(next, 'new');
  }

  /** A plan goes with its target, and gives way to what a newer scan found, if that was asked for. No watch changes it. */
  keepUp(targetId: string): void {
    const target = this.services.targets.find(targetId);
    const board = this.of(targetId);
    if (!target) this.boards.delete(targetId);
    else if (target.scan && !target.unasked && board?.reconsider(target.scan)) this.onChange(board, 'all');
  }

  showAgain(): void {
    for (const board of this.boards.values()) this.onChange(board, 'all');
  }

  tick(board: PlanBoard, ids: readonly string[], isTicked: boolean): void {
    const reached = board.tick(ids, isTicked);
    // The page has ticked them all, and one behind an unticked row is not.
    const isSo = new Set(reached);
    this.onChange(board, ids.every((id) => isSo.has(id)) ? { ids: reached, isTicked } : 'all');
  }

  async restore(id: string, path: string): Promise<void> {
    const { sweeps } = this.services;
    const prepared = await sweeps.plan(id, { type: 'file', path });
    if (!this.of(id)) await sweeps.dryRun(prepared);
  }

  async recheck(board: PlanBoard): Promise<void> {
    await this.services.sweeps.dryRun(board.prepared, idsOf(board.notDeleted()));
  }

  apply(board: PlanBoard, among: readonly string[]): Promise<void> {
    const { sweeps } = this.services;
    return sweeps.alone(board.prepared.targetId, async () => {
      board.isConfirming = true;
      this.onChange(board, []);
      try {
        await sweeps.confirmAndApply(board.prepared, idsOf(board.due(among)));
      } finally {
        board.isConfirming = false;
        this.onChange(board, []);
      }
    });
  }

  async save(board: PlanBoard): Promise<void> {
    const file = await chooseFileToSave('Save Plan', 'flotsam-plan.json', { Plan: ['json'] });
    if (!file) return;
    const ids = idsOf(board.due());
    const { digest } = await this.services.sweeps.save(board.prepared, file.fsPath, ids);
    const message = `Saved a plan of ${counted(ids.length, 'resource')} to ${file.fsPath}. Its digest is ${digest}`;
    void vscode.window.showInformationMessage(withoutLinks(message), 'Open', 'Copy Digest').then(async (answer) => {
      if (answer === 'Open') await vscode.window.showTextDocument(file);
      else if (answer) await vscode.env.clipboard.writeText(digest);
    });
  }
}
