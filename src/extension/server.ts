import * as vscode from 'vscode';
import type { ResultOf, Method, Params } from '../protocol/messages.ts';
import type { CallOptions } from './call-options.ts';
import type { RunningServer } from './running-server.ts';

/** The language server, which is started by the first thing that needs it. */
export class Server implements vscode.Disposable {
  private running: Promise<RunningServer> | undefined;
  private readonly stopped = new vscode.EventEmitter<{ crashed: boolean }>();
  private readonly targetChanged = new vscode.EventEmitter<string>();

  private readonly scanDue = new vscode.EventEmitter<string>();
  /** Its connections and plans have gone with it. */
  readonly onDidStop = this.stopped.event;
  readonly onDidChangeTarget = this.targetChanged.event;
  readonly onScanDue = this.scanDue.event;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {}

  /** Throws a `UserError`, or a `vscode.CancellationError` if it was cancelled. */
  async request<M extends Method>(method: M, params: Params<M>, options: CallOptions = {}): Promise<ResultOf<M>> {
    return (await this.start()).request(method, params, options);
  }

  start(): Promise<RunningServer> {
    this.running ??= this.launch().catch((error: unknown) => {
      this.running = undefined;
      throw error;
    });
    return this.running;
  }

  async stop(): Promise<void> {
    const running = this.running;
    if (!running) return;
    this.running = undefined;
    await running.then((server) => server.stop()).catch((error: unknown) => this.log.warn(String(error)));
    this.stopped.fire({ crashed: false });
  }

  dispose(): void {
    this.stopped.dispose();
    this.targetChanged.dispose();
    this.scanDue.dispose();
  }

  private async launch(): Promise<RunningServer> {
    // Loading the LSP client would take most of the activation.
    const { RunningServer } = await import('./running-server.ts');
    return RunningServer.start(this.context.asAbsolutePath('dist/server.js'), this.log, {
      onTargetChanged: (targetId) => this.targetChanged.fire(targetId),
      onScanDue: (targetId) => this.scanDue.fire(targetId),
      onCrash: () => {
        this.running = undefined;
        this.stopped.fire({ crashed: true });
      },
    });
  }
}
