import * as vscode from 'vscode';
import type { ConnectOptions } from '../common/connect-options.ts';
import { ChoiceNeeded, explainError, UserError } from '../common/errors.ts';
import { UNTRUSTED } from '../common/refusals.ts';
import { shellWord } from '../common/text.ts';
import { errorDataOf, errorFrom, TargetError, type ErrorData } from '../protocol/errors.ts';
import { describeGaps, titleOf } from '../report/wording.ts';
import { isUnpinned } from './cluster-key.ts';
import { isSameContext, type Connection } from './connections.ts';
import { showFailure } from './failures.ts';
import { withProgress } from './progress.ts';
import { askToPick } from './prompts.ts';
import type { Services } from './services.ts';
import { connectParams } from './settings.ts';
import type { TargetState } from './targets.ts';

const CRASH: ErrorData = {
  kind: 'unavailable',
  message: 'The Flotsam server stopped unexpectedly.',
  fix: 'If a sweep was running, History shows how far it got.',
};

/** Opens, scans and closes connections. What goes wrong with one stays in its own row, and stops no other. */
export class Connector implements vscode.Disposable {
  private readonly stopListener: vscode.Disposable;

  constructor(private readonly services: Services) {
    this.stopListener = services.server.onDidStop(({ crashed }) => this.onServerStop(crashed));
  }

  /** Choosing what is already connected replaces it, so that a renewed login or a changed file is read. */
  async connect(chosen: ConnectOptions): Promise<void> {
    const { connections } = this.services;
    assertAllowed(chosen);
    await connections.recalled;
    // The user has passed over the offer to restore them.
    if (connections.wanted().length === 0) for (const { id } of connections.all()) connections.remove(id);
    const connection = connections.add(chosen);
    await this.reconnect({ ...connection, chosen }, connection.status === 'remembered');
  }

  /** Connects anew, with the settings and the sign-in as they are now, and scans. It reports its own failure. */
  async reconnect({ id, chosen, title }: Connection, isNew = false): Promise<void> {
    const { connections, targets, sweeps } = this.services;
    const before = connections.find(id);
    if (!before || before.status === 'connecting') return;
    try {
      if (before.target) sweeps.assertIdle(before.target.id);
    } catch (error) {
      this.report(title, error);
      return;
    }
    try {
      connections.set(id, { status: 'connecting', chosen });
      if (before.target) await targets.disconnect(before.target.id);
      const target = await this.open(id, chosen);
      await this.adopt(id, target);
    } catch (error) {
      const isCancelled = error instanceof vscode.CancellationError;
      // Files that never opened are no cluster to keep in sight.
      if (isNew && (isCancelled || chosen.from)) connections.remove(id);
      else connections.set(id, isCancelled ? { status: 'closed' } : { status: 'failed', failure: errorDataOf(error) });
      this.report(title, error);
    }
  }

  /** One that is not open, or does not know its cluster, is connected first. It reports its own failure. */
  async scan(connection: Connection): Promise<void> {
    const { target } = connection;
    await (target && !isUnpinned(target.target) ? this.scanTarget(target) : this.reconnect(connection));
  }

  async disconnect({ id, target }: Connection): Promise<void> {
    const { connections, targets, sweeps } = this.services;
    if (target) sweeps.assertIdle(target.id);
    connections.remove(id);
    if (target) await targets.disconnect(target.id);
  }

  async restartServer(): Promise<void> {
    const { server, connections, targets, sweeps } = this.services;
    // One that has been told to stop may be just what hangs.
    for (const { id } of targets.all()) if (sweeps.of(id)?.status === 'running') sweeps.assertIdle(id);
    await server.stop();
    await server.start();
    await Promise.all(connections.wanted().map((connection) => this.reconnect(connection)));
  }

  dispose(): void {
    this.stopListener.dispose();
  }

  private async open(id: string, chosen: ConnectOptions): Promise<TargetState> {
    const { connections, targets } = this.services;
    assertAllowed(chosen);
    const connecting = `Connecting to ${connections.find(id)?.title ?? ''}`;
    const title = chosen.demo ? 'Starting the demo' : chosen.from ? 'Reading the files' : connecting;
    try {
      return await withProgress(title, (options) => targets.connect(connectParams(chosen), options));
    } catch (error) {
      if (!(error instanceof ChoiceNeeded) || error.choices.length === 0) throw error;
      const items = error.choices.map((label) => ({ label }));
      const choice = await askToPick(items, { title: error.message });
      if (choice === undefined) throw new vscode.CancellationError();
      const narrowed = { ...chosen, [error.option]: choice.label };
      connections.set(id, { status: 'connecting', chosen: narrowed });
      return this.open(id, narrowed);
    }
  }

  /** A context that was already connected by another route keeps its row, and takes the new route. */
  private async adopt(id: string, target: TargetState): Promise<void> {
    const { connections, targets, sweeps, log } = this.services;
    const connection = connections.find(id);
    const twin = connections.all().find((each) => each.target && isSameContext(each.target, target));
    if (twin) connections.remove(id);
    if (!connection || (twin?.target && sweeps.isApplying(twin.target.id))) return targets.disconnect(target.id);

    const title = titleOf(target);
    connections.set(twin?.id ?? id, { status: 'open', chosen: connection.chosen, title, targetId: target.id });
    if (twin?.target) await targets.disconnect(twin.target.id);
    const variables = Object.entries(target.demo?.env ?? {}).map(([name, value]) => `${name}=${shellWord(value)}`);
    log.info(
      target.demo ? `To reach the sandbox of ${target.label}: export ${variables.join(' ')}` : `Connected to ${title}.`,
    );
    await this.scanTarget(target);
  }

  private async scanTarget(target: TargetState): Promise<void> {
    const { id: targetId } = target;
    const title = titleOf(target);
    try {
      const { targets } = this.services;
      const { sources } = await withProgress(`Scanning ${title}`, (options) => targets.scan(targetId, options));
      const [gap] = describeGaps(sources.filter((source) => source.signedOut));
      if (gap) throw new TargetError({ kind: 'signed-out', message: gap.problem, fix: gap.fix ?? '', targetId });
    } catch (error) {
      this.report(title, error);
    }
  }

  private report(title: string, error: unknown): void {
    showFailure(error, this.services, title);
  }

  private onServerStop(crashed: boolean): void {
    const { connections } = this.services;
    for (const { id, status } of connections.all()) {
      if (status === 'open') connections.set(id, crashed ? { status: 'failed', failure: CRASH } : { status: 'closed' });
    }
    if (crashed) void this.reportCrash();
  }

  private async reportCrash(): Promise<void> {
    const message = explainError(errorFrom(CRASH));
    this.services.log.error(message);
    const commands = { 'Restart Server': 'flotsam.restartServer', 'Show Log': 'flotsam.showLog' };
    const answer = await vscode.window.showErrorMessage(message, 'Restart Server', 'Show Log');
    if (answer) await vscode.commands.executeCommand(commands[answer]);
  }
}

/** A command that is hidden can still be run, so hiding it is not enough. */
export function assertTrusted(): void {
  if (!vscode.workspace.isTrusted) throw new UserError(...UNTRUSTED);
}

function assertAllowed({ demo, from }: ConnectOptions): void {
  if (!demo && !from) assertTrusted();
}
