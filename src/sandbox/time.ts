export const seconds = (count: number): number => count * 1000;
export const minutes = (count: number): number => seconds(count * 60);
export const hours = (count: number): number => minutes(count * 60);
export const days = (count: number): number => hours(count * 24);

/** Old enough to be past every grace period. Builders use it unless given an `ageMs`. */
export const DEFAULT_AGE_MS = days(2);

/** RFC 3339 in whole seconds, as Kubernetes writes most times. */
export function ago(ageMs: number): string {
  return new Date(Date.now() - ageMs).toISOString().replace(/\.\d+Z$/, 'Z');
}

/** RFC 3339 in microseconds, the only form that a Lease accepts. */
export function microTimeAgo(ageMs: number): string {
  return new Date(Date.now() - ageMs).toISOString().replace('Z', '000Z');
}
