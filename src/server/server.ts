import {
  CancellationTokenSource,
  createConnection,
  ProposedFeatures,
  ResponseError,
  type Connection,
} from 'vscode-languageserver/node.js';
import type { Prompt } from '../app/index.ts';
import { messageOf, UserError } from '../common/errors.ts';
import { TRUST_GRANTED, type ClientRequests, type ErrorData, type InitializationOptions } from '../protocol/messages.ts';
import { notify } from './calls.ts';
import { registerDocumentFeatures } from './documents/features.ts';
import { servePlans } from './plans.ts';
import { Sessions, type TokenPrompt } from './sessions.ts';
import { serveTargets } from './targets.ts';

/** Serves LSP on stdin and stdout until the client ends the process. */
export function startServer(): void {
  const connection = createConnection(ProposedFeatures.all, process.stdin, process.stdout);
  const sessions = new Sessions(process.env, tokenPrompt(connection), (prompt) => void relay(connection, prompt));
  const initializeDocuments = registerDocumentFeatures(connection, sessions);

  serveTargets(connection, sessions);
  servePlans(connection, sessions);

  connection.onInitialize((params) => {
    // An editor without workspace trust is as trusted as the command line.
    sessions.isTrusted = (params.initializationOptions as InitializationOptions | null | undefined)?.isTrusted ?? true;
    return { capabilities: initializeDocuments(params), serverInfo: { name: 'flotsam' } };
  });
  connection.onNotification(TRUST_GRANTED, () => {
    sessions.isTrusted = true;
  });
  sessions.onDidChange((targetId) => notify(connection, 'flotsam/targetChanged', { targetId }));
  connection.onShutdown(async () => {
    await Promise.all(sessions.all().map(({ id }) => sessions.close(id)));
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

function tokenPrompt(connection: Connection): TokenPrompt {
  return async (request) => {
    try {
      return await connection.sendRequest<string>('flotsam/token', request);
    } catch (error) {
      const failure = error instanceof ResponseError ? (error.data as ErrorData | undefined) : undefined;
      throw new UserError('signed-out', failure?.message ?? messageOf(error), failure?.fix ?? 'Sign in, then scan.');
    }
  };
}
