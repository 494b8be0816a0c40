// Which time a diagnosis's recording covers. Plain text: escape it for where it goes.
import { counted } from '../../common/text.ts';
import { formatDuration } from '../../common/time.ts';
import type { RecordingReport } from '../../lifecycle/diagnosis.ts';

/** The latest. JSON has them all. */
const GAPS_NAMED = 3;

/** Such as `2026-03-01 09:00:00 to 17:30:00 UTC, with 1 gap: nodes for 40 s from 12:00:05`. */
export function describeRecording({ from, to, gaps }: RecordingReport): string | undefined {
  if (from === undefined || to === undefined) return undefined;
  const day = from.slice(0, 10);
  const brief = (time: string): string => (to.startsWith(day) ? time.slice(11, 19) : inFull(time));
  const span = `${inFull(from)} to ${brief(to)} UTC`;
  if (gaps.length === 0) return `${span}, with no gap`;
  const named = gaps.slice(-GAPS_NAMED).map(({ source, since, until }) => {
    const length = formatDuration(Math.max(1000, Date.parse(until) - Date.parse(since)));
    return `${source === undefined ? 'no watch' : `${source} unseen`} for ${length} from ${brief(since)}`;
  });
  return `${span}, with ${counted(gaps.length, 'gap')}${gaps.length > GAPS_NAMED ? '. The latest' : ''}: ${named.join('; ')}`;
}

function inFull(time: string): string {
  return time.slice(0, 19).replace('T', ' ');
}
