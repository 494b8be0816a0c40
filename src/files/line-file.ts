import { closeSync, fstatSync, openSync, readSync, type Stats } from 'node:fs';
import { setImmediate } from 'node:timers/promises';

const CHUNK_BYTES = 2 ** 18;
const LINE_FEED = 0x0a;

/** Where a line lies in its file, in bytes. */
export interface ByteRange {
  start: number;
  end: number;
}

/**
 * A file of lines that can be read again one by one, as it was when it was opened.
 * The calls are synchronous: for a small file, the trips to the thread pool take longer than all the rest.
 */
export class LineFile {
  readonly stats: Stats;
  private readonly descriptor: number;

  constructor(path: string) {
    this.descriptor = openSync(path, 'r');
    this.stats = fstatSync(this.descriptor);
  }

  async *lines(): AsyncGenerator<{ text: string; span: ByteRange }> {
    const { size } = this.stats;
    let start = 0;
    for (let offset = 0; offset < size; offset += CHUNK_BYTES) {
      await setImmediate();
      const chunk = this.bytes({ start: offset, end: Math.min(size, offset + CHUNK_BYTES) });
      for (let at = chunk.indexOf(LINE_FEED); at >= 0; at = chunk.indexOf(LINE_FEED, at + 1)) {
        const span = { start, end: offset + at };
        yield { text: start < offset ? this.text(span) : chunk.toString('utf8', start - offset, at), span };
        start = span.end + 1;
      }
    }
    const last = { start, end: size };
    if (start < size) yield { text: this.text(last), span: last };
  }

  text(span: ByteRange): string {
    return this.bytes(span).toString();
  }

  close(): void {
    closeSync(this.descriptor);
  }

  private bytes({ start, end }: ByteRange): Buffer {
    const buffer = Buffer.allocUnsafe(end - start);
    return buffer.subarray(0, readSync(this.descriptor, buffer, 0, buffer.length, start));
  }
}
