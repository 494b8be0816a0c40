import { codeOf } from '../common/errors.ts';
import type { RequestListener } from '../common/request-log.ts';

/** How to read one client's requests and replies. */
export interface WireFormat<Request, Response> {
  request(request: Request): { method: string; url: string | URL; operation?: string };
  response(response: Response, request: Request): { status: number; requestId?: string | null };
}

/** Decorates the one function through which a client sends. The time runs until the reply's headers have come, or more. */
export function logRequests<Request, Rest extends unknown[], Response>(
  send: (request: Request, ...rest: Rest) => Promise<Response>,
  format: WireFormat<Request, Response>,
  listener: RequestListener | undefined,
): (request: Request, ...rest: Rest) => Promise<Response> {
  if (!listener) return send;
  return async (request, ...rest) => {
    const startedAt = performance.now();
    const log = (status: number | string, requestId?: string | null): void => {
      const { method, url, operation } = format.request(request);
      const { origin, pathname } = new URL(url);
      const elapsedMs = Math.round(performance.now() - startedAt);
      listener({ method, address: origin + pathname, operation, status, elapsedMs, requestId: requestId ?? undefined });
    };
    const response = await send(request, ...rest).catch((error: unknown) => {
      // An error's message may quote the whole URL, or a header.
      log(`no reply (${codeOf(error) ?? (error instanceof Error ? error.name : 'error')})`);
      throw error;
    });
    const { status, requestId } = format.response(response, request);
    log(status, requestId);
    return response;
  };
}
