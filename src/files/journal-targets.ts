import * as z from 'zod';
import { parseJsonText } from '../common/json.ts';
import type { Target } from '../engine/model/target.ts';
import { journalIds, journalPath } from './journal-folder.ts';
import { LineFile } from './line-file.ts';
import { targetSchema } from './stored-shapes.ts';

const beginning = z.object({ target: targetSchema });

/** Newest first, from each journal's first line alone. One that names no target is kept, for its reader to report. */
export async function journalIdsOf(stateFolder: string, isWanted: (target: Target) => boolean): Promise<string[]> {
  const ids: string[] = [];
  for (const id of await journalIds(stateFolder)) {
    const target = await targetOf(journalPath(stateFolder, id)).catch(() => undefined);
    if (!target || isWanted(target)) ids.push(id);
  }
  return ids;
}

async function targetOf(path: string): Promise<Target | undefined> {
  const file = new LineFile(path);
  try {
    for await (const { text } of file.lines()) return parseJsonText(beginning, text.trim())?.target;
    return undefined;
  } finally {
    file.close();
  }
}
