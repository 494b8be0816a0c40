import fc from 'fast-check';
import { expect, test } from 'vitest';
import { URI } from 'vscode-uri';
import { joinAnswer, splitAnswer } from '../../src/protocol/chunks.ts';
import { parseResourceUri, resourceUri } from '../../src/protocol/resource-uri.ts';

const overTheWire = <T>(value: T): T => JSON.parse(JSON.stringify(value));

test('an answer that is split into chunks joins up to what it was', () => {
  const long = Array.from({ length: 1001 }, (_, id) => ({ id }));
  for (const answer of [null, long, { report: { resources: long } }, { sweeps: [{ items: [] }, { items: long }] }]) {
    const { rest, chunks } = overTheWire(splitAnswer(answer));
    expect(JSON.stringify(rest).length).toBeLessThan(100);
    expect(joinAnswer(rest, chunks)).toEqual(answer);
  }
});

test("a resource's address survives an editor's escaping, whatever its name", () => {
  const text = fc.string({ unit: 'grapheme' });
  const addresses = fc.record({ targetId: text, source: fc.constant('azure-nics'), id: text });
  fc.assert(
    fc.property(addresses, text, (address, name) => {
      expect(parseResourceUri(URI.parse(resourceUri(address, name)).toString())).toEqual(address);
    }),
    { seed: 1 },
  );
  expect(['file:///a.yaml?abc', 'flotsam:/a.yaml', 'flotsam:/a.yaml?e30'].map(parseResourceUri)).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});
