import { mkdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DAY, HOUR, isoTime, MINUTE } from '../../src/common/time.ts';
import type { Actor } from '../../src/engine/sweep/journal.ts';
import { journalFolder, journalPath, newJournalId, recentJournalIds } from '../../src/files/journal-folder.ts';
import { ownProcessStart } from '../../src/files/journal-process.ts';
import { readJournals, streamJournals } from '../../src/files/journal-reader.ts';
import { JournalWriter } from '../../src/files/journal-writer.ts';
import { exportReport } from '../../src/report/export/export.ts';
import { historyInPieces } from '../../src/report/export/history-stream.ts';
import { terminalWriter } from '../../src/report/next-steps.ts';
import { scratchFolder } from '../support/session.ts';

const RELEASED = readFileSync(join(import.meta.dirname, '../fixtures/formats/journal-v1.jsonl'), 'utf8');
const BEGIN = JSON.parse(RELEASED.split('\n')[0]);
const isLinux = process.platform === 'linux';

/** Writes a journal as the first release does, with no mark. */
function plant(folder: string, ageMs: number, text = RELEASED, startedAgoMs = ageMs) {
  const id = newJournalId(Date.now() - startedAgoMs);
  mkdirSync(journalFolder(folder), { recursive: true });
  writeFileSync(journalPath(folder, id), text);
  const at = new Date(Date.now() - ageMs);
  utimesSync(journalPath(folder, id), at, at);
  return id;
}

describe('a journal that was never closed, with the pid of a running process', () => {
  async function statusOf(actor: Partial<Actor>, { startedAgoMs = 0, silentForMs = 0 } = {}) {
    const folder = scratchFolder();
    const begin = {
      ...BEGIN,
      at: isoTime(Date.now() - startedAgoMs),
      actor: { ...BEGIN.actor, host: hostname(), pid: process.pid, ...actor },
    };
    plant(folder, silentForMs, `${JSON.stringify(begin)}\n`);
    return (await readJournals(folder)).sweeps[0].status;
  }

  test('is running if that process began it', async () => {
    expect(await statusOf({ processStart: ownProcessStart() })).toBe('running');
  });

  test('is interrupted if the pid was reused, or is of another host', async () => {
    expect(await statusOf({ processStart: 'another-boot/1' })).toBe('interrupted');
    expect(await statusOf({ processStart: ownProcessStart(), host: 'elsewhere.example' })).toBe('interrupted');
  });

  test('and no start of it recorded, is running only while it is written to', async () => {
    expect(await statusOf({})).toBe('running');
    expect(await statusOf({}, { silentForMs: MINUTE })).toBe('interrupted');
  });

  test.runIf(isLinux)('that is younger than the journal is interrupted', async () => {
    expect(await statusOf({}, { startedAgoMs: DAY })).toBe('interrupted');
  });
});

describe('the recent journals', () => {
  const recent = (folder: string, search?: { thorough: boolean }) =>
    recentJournalIds(folder, Date.now() - HOUR, search).then((ids) => ids.sort());

  test("include an earlier release's, and a long sweep's that is still written to", async () => {
    const folder = scratchFolder();
    plant(folder, 3 * HOUR);
    const ids = [plant(folder, MINUTE, RELEASED, DAY), plant(folder, MINUTE)];
    expect(await recent(folder)).toEqual(ids);
    expect(await recent(folder)).toEqual(ids);

    rmSync(join(folder, 'recent'), { recursive: true });
    expect(await recent(folder)).toEqual(ids);
  });

  test('are found by their marks, and the folder is listed only for a thorough search', async () => {
    const folder = scratchFolder();
    const writer = new JournalWriter(folder, newJournalId(Date.now()));
    await writer.append(BEGIN);
    await writer.close();
    // With the folder's time set back, only a listing can find this one.
    const unmarked = plant(folder, MINUTE);
    utimesSync(journalFolder(folder), 0, 0);

    const marked = await recent(folder);
    expect(marked).toHaveLength(1);
    expect(await recent(folder, { thorough: true })).toEqual([unmarked, ...marked]);
  });
});

test('a long journal opens whole, with lines that cross any chunk, whatever its line endings', async () => {
  const folder = scratchFolder();
  const [begin, ...rest] = RELEASED.trimEnd().split('\n');
  const intent = JSON.parse(rest[0]);
  const note = 'é😀'.repeat(100_000);
  const first = { ...intent, state: { note }, evidence: [] };
  const retries = Array.from({ length: 300 }, () => JSON.stringify({ ...intent, state: { note: 'later' } }));
  plant(folder, DAY, `\uFEFF${[begin, JSON.stringify(first), ...retries, ...rest].join('\r\n')}`);

  const [sweep] = (await readJournals(folder)).sweeps;
  expect(sweep).toMatchObject({ status: 'finished', damagedLines: 0 });
  expect(sweep.items[0]).toMatchObject({ outcome: 'deleted', lastState: { note }, evidence: intent.evidence });
});

describe.each(['json', 'csv', 'markdown'] as const)('history as %s', (format) => {
  test.each([0, 1, 3])('of %i sweeps is the same streamed as whole', async (count) => {
    const folder = scratchFolder();
    for (let index = 0; index < count; index++) plant(folder, index * DAY);
    if (count > 1) plant(folder, HOUR, 'not a journal\n');
    let text = '';
    for await (const piece of historyInPieces(() => streamJournals(folder), format)) text += piece;
    expect(text).toBe(
      exportReport({ type: 'history', data: await readJournals(folder) }, format, { write: terminalWriter({}) }),
    );
  });
});
