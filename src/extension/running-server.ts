import * as vscode from 'vscode';
import {
  CloseAction,
  ErrorAction,
  LanguageClient,
  LSPErrorCodes,
  ResponseError,
  RevealOutputChannelOn,
} from 'vscode-languageclient/node.js';
import { messageOf, UserError } from '../common/errors.ts';
import { describeRequest } from '../common/request-log.ts';
import { joinAnswer, type AnswerChunk } from '../protocol/chunks.ts';
import { errorDataOf, errorFrom, type ErrorData } from '../protocol/errors.ts';
import {
  POLICY_PLACES_CHANGED,
  REQUEST_LOG_CHANGED,
  TRUST_GRANTED,
  type ClientRequests,
  type InitializationOptions,
  type Method,
  type Notifications,
  type Params,
  type ResultOf,
} from '../protocol/messages.ts';
import { plainText } from '../report/escape.ts';
import type { CallOptions } from './call-options.ts';
import { DOCUMENT_SELECTOR } from './document-selector.ts';
import { showPrompt } from './plugin-prompt.ts';
import { policyPlaces } from './settings.ts';
import { microsoftToken } from './sign-in.ts';

/** A stopped sweep gives requests in flight 15 s to report back. */
const SHUTDOWN_LIMIT_MS = 20_000;

interface Listeners {
  onCrash: () => void;
  onTargetChanged: (targetId: string) => void;
  onScanDue: (targetId: string) => void;
}

/** One server process, and the calls to it that are in flight. */
export class RunningServer {
  private readonly calls = new Map<number, CallOptions & { chunks: AnswerChunk[] }>();
  private lastCall = 0;
  private readonly workspaceListeners: vscode.Disposable;

  private constructor(
    private readonly client: LanguageClient,
    private readonly log: vscode.LogOutputChannel,
  ) {
    const sendPlaces = (): Promise<void> => client.sendNotification(POLICY_PLACES_CHANGED, policyPlaces());
    this.workspaceListeners = vscode.Disposable.from(
      vscode.workspace.onDidGrantWorkspaceTrust(() => client.sendNotification(TRUST_GRANTED)),
      vscode.workspace.onDidChangeWorkspaceFolders(sendPlaces),
      log.onDidChangeLogLevel(() => client.sendNotification(REQUEST_LOG_CHANGED, { logsRequests: logsRequests(log) })),
      vscode.workspace.onDidChangeConfiguration(
        (event) => event.affectsConfiguration('flotsam.policy') && sendPlaces(),
      ),
    );
  }

  static async start(module: string, log: vscode.LogOutputChannel, listeners: Listeners): Promise<RunningServer> {
    const client = new LanguageClient(
      'flotsam',
      'Flotsam',
      {
        command: process.execPath,
        args: ['--no-deprecation', module],
        // Not the workspace's folder, where Windows would look for a credential helper first.
        options: { cwd: vscode.Uri.joinPath(vscode.Uri.file(module), '..').fsPath, env: serverEnvironment() },
      },
      {
        documentSelector: DOCUMENT_SELECTOR,
        outputChannel: log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationOptions: (): InitializationOptions => ({
          isTrusted: vscode.workspace.isTrusted,
          policyPlaces: policyPlaces(),
          logsRequests: logsRequests(log),
        }),
        errorHandler: {
          error: () => ({ action: ErrorAction.Continue, handled: true }),
          // A restart would come back with no connections, so it is the user's to ask for.
          closed: () => {
            server.workspaceListeners.dispose();
            listeners.onCrash();
            return { action: CloseAction.DoNotRestart, handled: true };
          },
        },
      },
    );
    const server: RunningServer = new RunningServer(client, log);
    server.listen(listeners);
    await client.start();
    return server;
  }

  async request<M extends Method>(method: M, params: Params<M>, options: CallOptions): Promise<ResultOf<M>> {
    const call = ++this.lastCall;
    const chunks: AnswerChunk[] = [];
    this.calls.set(call, { ...options, chunks });
    try {
      const rest = options.cancel
        ? await this.client.sendRequest<ResultOf<M>>(method, { ...params, call }, options.cancel)
        : await this.client.sendRequest<ResultOf<M>>(method, { ...params, call });
      return joinAnswer(rest, chunks);
    } catch (error) {
      throw errorOf(error);
    } finally {
      this.calls.delete(call);
    }
  }

  stop(): Promise<void> {
    this.workspaceListeners.dispose();
    return this.client.dispose(SHUTDOWN_LIMIT_MS);
  }

  private listen({ onTargetChanged, onScanDue }: Listeners): void {
    const on = <N extends keyof Notifications>(method: N, handler: (params: Notifications[N]) => void): void => {
      this.client.onNotification(method, handler);
    };
    on('flotsam/progress', ({ call, message }) => this.calls.get(call)?.onProgress?.(message));
    on('flotsam/sweepEvents', ({ call, events }) => this.calls.get(call)?.onEvents?.(events));
    on('flotsam/targetChanged', ({ targetId }) => onTargetChanged(targetId));

    on('flotsam/scanDue', ({ targetId }) => onScanDue(targetId));
    on('flotsam/requestSent', (request) => this.log.debug(plainText(describeRequest(request))));
    this.client.onRequest('flotsam/chunk', (chunk: ClientRequests['flotsam/chunk']['params']) => {
      this.calls.get(chunk.call)?.chunks.push(chunk);
      return null;
    });
    this.client.onRequest('flotsam/prompt', showPrompt);
    this.client.onRequest('flotsam/token', (request: ClientRequests['flotsam/token']['params']) =>
      microsoftToken(request).catch(
        (error: unknown) => new ResponseError(LSPErrorCodes.RequestFailed, messageOf(error), errorDataOf(error)),
      ),
    );
  }
}

function logsRequests({ logLevel }: vscode.LogOutputChannel): boolean {
  return logLevel === vscode.LogLevel.Debug || logLevel === vscode.LogLevel.Trace;
}

/** The editor's own executable runs the server, so the user needs no Node. */
function serverEnvironment(): NodeJS.ProcessEnv {
  return { ...process.env, ELECTRON_RUN_AS_NODE: '1' };
}

function errorOf(error: unknown): Error {
  const { code, data } = error instanceof ResponseError ? (error as ResponseError<ErrorData | undefined>) : {};
  if (code === LSPErrorCodes.RequestCancelled) return new vscode.CancellationError();
  if (data) return errorFrom(data);
  return new UserError(
    'unavailable',
    `The server did not answer: ${messageOf(error)}.`,
    'Run Flotsam: Restart Server.',
  );
}
