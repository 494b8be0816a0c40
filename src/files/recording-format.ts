// The lines of a recording's files, and the part of a snapshot that holds the same.
import * as z from 'zod';
import { isoTime } from '../common/time.ts';

export const RECORDING_FORMAT = 'flotsam-recording';
export const RECORDING_VERSION = 1;

const TIME_FIELDS = new Set(['at', 'createdAt', 'from', 'to']);

const time = z.iso.datetime({ offset: true }).transform((text) => Date.parse(text));
const text = z.string().optional();
const flag = z.boolean().optional();

const transitionSchema = z.object({
  at: time,
  kind: z.enum(['claim', 'node', 'lease', 'instance']),
  step: z.enum([
    'listed',
    'created',
    'finalizer-added',
    'launch-failed',
    'launched',
    'registered',
    'initialized',
    'adopted',
    'deleting',
    'finalizer-removed',
    'gone',
    'launching',
    'found',
    'failed',
    'claimed',
    'doubted',
  ]),
  name: z.string(),
  uid: z.string(),
  isInferred: flag,
  createdAt: time.optional(),
  providerId: text,
  pool: text,
  isHeld: flag,
  isDeleting: flag,
  isRegistered: flag,
  isInitialized: flag,
  isOwned: flag,
  reason: text,
  instance: z
    .object({ id: z.string(), claim: z.string(), claimUid: z.string(), tie: z.enum(['name', 'only-claim', 'timing']) })
    .optional(),
});

const gapSchema = z.object({ source: z.string(), from: time, to: time.optional() });

/** The first line of a file, in this and every later version. */
export const headerSchema = z.object({ format: z.literal(RECORDING_FORMAT), version: z.number() });

export const lineSchema = z.discriminatedUnion('kind', [
  transitionSchema,
  /** `continued`: the watch went on from another file. */
  z.object({ at: time, kind: z.literal('watch'), step: z.enum(['started', 'continued', 'stopped']) }),
  gapSchema.extend({ kind: z.literal('gap') }),
]);

export type RecordingLine = z.output<typeof lineSchema>;

export const storedRecordingSchema = z.object({
  periods: z.array(z.object({ from: time, to: time, gaps: z.array(gapSchema) })),
  races: z.array(transitionSchema),
  transitions: z.array(transitionSchema),
  problems: z.array(z.object({ error: z.string(), fix: z.string(), isGap: z.boolean() })),
});

/** The same for the line that opens a gap and the one that closes it. */
export function gapKey({ source, from }: { source: string; from: number }): string {
  return `${source} ${from}`;
}

/** On one line, with times that people can read. */
export function recordingJson(value: object): string {
  return JSON.stringify(value, (key, field: unknown) =>
    TIME_FIELDS.has(key) && typeof field === 'number' ? isoTime(field) : field,
  );
}
