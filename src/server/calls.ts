import { LSPErrorCodes, ResponseError, type CancellationToken, type Connection } from 'vscode-languageserver/node.js';
import type * as z from 'zod';
import { messageOf, UserError } from '../common/errors.ts';
import { describeMalformed } from '../common/malformed.ts';
import { sentenceOf } from '../common/next-step.ts';
import type { SweepEvent } from '../engine/sweep/result.ts';
import { splitAnswer } from '../protocol/chunks.ts';
import { errorDataOf } from '../protocol/errors.ts';
import type { Method, Notifications, OfCall, OfTarget, Params, ResultOf } from '../protocol/messages.ts';
import { PARAMS } from './params.ts';

/** A sweep raises thousands of events a second, and nobody reads faster than this. */
const EVENT_INTERVAL_MS = 100;
const MAX_EVENTS_PER_MESSAGE = 500;

/** One running request. */
export interface Call {
  /** Fires when the client cancels. */
  signal: AbortSignal;
  progress: (message: string) => void;
  onEvent: (event: SweepEvent) => void;
}

/** Serves one request: validates its params, and turns what it throws into a `ErrorData`. */
export function serve<M extends Method>(
  connection: Connection,
  method: M,
  handler: (params: Params<M>, call: Call) => ResultOf<M> | Promise<ResultOf<M>>,
): void {
  connection.onRequest(method, async (raw: Partial<OfCall & OfTarget> | undefined, token: CancellationToken) => {
    const cancelled = new AbortController();
    if (token.isCancellationRequested) cancelled.abort();
    token.onCancellationRequested(() => cancelled.abort());
    const updates = new Updates(connection, raw?.call);
    try {
      const { progress, onEvent } = updates;
      const answer = await handler(validate(method, raw), { signal: cancelled.signal, progress, onEvent });
      updates.flush();
      return raw?.call === undefined ? answer : await sendChunks(connection, raw.call, answer);
    } catch (error) {
      updates.flush();
      if (cancelled.signal.aborted || (error as Error).name === 'AbortError')
        return new ResponseError(LSPErrorCodes.RequestCancelled, 'Cancelled.');
      if (!(error instanceof UserError)) connection.console.error((error as Error).stack ?? messageOf(error));
      const failure = { ...errorDataOf(error), targetId: raw?.targetId };
      return new ResponseError(LSPErrorCodes.RequestFailed, `${failure.message} ${sentenceOf(failure.fix)}`, failure);
    }
  });
}

export function notify<N extends keyof Notifications>(
  connection: Connection,
  method: N,
  params: Notifications[N],
): void {
  try {
    connection.sendNotification(method, params).catch(() => undefined);
  } catch {
    // The editor has gone. A sweep must still get to close its journal.
  }
}

function validate<M extends Method>(method: M, raw: unknown): Params<M> {
  const schema: z.ZodType<Params<M>> = PARAMS[method];
  const parsed = schema.safeParse(raw ?? {});
  if (parsed.success) return parsed.data;
  const message = `The params of ${method} are wrong: ${describeMalformed(parsed.error)}.`;
  throw new UserError('input', message, 'Check that the client and the server are of the same release.');
}

/** Each chunk waits for the last to be taken in, so that the editor does other work in between. */
async function sendChunks(connection: Connection, call: number, answer: unknown): Promise<unknown> {
  const { rest, chunks } = splitAnswer(answer);
  for (const chunk of chunks) await connection.sendRequest('flotsam/chunk', { call, ...chunk });
  return rest;
}

/** Tells the client how one call is going, if it asked. */
class Updates {
  private readonly events: SweepEvent[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly call: number | undefined,
  ) {}

  readonly progress = (message: string): void => {
    if (this.call !== undefined) notify(this.connection, 'flotsam/progress', { call: this.call, message });
  };

  readonly onEvent = (event: SweepEvent): void => {
    if (this.call === undefined) return;
    this.events.push(event);
    this.timer ??= setTimeout(() => this.flush(), EVENT_INTERVAL_MS);
  };

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    while (this.call !== undefined && this.events.length > 0) {
      const events = this.events.splice(0, MAX_EVENTS_PER_MESSAGE);
      notify(this.connection, 'flotsam/sweepEvents', { call: this.call, events });
    }
  }
}
