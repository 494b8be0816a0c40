import { readdir, readFile, stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import * as z from 'zod';
import { codeOf, UserError } from '../engine/errors.ts';
import { replay, type PastSweep } from '../engine/history.ts';
import type { Actor, JournalEntry } from '../engine/journal.ts';
import { parseJsonText } from '../engine/json.ts';
import { VERDICTS } from '../engine/verdict.ts';
import { fileProblem, isMissing } from './file-errors.ts';
import { journalFolder } from './journal-writer.ts';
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
      face: z.string(),
      identities: z.record(z.string(), z.string()).optional(),
    }),
    target: targetSchema,
    items: z.array(refSchema),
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
  z.object({ type: z.literal('result'), at, result: resultSchema }),
  z.object({ type: z.literal('end'), at, stopped: z.boolean() }),
]);

export interface History {
  version: 1;
  /** Newest first. */
  sweeps: PastSweep[];
  /** Journal files that this release cannot read at all. They are left as they are. */
  unreadable: string[];
}

export interface HistoryQuery {
  limit?: number;
  /** Only journals written to since then. */
  since?: number;
}

export async function readJournals(
  stateFolder: string,
  { limit = Infinity, since = 0 }: HistoryQuery = {},
): Promise<History> {
  const folder = journalFolder(stateFolder);
  const names = await readdir(folder).catch((error: unknown) => {
    if (isMissing(error)) return [];
    throw new UserError(
      'unavailable',
      `Cannot read the journal in ${folder}: ${fileProblem(error)}.`,
      'Check FLOTSAM_STATE_DIR.',
    );
  });

  const history: History = { version: 1, sweeps: [], unreadable: [] };
  for (const name of names
    .filter((each) => each.endsWith('.jsonl'))
    .sort()
    .reverse()) {
    if (history.sweeps.length >= limit) break;
    const path = join(folder, name);
    const file = await stat(path).catch(() => undefined);
    if (!file || file.size === 0 || file.mtimeMs < since) continue;
    const sweep = await readJournal(path).catch(() => undefined);
    if (sweep) history.sweeps.push(sweep);
    else history.unreadable.push(path);
  }
  return history;
}

async function readJournal(path: string): Promise<PastSweep | undefined> {
  const lines = (await readFile(path, 'utf8')).split('\n').filter((line) => line.trim() !== '');
  const entries = lines.flatMap((line) => parseJsonText(entrySchema, line.trim()) ?? []);
  return replay({ id: basename(path, '.jsonl'), entries, damagedLines: lines.length - entries.length }, isRunning);
}

function isRunning({ host, pid }: Actor): boolean {
  if (host !== hostname() || pid <= 0) return false;
  try {
    // Signal 0 only asks whether the process exists.
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
