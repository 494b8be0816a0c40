import type { IncomingHttpHeaders, ServerResponse } from 'node:http';

export interface Request {
  method: string;
  /** Percent-decoded, without the query. */
  path: string;
  query: URLSearchParams;
  headers: IncomingHttpHeaders;
  body: string;
  /** The server's own origin, for links in replies. */
  origin: string;
}

export interface Reply {
  status: number;
  headers?: Record<string, string>;
  /** A string is sent as it is (plain text unless `content-type` says otherwise); anything else as JSON. */
  body?: unknown;
  /** In place of a body: takes over the response once its headers are sent, to write JSON for as long as it likes. */
  stream?: (response: ServerResponse) => void;
}

export type Handler = (request: Request) => Reply | Promise<Reply>;

/** Thrown by a handler to answer at once. */
export class Refusal extends Error {
  constructor(readonly reply: Reply) {
    super(`HTTP ${reply.status}`);
  }
}

/** Runs a handler's step, turning a `Refusal` into its reply. */
export function replyOf(step: () => Reply): Reply {
  try {
    return step();
  } catch (error) {
    if (error instanceof Refusal) return error.reply;
    throw error;
  }
}

export function withHeaders(reply: Reply, headers: Record<string, string>): Reply {
  return { ...reply, headers: { ...headers, ...reply.headers } };
}

export function bearerToken(request: Request): string | undefined {
  return /^Bearer (.+)$/i.exec(request.headers.authorization ?? '')?.[1];
}
