import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { CancellationToken, createMessageConnection } from 'vscode-languageserver/node.js';
import type { SweepEvent } from '../../src/engine/sweep/result.ts';
import { joinAnswer, type AnswerChunk } from '../../src/protocol/chunks.ts';
import type { ClientRequests, ConnectParams, Method, Params, ResultOf } from '../../src/protocol/messages.ts';
import { isolatedEnv } from '../support/session.ts';

const SERVER = fileURLToPath(new URL('../../dist/server.js', import.meta.url));

type TokenParams = ClientRequests['flotsam/token']['params'];

interface ClientOptions {
  isTrusted?: boolean;
  token?: (request: TokenParams) => string;
}

/** The built server in a process of its own, spoken to over JSON-RPC as the extension does. */
export async function startClient(
  env: Record<string, string | undefined>,
  { isTrusted = true, token }: ClientOptions = {},
) {
  const child = spawn(process.execPath, [SERVER], { env: isolatedEnv(env), stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const rpc = createMessageConnection(child.stdout, child.stdin);
  onTestFinished(async () => {
    rpc.dispose();
    child.kill();
    await exited;
  });

  const chunks: (AnswerChunk & { call: number })[] = [];
  const events: SweepEvent[] = [];
  const progress: string[] = [];
  const tokenRequests: TokenParams[] = [];
  rpc.onRequest('flotsam/chunk', (chunk) => void chunks.push(chunk));
  rpc.onRequest('flotsam/token', (request) => {
    tokenRequests.push(request);
    if (!token) throw new Error('The user declined.');
    return token(request);
  });
  rpc.onNotification('flotsam/sweepEvents', (params) => void events.push(...params.events));
  rpc.onNotification('flotsam/progress', ({ message }) => void progress.push(message));
  rpc.listen();
  await rpc.sendRequest('initialize', {
    processId: null,
    rootUri: null,
    capabilities: {},
    initializationOptions: { isTrusted },
  });
  await rpc.sendNotification('initialized', {});

  let calls = 0;
  async function request<M extends Method>(method: M, params: Params<M>, cancel = CancellationToken.None) {
    const call = ++calls;
    const rest = await rpc.sendRequest<ResultOf<M>>(method, { ...params, call }, cancel);
    return joinAnswer(
      rest,
      chunks.filter((chunk) => chunk.call === call),
    );
  }

  /** Connects and scans. */
  async function open(params: Partial<ConnectParams> = {}) {
    const info = await request('flotsam/connect', { options: {}, ...params });
    return { info, targetId: info.id, ...(await request('flotsam/scan', { targetId: info.id })) };
  }

  async function plan(targetId: string, of: Params<'flotsam/plan'>['of'] = { type: 'sweep' }) {
    const prepared = await request('flotsam/plan', { targetId, of });
    return { ...prepared, ref: { targetId, planId: prepared.planId } };
  }

  return { rpc, request, open, plan, chunks, events, progress, tokenRequests, exited };
}
