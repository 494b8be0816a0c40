// What the tree and the panel say of a watch. Plain text: escape it for where it goes.
import { after, type NextStep } from '../../common/next-step.ts';
import { listed } from '../../common/text.ts';
import { formatDuration, SECOND } from '../../common/time.ts';
import type { WatchGap, WatchStatus } from '../watch-documents.ts';

/** A duration as `formatDuration` writes it. */
export const AGE = /\b\d+ (?:s|min|h|d)\b/g;

export const WATCH_SEES_LESS = 'A watch reads no logs, and does not follow what holds a stuck delete.';

/** A watch reports every half minute, even when nothing has changed. */
const SILENCE_LIMIT_MS = 90 * SECOND;

export interface WatchStanding {
  /** When it last reported. Left out until it first has. */
  heardAt?: number;
  gaps: readonly WatchGap[];
  /** Set once an error has ended it. */
  failure?: { message: string; fix: NextStep };
}

export interface WatchView {
  state: 'starting' | 'watching' | 'gap' | 'ended';
  /** A word or two. */
  label: string;
  /** Set when what is shown may not be how things are. */
  problem?: string;
  /** The cause, and the next step. */
  detail?: NextStep;
  /** The cause of a gap, which need not be given again beside this. */
  error?: string;
  signedOut?: boolean;
}

/** When the oldest source of an update was read. */
export function oldestRead({ cloudReadAt, clusterReadAt }: WatchStatus, scannedAt: string): string {
  return [cloudReadAt, clusterReadAt].reduce<string>((oldest, at) => (at && at < oldest ? at : oldest), scannedAt);
}

/** Whether what ended it would end the next watch of this connection too. */
export function needsReconnect({ failure }: WatchStanding): boolean {
  return typeof failure?.fix === 'object' && failure.fix.action.type === 'reconnect';
}

export function watchView({ heardAt, gaps, failure }: WatchStanding, now: number): WatchView {
  if (failure) {
    const problem = 'The watch has ended, so nothing here changes by itself.';
    return { state: 'ended', label: 'watch ended', problem, detail: after(failure.message, failure.fix) };
  }
  if (heardAt === undefined) return { state: 'starting', label: 'starting to watch' };
  const inGap = { state: 'gap', label: 'watch has a gap' } as const;
  if (now - heardAt > SILENCE_LIMIT_MS) {
    const problem = `The watch has not reported for ${formatDuration(now - heardAt)}, so this may be out of date.`;
    return { ...inGap, problem, detail: 'The watch is silent. If that lasts, restart the server.' };
  }
  const worst = gaps.find(({ signedOut }) => signedOut) ?? gaps[0];
  if (!worst) return { state: 'watching', label: 'watching' };
  const sources = listed(gaps.map(({ source }) => source));
  return {
    ...inGap,
    problem: `The watch cannot see ${sources}, so it misses what changes there.`,
    detail: after(worst.error, worst.fix),
    error: worst.error,
    signedOut: worst.signedOut,
  };
}
