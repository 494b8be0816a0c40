import * as vscode from 'vscode';
import type { ConnectOptions } from '../common/connect-options.ts';
import { ChoiceNeeded, UserError } from '../common/errors.ts';
import { SWEEP_RUNNING, UNTRUSTED } from '../common/refusals.ts';
import { shellWord } from '../common/text.ts';
import { errorDataOf, TargetError, type ErrorData } from '../protocol/errors.ts';
import { describeGaps } from '../report/wording.ts';
import { showFailure } from './failures.ts';
import { withProgress } from './progress.ts';
import type { Services } from './services.ts';
import { connectParams } from './settings.ts';
import type { TargetState } from './targets.ts';

export type ConnectorState =
  { type: 'idle' | 'connecting' | 'crashed' } | { type: 'failed'; failure: ErrorData; chosen: ConnectOptions };

/** Connects what the user chose and scans it, and remembers enough to do that again. */
export class Connector implements vscode.Disposable {
  state: ConnectorState = { type: 'idle' };

  /** By target id. It outlives a crash, so that a restart can bring the targets back. */
  private readonly choices = new Map<string, ConnectOptions>();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly stopListener: vscode.Disposable;

  readonly onDidChange = this.changed.event;

  constructor(private readonly services: Services) {
    this.stopListener = services.server.onDidStop(({ crashed }) => {
      if (crashed) void this.reportCrash();
    });
  }

  /** Choosing what is already connected replaces it, so that a renewed login or a changed file is read. */
  async connect(chosen: ConnectOptions): Promise<void> {
    const { targets } = this.services;
    const same = targets.all().find(({ id }) => JSON.stringify(this.choices.get(id)) === JSON.stringify(chosen));
    if (same) await this.disconnect(same);
    const { id, label } = await this.open(chosen);
    const { sources } = await withProgress(`Scanning ${label}`, (options) => targets.scan(id, options));
    const [gap] = describeGaps(sources.filter((source) => source.signedOut));
    if (gap)
      showFailure(
        new TargetError({ kind: 'signed-out', message: gap.problem, fix: gap.fix ?? '', targetId: id }),
        this.services,
      );
  }

  async disconnect({ id }: TargetState): Promise<void> {
    if (this.services.sweeps.isApplying(id)) throw new UserError(...SWEEP_RUNNING);
    this.choices.delete(id);
    await this.services.targets.disconnect(id);
  }

  /** Connects anew, with the settings and the sign-in as they are now. */
  async reconnect(target: TargetState, change: ConnectOptions = {}): Promise<void> {
    const chosen = { ...this.choices.get(target.id), ...change };
    await this.disconnect(target);
    await this.connect(chosen);
  }

  async restartServer(): Promise<void> {
    const choices = [...this.choices.values()];
    this.choices.clear();
    await this.services.server.stop();
    await this.services.server.start();
    this.enter({ type: 'idle' });
    let firstError: Error | undefined;
    for (const chosen of choices) await this.connect(chosen).catch((error: unknown) => (firstError ??= error as Error));
    if (firstError) throw firstError;
  }

  dispose(): void {
    this.stopListener.dispose();
    this.changed.dispose();
  }

  private async open(chosen: ConnectOptions): Promise<TargetState> {
    this.enter({ type: 'connecting' });
    try {
      if (!chosen.demo && !chosen.from) assertTrusted();
      const target = await this.openAsking(chosen);
      this.choices.set(target.id, chosen);
      this.enter({ type: 'idle' });
      const variables = Object.entries(target.demo?.env ?? {}).map(([name, value]) => `${name}=${shellWord(value)}`);
      if (target.demo) this.services.log.info(`To reach the sandbox of ${target.label}: export ${variables.join(' ')}`);
      else this.services.log.info(`Connected to ${target.label}.`);
      return target;
    } catch (error) {
      const isCancelled = error instanceof vscode.CancellationError;
      this.enter(isCancelled ? { type: 'idle' } : { type: 'failed', failure: errorDataOf(error), chosen });
      throw error;
    }
  }

  private async openAsking(chosen: ConnectOptions): Promise<TargetState> {
    const title = chosen.demo ? 'Starting the demo' : chosen.from ? 'Reading the files' : 'Connecting';
    try {
      return await withProgress(title, (options) => this.services.targets.connect(connectParams(chosen), options));
    } catch (error) {
      if (!(error instanceof ChoiceNeeded) || error.choices.length === 0) throw error;
      const choice = await vscode.window.showQuickPick(error.choices, { title: error.message, ignoreFocusOut: true });
      if (choice === undefined) throw new vscode.CancellationError();
      return this.openAsking({ ...chosen, [error.option]: choice });
    }
  }

  private async reportCrash(): Promise<void> {
    this.enter({ type: 'crashed' });
    const message = 'The Flotsam server stopped unexpectedly. If a sweep was running, History shows how far it got.';
    this.services.log.error(message);
    const commands = { 'Restart Server': 'flotsam.restartServer', 'Show Log': 'flotsam.showLog' };
    const answer = await vscode.window.showErrorMessage(message, 'Restart Server', 'Show Log');
    if (answer) await vscode.commands.executeCommand(commands[answer]);
  }

  private enter(state: ConnectorState): void {
    this.state = state;
    this.changed.fire();
  }
}

/** A command that is hidden can still be run, so hiding it is not enough. */
export function assertTrusted(): void {
  if (!vscode.workspace.isTrusted) throw new UserError(...UNTRUSTED);
}
