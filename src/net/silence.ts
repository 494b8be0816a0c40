import type { Readable } from 'node:stream';
import { unlessAborted, widelyShared } from './signals.ts';

/** The share of the limit that a server gets to show life, once it has let a request time out. */
const SECOND_CHANCE = 0.1;
/** The share of the limit for which it is then not asked at all: enough for the rest of a scan to pass it over. */
const PAUSE = 0.25;

/** A server stayed silent. Its code is none of Node's, so that no SDK takes it for a reason to try again. */
export class NoAnswer extends Error {
  readonly code = 'TIMEOUT';

  constructor() {
    super('it did not answer in time');
  }
}

/** Sends one request, and calls `heard` whenever a part of the reply arrives. */
type Send<T> = (signal: AbortSignal, heard: () => void) => Promise<T>;

/**
 * Limits how long one server may stay silent, and never how long a reply takes while it keeps arriving.
 * A scan reads in stages, so a limit for each request alone would be waited out once for every stage.
 */
export class SilenceLimit {
  private doubtedUntil = 0;
  private pausedUntil = 0;

  constructor(private readonly limitMs: number) {}

  /** Throws `NoAnswer` when the time is up. */
  async within<T>(send: Send<T>, signal?: AbortSignal): Promise<T> {
    if (performance.now() < this.pausedUntil) throw new NoAnswer();
    const request = new AbortController();
    const cancel = (): void => request.abort(signal?.reason);
    let timer: NodeJS.Timeout | undefined;
    let isOver = false;
    const wait = (ms: number, then: () => void): void => {
      clearTimeout(timer);
      if (!isOver) timer = setTimeout(then, ms);
    };
    const giveUp = (): void => {
      this.doubtedUntil = performance.now() + this.limitMs;
      request.abort(new NoAnswer());
    };
    const endSecondChance = (): void => {
      // Its answer to any other request counts.
      if (this.doubtedUntil === 0) {
        wait(this.limitMs * (1 - SECOND_CHANCE), giveUp);
        return;
      }
      this.pausedUntil = performance.now() + this.limitMs * PAUSE;
      giveUp();
    };
    const heard = (): void => {
      this.doubtedUntil = this.pausedUntil = 0;
      wait(this.limitMs, giveUp);
    };

    if (performance.now() < this.doubtedUntil) wait(this.limitMs * SECOND_CHANCE, endSecondChance);
    else wait(this.limitMs, giveUp);
    if (signal?.aborted) cancel();
    widelyShared(signal)?.addEventListener('abort', cancel);
    try {
      // An SDK that is unpacking a body may not notice that its request has ended.
      const reply = await unlessAborted(send(request.signal, heard), request.signal);
      heard();
      return reply;
    } catch (error) {
      throw request.signal.reason instanceof NoAnswer ? request.signal.reason : error;
    } finally {
      isOver = true;
      clearTimeout(timer);
      signal?.removeEventListener('abort', cancel);
    }
  }

  /** Lets the next request leave, whatever became of the last. */
  resume(): void {
    this.pausedUntil = 0;
  }
}

/** The whole body of a reply whose headers have just come. */
export async function readBody(body: Readable, heard: () => void = () => undefined): Promise<Buffer> {
  const chunks: Buffer[] = [];
  heard();
  for await (const chunk of body) {
    heard();
    chunks.push(chunk as Buffer);
  }
  return Buffer.concat(chunks);
}
