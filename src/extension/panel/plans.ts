import * as vscode from 'vscode';
import { UserError } from '../../common/errors.ts';
import type { Plan } from '../../engine/sweep/plan.ts';
import type { ItemState } from '../../protocol/panel-plan.ts';
import type { SweepChange, Sweeps } from '../sweeps.ts';
import { chooseFileToSave } from './files.ts';
import { PlanBoard } from './plan-board.ts';

/** A new plan, every row, only the ticks, or these rows' states. */
export type PlanChange = 'new' | 'all' | 'ticks' | ItemState[];

/** Each target's plan, whether the panel, the tree or the palette started it. */
export class Plans {
  private readonly boards = new Map<string, PlanBoard>();
  /** By target. What the user took out of one sweep stays out of the next, until they tick it again. */
  private readonly unticked = new Map<string, Set<string>>();

  constructor(
    private readonly sweeps: Sweeps,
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
    const { planId, purpose } = sweep.prepared;

    const board = this.of(targetId);
    if (board?.prepared.planId === planId) {
      this.onChange(board, board.follow(sweep, events));
      return;
    }
    const unticked = this.untickedOf(targetId);
    // Picking a resource by hand outweighs having unticked it before.
    if (purpose === 'delete' || purpose === 'repair') for (const { id } of sweep.plan.items) unticked.delete(id);
    const next = new PlanBoard(sweep, unticked);
    this.boards.set(targetId, next);
    this.onChange(next, 'new');
  }

  forget(targetId: string): void {
    this.boards.delete(targetId);
    this.unticked.delete(targetId);
  }

  tick(board: PlanBoard, ids: readonly string[], isTicked: boolean): void {
    board.tick(ids, isTicked);
    this.onChange(board, 'ticks');
  }

  async restore(targetId: string, path: string, unticked: readonly string[]): Promise<void> {
    for (const id of unticked) this.untickedOf(targetId).add(id);
    const prepared = await this.sweeps.plan(targetId, { type: 'file', path });
    if (!this.of(targetId)) await this.sweeps.dryRun(prepared);
  }

  async recheck(board: PlanBoard): Promise<void> {
    await this.sweeps.dryRun(board.prepared, idsOf(board.notDeleted()));
  }

  async apply(board: PlanBoard, among: readonly string[]): Promise<void> {
    if (board.isConfirming) return;
    board.isConfirming = true;
    this.onChange(board, []);
    try {
      await this.sweeps.confirmAndApply(board.prepared, { only: idsOf(board.due(among)) });
    } finally {
      board.isConfirming = false;
      this.onChange(board, []);
    }
  }

  async save(board: PlanBoard): Promise<void> {
    const file = await chooseFileToSave('Save Plan', 'flotsam-plan.json', { Plan: ['json'] });
    if (!file) return;
    const { digest } = await this.sweeps.save(board.prepared, file.fsPath, idsOf(board.due()));
    void vscode.window.showInformationMessage(`Saved the plan. Its digest is ${digest}`);
  }

  private untickedOf(targetId: string): Set<string> {
    const unticked = this.unticked.get(targetId) ?? new Set();
    this.unticked.set(targetId, unticked);
    return unticked;
  }
}

function idsOf({ items }: Plan): string[] {
  return items.map(({ id }) => id);
}
