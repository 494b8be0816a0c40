// Seeded, so that a failure can be replayed. FLOTSAM_SEED tries other cases.
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Assistant } from '../../src/app/assistant/assistant.ts';
import { Locator } from '../../src/assistant/locator.ts';
import { readDump } from '../../src/files/dumps/dump.ts';
import { inSlices } from '../../src/files/dumps/slices.ts';
import { lease, machine, negService } from '../../src/sandbox/index.ts';
import { isolatedEnv } from '../support/session.ts';
import { json, kubeYaml, list } from './support.ts';

const RUNS = { seed: Number(process.env.FLOTSAM_SEED ?? 20260101), numRuns: 300 };

/** Values that look like the framing around data, or like its structure. */
const lookAlike = fc.constantFrom(
  '---',
  '```',
  '- a',
  'items:',
  '{"a":',
  '}',
  ']',
  '\\',
  '"',
  '$ kubectl get',
  'Warning: x',
  'Name:   x',
  '*a',
  '&a',
  '#',
  '\n',
  '\n\n',
  ' ',
  '😀',
  '2026-01-01T00:00:00Z',
);
const text = fc
  .array(fc.oneof(lookAlike, fc.string({ unit: 'grapheme', maxLength: 8 })), { maxLength: 6 })
  .map((parts) => parts.join(''));
const object = fc
  .record({ name: fc.stringMatching(/^[a-m][a-m0-9]{2,8}x$/), note: text, items: fc.array(text, { maxLength: 3 }) })
  .map(({ name, note, items }) => ({
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { annotations: { note }, name },
    spec: { items },
  }));
const objects = fc.array(object, { minLength: 1, maxLength: 4 });
const writer = fc.constantFrom(kubeYaml, json, (value: unknown) => `${JSON.stringify(value)}\n`);
const framing = fc.constantFrom('', '---\n', '```\n', '$ kubectl get nodes\n', 'Warning: old\n');
const objectsIn = async (dumped: string) => {
  const dump = await inSlices(readDump(dumped));
  return { ...dump, objects: dump.listings.flatMap((listing) => listing.objects) };
};

it('reads back whatever lists were written, however they are framed, and knows where each name is', async () => {
  const parts = fc.array(fc.record({ objects, writer, framing }), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(parts, fc.constantFrom('\n', '\r\n'), async (written, newline) => {
      const dumped = written
        .map((part) => part.framing + part.writer(list(part.objects)))
        .join('')
        .replaceAll('\n', newline);
      const read = await objectsIn(dumped);
      const expected = written.flatMap((part) => part.objects);
      expect(read.damage).toBeUndefined();
      expect(read.objects.map(({ value }) => value)).toEqual(expected);
      const locator = new Locator(dumped);
      const names = read.objects.map(({ place }) => locator.span(place, ['metadata', 'name']));
      expect(names.map(({ start, end }) => dumped.slice(start, end).replaceAll('"', ''))).toEqual(
        expected.map(({ metadata }) => metadata.name),
      );
    }),
    RUNS,
  );
});

it('never presents a list that was cut anywhere as a whole one with fewer objects', async () => {
  await fc.assert(
    fc.asyncProperty(objects, writer, fc.nat(), async (written, write, cut) => {
      const whole = write(list(written));
      const { listings, damage } = await objectsIn(whole.slice(0, cut % whole.length));
      const wholeLists = damage ? [] : listings.filter(({ isList, hasMore }) => isList && !hasMore);
      for (const listing of wholeLists) expect(listing.objects.map(({ value }) => value)).toEqual(written);
    }),
    RUNS,
  );
});

it('answers any edit of a dump with problems that lie inside it', async () => {
  const { pool, claim, node } = machine('general-aaaaa', { kubeletVersion: 'v1.28.0' });
  const dump = list([
    pool,
    claim,
    node,
    lease('gone'),
    negService({ namespace: 'shop', service: 'web' }, '{"exposed_ports":{"8080":{}}}'),
  ]);
  const assistant = new Assistant({ env: isolatedEnv(), policyPlaces: () => ({ folders: [] }), targets: () => [] });
  const problemsOf = (edited: string) => assistant.problems({ handle: dump, text: edited, languageId: 'yaml' });
  expect((await problemsOf(kubeYaml(dump))).length).toBeGreaterThan(2);

  const edits = fc.array(fc.record({ at: fc.nat(), removed: fc.nat(40), added: text }), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(writer, edits, async (write, made) => {
      const edited = made.reduce(
        (before, { at, removed, added }) =>
          before.slice(0, at % before.length) + added + before.slice((at % before.length) + removed),
        write(dump),
      );
      for (const { span } of await problemsOf(edited)) {
        expect([0 <= span.start, span.start <= span.end, span.end <= edited.length]).toEqual([true, true, true]);
      }
    }),
    RUNS,
  );
});
