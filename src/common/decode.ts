import iconv from 'iconv-lite';

/** How many bytes `decoderFor` must be shown. */
export const DECODER_HEAD_BYTES = 4;

/** Text as editors and shells save it: UTF-8 or UTF-16, with or without a byte order mark. */
export function decodeText(bytes: Buffer): string {
  const decoder = decoderFor(bytes);
  return decoder.write(bytes) + (decoder.end() ?? '');
}

/** For text that arrives in pieces. Every format that Flotsam reads opens in ASCII, so only UTF-16 starts with a zero byte. */
export function decoderFor(head: Buffer): ReturnType<typeof iconv.getDecoder> {
  return iconv.getDecoder(head.subarray(0, DECODER_HEAD_BYTES).includes(0) ? 'utf-16' : 'utf-8');
}
