import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { DECODER_HEAD_BYTES, decoderFor } from '../../common/decode.ts';

type Bytes = AsyncIterable<Buffer>;

/** The text of a stream, however it was saved: gzipped or not, in UTF-8 or either UTF-16, with or without a mark. */
export async function* decodeStream(stream: Bytes): AsyncGenerator<string> {
  let [head, bytes] = await peek(stream);
  if (head[0] === 0x1f && head[1] === 0x8b) {
    // A failure reaches the reader through the last stream, so the callback has nothing to add.
    [head, bytes] = await peek(pipeline(Readable.from(bytes, { objectMode: false }), createGunzip(), () => undefined));
  }
  const decoder = decoderFor(head);
  for await (const chunk of bytes) yield decoder.write(chunk);
  yield decoder.end() ?? '';
}

/** A stream's first bytes, and the whole stream again. */
async function peek(stream: Bytes): Promise<[Buffer, Bytes]> {
  const iterator = stream[Symbol.asyncIterator]();
  let head = Buffer.alloc(0);
  while (head.length < DECODER_HEAD_BYTES) {
    const next = await iterator.next();
    if (next.done) break;
    head = Buffer.concat([head, next.value]);
  }
  async function* replay(): AsyncGenerator<Buffer> {
    try {
      yield head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return [head, replay()];
}
