import * as z from 'zod';
import { codeOf } from '../../../common/errors.ts';
import { parseJson } from '../../../common/json.ts';
import { describeMalformed } from '../../../common/malformed.ts';
import { formatDuration, parseTime, SECOND } from '../../../common/time.ts';
import { seenItems, type Reading } from '../../../engine/model/source.ts';
import type { KubeObject, KubeSource } from '../object.ts';
import { failureOfError, failureOfReply, type KubeFailure } from './failures.ts';
import { queryOf, type ApiReader } from './reader.ts';
import type { ApiReply, KubeTransport } from './transport.ts';

const GONE = 410;

const eventSchema = z.object({
  type: z.enum(['ADDED', 'MODIFIED', 'DELETED', 'BOOKMARK', 'ERROR']),
  object: z.unknown(),
});
const bookmarkSchema = z.object({ metadata: z.object({ resourceVersion: z.string() }) });
const errorSchema = z.object({ code: z.number() });

export type StreamEvent<T> =
  | { type: 'ADDED' | 'MODIFIED' | 'DELETED'; object: T; version: string | undefined }
  | { type: 'BOOKMARK'; version: string };

export interface StreamRequest<T> {
  /** The resourceVersion to go on from. */
  from: string;
  /** The server is asked to end the stream after this. */
  lastsMs: number;
  /** A stream that is silent for this long has been dropped. */
  silenceLimitMs: number;
  signal: AbortSignal;
  onOpen(serverTime: number | undefined): void;
  onEvent(event: StreamEvent<T>): void;
}

export type StreamEnd =
  /** The server ended it, so all that it sent has arrived. */
  | { type: 'ended' }
  /** `broken` can be resumed. After `lost`, only a new list tells how things stand. */
  | { type: 'broken' | 'silent' | 'lost'; failure: KubeFailure };

/** The resourceVersions that the server's store, and one object of a type, had reached. */
export interface Probe {
  store: string;
  object: string | undefined;
}

/** The requests of a watch. Each reports failure as a value. */
export class WatchClient {
  constructor(
    private readonly transport: KubeTransport,
    private readonly reader: ApiReader,
  ) {}

  async list<T extends KubeObject>(
    source: KubeSource<T>,
    signal: AbortSignal,
  ): Promise<{ reading: Reading<T>; version?: string }> {
    let version: string | undefined;
    const reading = await this.reader.list(source, { signal, onVersion: (each) => (version = each) });
    return { reading, version };
  }

  /** A consistent read of one object. Nothing if the type is no longer served. */
  async probe(source: KubeSource, signal: AbortSignal): Promise<Probe | KubeFailure | undefined> {
    let store: string | undefined;
    const onVersion = (each: string): void => void (store = each);
    const reading = await this.reader.list(source, { signal, pageSize: 1, enough: () => true, onVersion });
    if (store !== undefined) return { store, object: seenItems(reading)[0]?.metadata.resourceVersion };
    if (reading.status === 'ok' || reading.status === 'absent') return undefined;
    return reading.status === 'partial' ? { ...reading, status: 'failed' } : reading;
  }

  async stream<T extends KubeObject>(source: KubeSource<T>, request: StreamRequest<T>): Promise<StreamEnd> {
    const { transport } = this;
    const { type } = source;
    const query = queryOf(type, {
      watch: '1',
      resourceVersion: request.from,
      allowWatchBookmarks: 'true',
      timeoutSeconds: String(Math.ceil(request.lastsMs / SECOND)),
    });
    const path = `${this.reader.pathOf(type, { namespace: type.namespace })}?${query.toString()}`;
    try {
      const reply = await transport.open({ path, signal: request.signal }, request.silenceLimitMs);
      if (reply.response.statusCode !== 200) return this.endOf(await transport.collect(reply));
      request.onOpen(parseTime(reply.response.headers.date));
      let rest = '';
      for await (const chunk of reply.body.setEncoding('utf8')) {
        const lines = (rest + (chunk as string)).split('\n');
        rest = lines.pop() ?? '';
        for (const line of lines) {
          const end = this.take(source, line, request);
          if (end) return end;
        }
      }
      return (rest && this.take(source, rest, request)) || { type: 'ended' };
    } catch (error) {
      const failure = failureOfError(error, transport.access);
      if (codeOf(error) !== 'ETIMEDOUT') return { type: 'broken', failure };
      const silence = `The watch was silent for ${formatDuration(request.silenceLimitMs)}, past the time at which the server ends it.`;
      return { type: 'silent', failure: { ...failure, error: `${silence} Its connection has been dropped.` } };
    }
  }

  /** Hands on one line of a stream, unless it ends the stream. */
  private take<T extends KubeObject>(
    source: KubeSource<T>,
    line: string,
    request: StreamRequest<T>,
  ): StreamEnd | undefined {
    if (line.trim() === '') return undefined;
    let event: StreamEvent<T>;
    try {
      const { type, object } = eventSchema.parse(parseJson(line));
      if (type === 'ERROR') return this.endOf({ status: errorSchema.parse(object).code, body: object });
      if (type === 'BOOKMARK') event = { type, version: bookmarkSchema.parse(object).metadata.resourceVersion };
      else {
        const parsed = source.parse(object);
        event = { type, object: parsed, version: parsed.metadata.resourceVersion };
      }
    } catch (error) {
      const problem = `An event of the watch had an unexpected shape (${describeMalformed(error)}).`;
      const fix = 'Check that nothing alters the objects on their way, such as a proxy.';
      return { type: 'lost', failure: { status: 'failed', error: problem, fix } };
    }
    request.onEvent(event);
    return undefined;
  }

  private endOf(reply: ApiReply): StreamEnd {
    if (reply.status !== GONE) return { type: 'broken', failure: failureOfReply(reply, this.transport.access) };
    const error = 'The server no longer has the changes since the last that the watch saw, as after a restart.';
    return { type: 'lost', failure: { status: 'failed', error, fix: 'Nothing needs doing: it is listed again.' } };
  }
}
