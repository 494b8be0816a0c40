import fc from 'fast-check';
import { expect, test } from 'vitest';
import { emptyBlocks, rangeOf } from '../../src/common/cidr.ts';

test('a range is read from a CIDR or an address, and from nothing else', () => {
  expect(['0.0.1.7/24', '255.255.255.255', '0.0.0.0/0'].map(rangeOf)).toEqual([
    { start: 256, size: 256 },
    { start: 2 ** 32 - 1, size: 1 },
    { start: 0, size: 2 ** 32 },
  ]);
  for (const text of ['10.0.0.256', '10.0.0.0/33', '10.0.0', '2001:db8::/64', '/24', '', undefined])
    expect(rangeOf(text), text).toBeUndefined();
});

test('empty blocks are those that trying each one finds', () => {
  const whole = { start: 256, size: 256 };
  const range = fc.record({ start: fc.integer({ min: 200, max: 560 }), size: fc.integer({ min: 1, max: 40 }) });
  fc.assert(
    fc.property(fc.constantFrom(1, 16, 64, 256, 512), fc.array(range, { maxLength: 12 }), (blockSize, taken) => {
      const starts = Array.from({ length: Math.floor(256 / blockSize) }, (_, index) => 256 + index * blockSize);
      const empty = starts.filter(
        (at) => !taken.some(({ start, size }) => start < at + blockSize && at < start + size),
      );
      expect(emptyBlocks(whole, blockSize, taken)).toBe(empty.length);
    }),
    { seed: 17, numRuns: 300 },
  );
});
