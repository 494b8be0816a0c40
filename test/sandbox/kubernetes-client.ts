import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { request } from 'node:https';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { parseJson } from '../../src/sandbox/json.ts';
import type { KubeObject } from '../../src/sandbox/kubernetes/objects.ts';

/** An object, a list or a Status, whichever the server sent. */
export interface Body extends KubeObject {
  metadata: KubeObject['metadata'] & { continue?: string };
  items: KubeObject[];
}

export interface Answer {
  status: number;
  text: string;
  /** Undefined at run time when the reply is not JSON. */
  body: Body;
}

export interface SendOptions {
  token?: string;
  headers?: Record<string, string>;
}

/** A PATCH is sent as a JSON patch if its body is an array, and otherwise as a merge patch. */
export type Send = (method: string, path: string, body?: unknown, options?: SendOptions) => Promise<Answer>;

/** A client that adds nothing, so that tests see what is on the wire. */
export function bareClient(server: { url: string; ca: string; token: string }): Send {
  return async (method, path, body, { token = server.token, headers } = {}) => {
    const payload = body === undefined ? '' : JSON.stringify(body);
    const patchType = Array.isArray(body) ? 'application/json-patch+json' : 'application/merge-patch+json';
    const sent = request(server.url + path, {
      method,
      ca: server.ca,
      headers: {
        authorization: `Bearer ${token}`,
        'content-type': method === 'PATCH' ? patchType : 'application/json',
        'content-length': Buffer.byteLength(payload),
        ...headers,
      },
    }).end(payload);
    const [response] = (await once(sent, 'response')) as [IncomingMessage];
    const answer = await text(response);
    return { status: response.statusCode ?? 0, text: answer, body: parseJson(answer) as Body };
  };
}

export interface WatchEvent {
  type: string;
  object: KubeObject;
}

export interface OpenWatch {
  status: number;
  /** What has arrived so far. */
  events: WatchEvent[];
  /** Whether the server finished the reply, or the connection was cut. */
  ended: Promise<'finished' | 'cut'>;
  close(): void;
}

export type OpenWatchAt = (path: string, headers?: Record<string, string>) => Promise<OpenWatch>;

/** Resolves once the reply's headers are in. */
export function bareWatcher(server: { url: string; ca: string; token: string }): OpenWatchAt {
  return async (path, headers) => {
    const options = { ca: server.ca, headers: { authorization: `Bearer ${server.token}`, ...headers } };
    const sent = request(server.url + path, options).end();
    const [response] = (await once(sent, 'response')) as [IncomingMessage];
    const events: WatchEvent[] = [];
    const ended = new Promise<'finished' | 'cut'>((resolve) => {
      createInterface(response)
        .on('line', (line) => events.push(JSON.parse(line) as WatchEvent))
        .on('error', () => resolve('cut'))
        .on('close', () => resolve(response.complete ? 'finished' : 'cut'));
    });
    return { status: response.statusCode ?? 0, events, ended, close: () => sent.destroy() };
  };
}
