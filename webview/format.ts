import type { KindInfo } from '../src/engine/model/kind.ts';
import { capitalised } from '../src/common/text.ts';
import { formatDuration, parseTime } from '../src/common/time.ts';
import { nounsOf } from '../src/report/wording.ts';

const DATE_AND_TIME = new Intl.DateTimeFormat(undefined, {
  year: 'numeric',
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
  timeZoneName: 'short',
});

/** In the user's time zone, which it names. */
export function formatTime(time: string | number): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime()) ? String(time) : DATE_AND_TIME.format(date);
}

export function formatAge(since: string | undefined, now: number): string {
  const time = parseTime(since);
  return time === undefined ? '' : formatDuration(now - time);
}

/** `in 2:05`. */
export function formatCountdown(until: string, now: number): string {
  const seconds = Math.ceil(((parseTime(until) ?? now) - now) / 1000);
  return seconds > 0 ? `in ${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}` : 'now';
}

/** `Node lease`. A journal may hold a kind from a later release. */
export function kindTitle(kinds: readonly KindInfo[], name: string): string {
  const kind = nounsOf(name, kinds);
  return kind ? capitalised(kind.singular) : name;
}
