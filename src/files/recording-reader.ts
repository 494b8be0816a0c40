import { counted } from '../common/text.ts';
import type { Blindness, Period } from '../lifecycle/recording/periods.ts';
import type { StoredRecording } from '../lifecycle/recording/recording.ts';
import type { Transition } from '../lifecycle/recording/transitions.ts';
import { fileProblem, isMissing } from './file-errors.ts';
import { LineFile } from './line-file.ts';
import { recordingPaths, type Series } from './recording-folder.ts';
import { gapKey, headerSchema, lineSchema, RECORDING_VERSION } from './recording-format.ts';

const MEND = 'Mend that, or remove it to do without what it holds.';

/** Never throws: what cannot be read is among the `problems`. */
export async function readRecording(
  folder: string,
  wanted: readonly Series[] = ['races', 'watch'],
): Promise<StoredRecording> {
  const stored: StoredRecording = { periods: [], races: [], transitions: [], problems: [] };
  const noteFailure = (path: string, error: unknown): void => {
    // A watch has pruned it.
    if (isMissing(error)) return;
    stored.problems.push({ error: `Cannot read ${path}: ${fileProblem(error)}.`, fix: MEND, isGap: true });
  };
  try {
    for (const series of wanted) {
      for (const path of await recordingPaths(folder, series)) {
        const transitions = series === 'races' ? stored.races : stored.transitions;
        await readFile(path, transitions, stored).catch((error: unknown) => noteFailure(path, error));
      }
    }
  } catch (error) {
    noteFailure(folder, error);
  }
  return stored;
}

async function readFile(path: string, transitions: Transition[], stored: StoredRecording): Promise<void> {
  const file = new LineFile(path);
  let period: Period | undefined;
  const gaps = new Map<string, Blindness>();
  let damaged = 0;
  try {
    for await (const { text, span } of file.lines()) {
      const value = parseJson(text);
      // A kill tore it, or a watch is writing it now.
      if (value === undefined && span.end === file.stats.size) break;
      if (span.start === 0) {
        const { version } = headerSchema.safeParse(value).data ?? {};
        if (version === RECORDING_VERSION) continue;
        if (version === undefined) throw new Error('it does not begin as a recording does');
        const error = `${path} is a recording of version ${version}, and this release reads only version ${RECORDING_VERSION}.`;
        stored.problems.push({ error, fix: 'Upgrade Flotsam.', isGap: true });
        return;
      }
      const line = lineSchema.safeParse(value).data;
      if (!line) damaged++;
      else if (line.kind === 'gap') gaps.set(gapKey(line), { source: line.source, from: line.from, to: line.to });
      else if (line.kind !== 'watch') transitions.push(line);
      else if (line.step !== 'stopped') {
        // A watch dates its file with the time that it has covered, which is the end of one that was killed.
        period = { from: line.at, to: Math.max(line.at, Math.round(file.stats.mtimeMs)), gaps: [] };
        stored.periods.push(period);
      } else if (period) period.to = Math.max(period.from, line.at);
    }
  } finally {
    file.close();
  }
  if (period) period.gaps = [...gaps.values()];
  if (damaged === 0) return;
  const error = `${counted(damaged, 'line')} of ${path} could not be read.`;
  stored.problems.push({ error, fix: 'A race that rests on them is missed.', isGap: false });
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
