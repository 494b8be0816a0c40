export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Milliseconds since the epoch, or nothing for a missing or unreadable time. */
export function parseTime(text: string | null | undefined): number | undefined {
  const time = text ? Date.parse(text) : NaN;
  return Number.isNaN(time) ? undefined : time;
}

export function isoTime(time: number): string {
  return new Date(time).toISOString();
}

/** `16:10 UTC`, of an ISO time. */
export function timeOfDay(time: string): string {
  return `${time.slice(11, 16)} UTC`;
}

export function optionalIsoTime(time: number | undefined): string | undefined {
  return time === undefined ? undefined : isoTime(time);
}

export function latest(...times: (number | undefined)[]): number | undefined {
  const known = times.filter((time) => time !== undefined);
  return known.length > 0 ? Math.max(...known) : undefined;
}

/** A rounded duration for people: `45 s`, `12 min`, `3 h`, `9 d`. */
export function formatDuration(ms: number): string {
  if (ms < 90 * SECOND) return `${Math.max(0, Math.round(ms / SECOND))} s`;
  if (ms < 90 * MINUTE) return `${Math.round(ms / MINUTE)} min`;
  if (ms < 2 * DAY) return `${Math.round(ms / HOUR)} h`;
  return `${Math.round(ms / DAY)} d`;
}
