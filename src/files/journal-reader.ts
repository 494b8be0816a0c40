import * as z from 'zod';
import { parseJsonText } from '../common/json.ts';
import { VERDICTS } from '../engine/model/verdict.ts';
import { inFull, Replay, type History, type HistoryPart, type Intent, type PastItem } from '../engine/sweep/history.ts';
import type { JournalEntry } from '../engine/sweep/journal.ts';
import { isMissing } from './file-errors.ts';
import { journalIds, journalPath } from './journal-folder.ts';
import { isRunning } from './journal-process.ts';
import { LineFile, type ByteRange } from './line-file.ts';
import { refSchema, resultSchema, targetSchema } from './stored-shapes.ts';

const at = z.string();

const entrySchema: z.ZodType<JournalEntry> = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('begin'),
    at,
    version: z.literal(1),
    actor: z.object({
      user: z.string(),
      host: z.string(),
      pid: z.number(),
      processStart: z.string().optional(),
      face: z.string(),
      identities: z.record(z.string(), z.string()).optional(),
    }),
    target: targetSchema,
    digest: z.string().optional(),
    items: z.array(refSchema.extend({ takes: z.array(refSchema).optional() })),
  }),
  z.object({
    type: z.literal('intent'),
    at,
    id: z.string(),
    write: z.string(),
    evidence: z.array(
      z.object({
        check: z.string(),
        source: z.string(),
        found: z.string(),
        verdict: z.enum(VERDICTS).exclude(['orphan']).optional(),
      }),
    ),
    state: z.unknown(),
    takenStates: z.array(z.unknown()).optional(),
  }),
  z.object({
    type: z.literal('reply'),
    at,
    id: z.string(),
    status: z.enum(['done', 'gone', 'retry', 'deferred', 'kept', 'failed', 'not-sent']),
    reason: z.string().optional(),
  }),
  z.object({ type: z.literal('result'), at, result: resultSchema, wasListed: z.boolean().optional() }),
  z.object({ type: z.literal('end'), at, stopped: z.boolean() }),
]);

export interface HistoryQuery {
  limit?: number;
  /** Only these journals. */
  ids?: readonly string[];
}

/** `isBrief` leaves out the evidence and the last states. */
export async function readJournals(
  stateFolder: string,
  query: HistoryQuery & { isBrief?: boolean } = {},
): Promise<History> {
  const history: History = { version: 1, sweeps: [], unreadable: [] };
  for await (const part of streamJournals(stateFolder, query)) {
    if ('unreadable' in part) history.unreadable.push(part.unreadable);
    else history.sweeps.push(query.isBrief ? part.sweep : { ...part.sweep, items: [...part.itemsInFull()] });
  }
  return history;
}

/** Holds one journal at a time. */
export async function* streamJournals(
  stateFolder: string,
  { limit = Infinity, ids }: HistoryQuery = {},
): AsyncGenerator<HistoryPart> {
  let count = 0;
  for (const id of ids ?? (await journalIds(stateFolder))) {
    if (count >= limit) return;
    const path = journalPath(stateFolder, id);
    let file: LineFile | undefined;
    try {
      file = new LineFile(path);
      // Its sweep never began.
      if (file.stats.size === 0) continue;
      const part = await readJournal(id, file);
      if (part) count++;
      yield part ?? { unreadable: path };
    } catch (error) {
      if (!isMissing(error)) yield { unreadable: path };
    } finally {
      file?.close();
    }
  }
}

/** Nothing unless it starts as a journal does. */
async function readJournal(id: string, file: LineFile): Promise<HistoryPart | undefined> {
  const intents = new Map<string, ByteRange[]>();
  let replay: Replay | undefined;
  let damagedLines = 0;
  for await (const { text, span } of file.lines()) {
    if (text.trim() === '') continue;
    const entry = parseEntry(text);
    if (!entry) damagedLines++;
    else if (replay) replay.add(entry);
    else if (entry.type === 'begin') replay = new Replay(entry);
    else break;
    if (entry?.type === 'intent') intents.set(entry.id, [...(intents.get(entry.id) ?? []), span]);
  }
  if (!replay) return undefined;

  const sweep = replay.finish(id, damagedLines, (begin) => isRunning(begin, file.stats.mtimeMs));
  const intentsOf = (item: PastItem): Intent[] =>
    (intents.get(item.id) ?? []).map((span) => parseEntry(file.text(span))).filter((entry) => entry?.type === 'intent');
  return {
    sweep,
    *itemsInFull() {
      for (const item of sweep.items) yield inFull(item, intentsOf(item));
    },
  };
}

function parseEntry(line: string): JournalEntry | undefined {
  return parseJsonText(entrySchema, line.trim());
}
