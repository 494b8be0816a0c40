import { onTestFinished, vi } from 'vitest';
import { PACE, type Pace } from '../../src/app/watch/pace.ts';
import type { WatchUpdate } from '../../src/app/watch/update.ts';
import { startWatch } from '../../src/app/watch/start.ts';
import type { WatchEvent } from '../../src/report/watch-documents.ts';
import { addMachine } from '../../src/sandbox/index.ts';
import { emptySandbox, openSession } from '../support/session.ts';
import type { TestSession } from '../support/test-session.ts';

const HOUR = 3_600_000;

/** Only what a test waits for is quick. The cloud is listed again only when something asks for that. */
export const QUICK: Pace = {
  ...PACE,
  cluster: { ...PACE.cluster, catchUpMs: 1000, shortestMs: 200, retryMs: [50], idleMs: 200 },
  gatherMs: 10,
  restMs: 10,
  streamLagMs: 100,
  cleanUpMs: 300,
  partingMs: 0,
  directReadMs: 20,
  pollMs: HOUR,
  earlyPollMs: HOUR,
};

export const withTiming = (timing: Partial<Pace['cluster']>) => ({ cluster: { ...QUICK.cluster, ...timing } });

/** A sandbox that one healthy machine binds to its resource group. */
export async function boundSandbox() {
  const sandbox = await emptySandbox();
  return { ...sandbox, live: addMachine(sandbox, 'general-live0') };
}

export async function watchOf(env: Record<string, string>, pace: Partial<Pace> = {}) {
  return watchSession(await openSession(env), pace);
}

export async function watchSession(session: TestSession, pace: Partial<Pace> = {}) {
  const stop = new AbortController();
  const updates: WatchUpdate[] = [];
  const options = { signal: stop.signal, onUpdate: (update: WatchUpdate) => void updates.push(update) };
  const watch = startWatch(session.scanner, options, { ...QUICK, ...pace });
  const ended = watch.done.catch((error: unknown) => error);
  onTestFinished(async () => {
    stop.abort();
    await ended;
  });

  const latest = () => updates.at(-1)!;
  const until = (holds: (update: WatchUpdate) => unknown) =>
    vi.waitUntil(() => updates.length > 0 && holds(latest()) && latest(), {
      timeout: 60_000,
      interval: 10,
    }) as Promise<WatchUpdate>;
  const events = <Type extends WatchEvent['type']>(type: Type) =>
    updates.flatMap((update) => update.events).filter((event) => event.type === type) as (WatchEvent & {
      type: Type;
    })[];
  /** Every verdict that any update gave it, without repeats. `gone` where it was not listed. */
  const historyOf = (kind: string, name: string) =>
    updates.map((update) => verdictIn(update, kind, name)).filter((verdict, index, all) => verdict !== all[index - 1]);
  const untilVerdict = (kind: string, name: string, verdict: string) =>
    until((update) => verdictIn(update, kind, name) === verdict);
  await until(() => true);
  return { session, watch, stop, ended, updates, latest, until, untilVerdict, events, historyOf };
}

export function verdictIn({ scanned }: WatchUpdate, kind: string, name: string) {
  return scanned.report.resources.find((each) => each.kind === kind && each.name === name)?.verdict ?? 'gone';
}

export const gapsIn = ({ status }: WatchUpdate) => status.gaps.map(({ source }) => source);
