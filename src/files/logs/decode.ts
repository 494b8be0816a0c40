import { pipeline, Readable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { createGunzip } from 'node:zlib';
import { encodingOf } from '../../common/decode.ts';

type Bytes = AsyncIterable<Uint8Array>;

/** Enough for gzip's magic number, and for a byte order mark. */
const HEAD_BYTES = 2;

/** The text of a stream, however it was saved: gzipped or not, in UTF-8 or either UTF-16, with or without a mark. */
export async function* decodeStream(stream: Bytes): AsyncGenerator<string> {
  let [head, bytes] = await peek(stream);
  if (head[0] === 0x1f && head[1] === 0x8b) {
    // A failure reaches the reader through the last stream, so the callback has nothing to add.
    [head, bytes] = await peek(pipeline(Readable.from(bytes, { objectMode: false }), createGunzip(), () => undefined));
  }
  const decode = decoderFor(head);
  for await (const chunk of bytes) yield decode(chunk);
}

function decoderFor(head: Uint8Array): (chunk: Uint8Array) => string {
  const encoding = encodingOf(head);
  if (encoding !== 'utf-8') {
    const decoder = new TextDecoder(encoding);
    return (chunk) => decoder.decode(chunk, { stream: true });
  }
  // Several times faster than TextDecoder.
  const decoder = new StringDecoder('utf8');
  return (chunk) => decoder.write(chunk);
}

/** A stream's first bytes, and the whole stream again. */
async function peek(stream: Bytes): Promise<[Uint8Array, Bytes]> {
  const iterator = stream[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < HEAD_BYTES) {
    const next = await iterator.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* replay(): AsyncGenerator<Uint8Array> {
    try {
      yield head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return [head, replay()];
}
