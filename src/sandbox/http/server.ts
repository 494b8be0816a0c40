import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import type { Handler, Reply, Request } from './messages.ts';
import type { Traffic } from './traffic.ts';

const LOOPBACK = '127.0.0.1';

export interface Listener {
  url: string;
  /** Cuts every connection, and each new one until the undo is called. It keeps its port. */
  disconnect(): () => void;
  close(): Promise<void>;
}

/** Serves a handler on a free loopback port, through the log and faults of `traffic`. */
export async function listen(
  handler: Handler,
  traffic: Traffic,
  tls?: { key: string; cert: string },
): Promise<Listener> {
  const server = tls ? https.createServer(tls) : http.createServer();
  // On a busy machine, closing idle connections races with the client's next request on them.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, LOOPBACK), 'listening');
  const url = `${tls ? 'https' : 'http'}://${LOOPBACK}:${(server.address() as AddressInfo).port}`;

  server.on('request', (incoming: http.IncomingMessage, response: http.ServerResponse) => {
    read(incoming, url)
      .then((request) => traffic.pass(request, handler))
      .then((outcome) => {
        if (outcome === 'drop') response.destroy();
        else if (outcome !== 'hang') send(response, outcome);
      })
      .catch((error: unknown) => send(response, { status: 500, body: `The sandbox failed: ${String(error)}` }));
  });

  return {
    url,
    disconnect: () => {
      const refuse = (socket: Socket): void => void socket.destroy();
      server.on('connection', refuse).on('secureConnection', refuse).closeAllConnections();
      return () => void server.off('connection', refuse).off('secureConnection', refuse);
    },
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}

async function read(incoming: http.IncomingMessage, origin: string): Promise<Request> {
  const url = new URL(origin + (incoming.url ?? '/'));
  return {
    method: incoming.method ?? 'GET',
    path: decodeURIComponent(url.pathname),
    query: url.searchParams,
    headers: incoming.headers,
    body: await text(incoming),
    origin,
  };
}

function send(response: http.ServerResponse, { status, headers, body, stream }: Reply): void {
  if (stream) {
    // A client that has already left would never be seen to close.
    if (response.destroyed) return;
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).flushHeaders();
    stream(response);
    return;
  }
  const isText = typeof body === 'string';
  const type = body === undefined ? {} : { 'content-type': isText ? 'text/plain; charset=utf-8' : 'application/json' };
  response.writeHead(status, { ...type, ...headers });
  response.end(isText || body === undefined ? body : JSON.stringify(body));
}
