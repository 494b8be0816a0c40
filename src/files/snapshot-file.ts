import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import * as z from 'zod';
import { UserError } from '../common/errors.ts';
import { describeMalformed } from '../common/malformed.ts';
import { nextStep } from '../common/next-step.ts';
import type { Listing } from './dumps/listing.ts';
import { fileProblem } from './file-errors.ts';
import { recordingJson, storedRecordingSchema } from './recording-format.ts';
import { replaceFile } from './replace-file.ts';
import { targetSchema } from './stored-shapes.ts';

const FORMAT = 'flotsam-snapshot';

// PowerShell's ConvertTo-Json rewrites times in its own zone.
const time = z.iso.datetime({ offset: true });
const source = { name: z.string(), count: z.number() };

const headerSchema = z.object({
  version: z.literal(1, 'this release reads only version 1'),
  capturedAt: time,
  target: targetSchema,
  /** The kinds that were judged. */
  kinds: z.array(z.string()),
  notices: z.array(z.string()),
  /** By unique id, for the resources whose grace ran from it. */
  firstSeen: z.record(z.string(), time),
  /** Likewise, when a scan last saw them in use. */
  lastUsed: z.record(z.string(), time).optional(),
  /** Unique ids that an index still listed although the journal recorded them as deleted. */
  deleted: z.array(z.string()),
  /** The ids that each entry of its maker's policy covered, by the entry's file and line. Older releases left it out. */
  protected: z.array(z.object({ entry: z.string(), ids: z.array(z.string()) })).optional(),
  /** What watches had recorded that bears on it. */
  recording: storedRecordingSchema.optional(),
  sources: z.array(
    z.discriminatedUnion('status', [
      z.object({ ...source, status: z.enum(['ok', 'absent']), notice: z.string().optional() }),
      z.object({ ...source, status: z.enum(['partial', 'forbidden', 'failed']), error: z.string(), fix: z.string() }),
    ]),
  ),
});

const itemSchema = z.object({ source: z.string(), object: z.custom<object>((value) => value instanceof Object) });

export type Snapshot = z.output<typeof headerSchema> & { items: z.output<typeof itemSchema>[] };

export function isSnapshot({ envelope }: Listing): boolean {
  return envelope?.format === FORMAT;
}

export function parseSnapshot(name: string, { envelope, objects }: Listing): Snapshot {
  const unusable = (cause: string): UserError =>
    new UserError(
      'input',
      `Cannot use the snapshot ${name}: ${cause}.`,
      nextStep('Make a new one.', { type: 'save-snapshot' }),
    );
  let snapshot: Snapshot;
  try {
    snapshot = { ...headerSchema.parse(envelope), items: objects.map(({ value }) => itemSchema.parse(value)) };
  } catch (error) {
    throw unusable(describeMalformed(error));
  }
  // An object that was taken out would make an orphan of whatever it owned.
  for (const { name: sourceName, count } of snapshot.sources) {
    const found = snapshot.items.filter((item) => item.source === sourceName).length;
    if (found !== count) throw unusable(`it was saved with ${count} ${sourceName} and now holds ${found}`);
  }
  return snapshot;
}

/** JSON with one object to a line, so that it can be searched and compared. Gzipped if the name ends in `.gz`. */
export async function saveSnapshot(path: string, { items, recording, ...header }: Snapshot): Promise<void> {
  const recorded = recording ? `,\n  "recording": ${recordingLines(recording)}` : '';
  const opening = JSON.stringify({ format: FORMAT, ...header }, null, 2).replace(
    /\n}$/,
    () => `${recorded},\n  "items": [`,
  );
  const text = `${opening}${items.map((item) => `\n    ${JSON.stringify(item)}`).join(',')}\n  ]\n}\n`;
  try {
    await replaceFile(path, path.endsWith('.gz') ? await promisify(gzip)(text) : text, 0o600);
  } catch (error) {
    throw new UserError('input', `Cannot save the snapshot to ${path}: ${fileProblem(error)}.`, 'Choose another path.');
  }
}

function recordingLines(recording: Record<string, readonly object[]>): string {
  const lists = Object.entries(recording).map(
    ([name, list]) => `\n    "${name}": [${list.map((each) => `\n      ${recordingJson(each)}`).join(',')}\n    ]`,
  );
  return `{${lists.join(',')}\n  }`;
}
