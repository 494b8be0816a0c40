// IPv4 ranges as numbers, for counting.

const BITS = 32;
const OCTET = 256;
const CIDR = /^(\d{1,3})\.(\d{1,3})\.(\d{1,3})\.(\d{1,3})(?:\/(\d{1,2}))?$/;

export interface Range {
  start: number;
  size: number;
}

/** Of `10.0.0.0/24`, or of a single address. Nothing for any other text, IPv6 included. */
export function rangeOf(text: string | undefined): Range | undefined {
  const match = CIDR.exec(text ?? '');
  if (!match) return undefined;
  const octets = match.slice(1, 5).map(Number);
  const length = Number(match[5] ?? BITS);
  if (length > BITS || octets.some((octet) => octet >= OCTET)) return undefined;
  const size = 2 ** (BITS - length);
  const address = octets.reduce((value, octet) => value * OCTET + octet);
  return { start: address - (address % size), size };
}

export function rangesOf(texts: readonly (string | undefined)[]): Range[] {
  return texts.flatMap((text) => rangeOf(text) ?? []);
}

/** `/28` for 16 addresses. */
export function maskOf(size: number): string {
  return `/${BITS - Math.log2(size)}`;
}

/** How many aligned blocks of this size lie in `whole` and touch nothing of `taken`. */
export function emptyBlocks(whole: Range, blockSize: number, taken: readonly Range[]): number {
  const blockOf = (address: number): number => (address - whole.start) / blockSize;
  const total = Math.floor(whole.size / blockSize);
  let empty = 0;
  let next = 0;
  for (const { start, size } of taken.toSorted((left, right) => left.start - right.start)) {
    empty += Math.max(0, Math.min(Math.floor(blockOf(start)), total) - next);
    next = Math.max(next, Math.ceil(blockOf(start + size)));
  }
  return empty + Math.max(0, total - next);
}
