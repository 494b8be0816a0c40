import {
  CancellationTokenSource,
  createConnection,
  ProposedFeatures,
  ResponseError,
  type Connection,
} from 'vscode-languageserver/node.js';
import { type Prompt, TargetRegistry } from '../app/index.ts';
import { messageOf, UserError } from '../common/errors.ts';
import type { ErrorData } from '../protocol/errors.ts';
import {
  REQUEST_LOG_CHANGED,
  TRUST_GRANTED,
  type ClientRequests,
  type InitializationOptions,
} from '../protocol/messages.ts';
import { notify } from './calls.ts';
import { registerDocumentFeatures } from './documents/features.ts';
import { servePlans } from './plans.ts';
import { servePolicies } from './policies.ts';
import { serveTargets } from './targets.ts';
import { serveWatches } from './watches.ts';

/** Serves LSP on stdin and stdout until the client ends the process. */
export function startServer(): void {
  const connection = createConnection(ProposedFeatures.all, process.stdin, process.stdout);
  let logsRequests = false;
  const registry = new TargetRegistry(process.env, {
    askForToken: (request) => askForToken(connection, request),
    showPrompt: (prompt) => void relay(connection, prompt),
    onScanDue: (targetId) => notify(connection, 'flotsam/scanDue', { targetId }),
    onRequest(request) {
      if (logsRequests) notify(connection, 'flotsam/requestSent', request);
    },
  });
  const initializeDocuments = registerDocumentFeatures(connection, registry);

  serveTargets(connection, registry);
  serveWatches(connection, registry);
  servePlans(connection, registry);
  servePolicies(connection, registry);

  connection.onInitialize((params) => {
    const options = params.initializationOptions as InitializationOptions | null | undefined;
    // An editor without workspace trust is as trusted as the command line.
    registry.isTrusted = options?.isTrusted ?? true;
    logsRequests = options?.logsRequests === true;
    return { capabilities: initializeDocuments(params), serverInfo: { name: 'flotsam' } };
  });
  connection.onNotification(TRUST_GRANTED, () => {
    registry.isTrusted = true;
  });
  connection.onNotification(REQUEST_LOG_CHANGED, (options: InitializationOptions) => {
    logsRequests = options.logsRequests === true;
  });
  registry.onDidChange((targetId) => notify(connection, 'flotsam/targetChanged', { targetId }));
  connection.onShutdown(async () => {
    await Promise.all(registry.all().map(({ id }) => registry.close(id)));
  });
  connection.listen();
}

async function relay(connection: Connection, { command, text, ended, cancel }: Prompt): Promise<void> {
  if (ended.aborted) return;
  const shown = new CancellationTokenSource();
  ended.addEventListener('abort', () => shown.cancel());
  try {
    type Reply = ClientRequests['flotsam/prompt']['result'];
    if ((await connection.sendRequest<Reply>('flotsam/prompt', { command, text }, shown.token)).cancelled) cancel();
  } catch {
    // A client that cannot show it leaves the plugin to its time limit.
  }
}

async function askForToken(
  connection: Connection,
  request: ClientRequests['flotsam/token']['params'],
): Promise<string> {
  try {
    return await connection.sendRequest<string>('flotsam/token', request);
  } catch (error) {
    const failure = error instanceof ResponseError ? (error.data as ErrorData | undefined) : undefined;
    throw new UserError('signed-out', failure?.message ?? messageOf(error), failure?.fix ?? 'Sign in, then scan.');
  }
}
