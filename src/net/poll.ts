import type { Clock } from '../engine/model/ports.ts';

/** The wait doubles from the first to the longest. */
export interface PollSchedule {
  /** Every poll costs a read, so the first waits until the work has probably ended. */
  firstWaitMs: number;
  maxWaitMs: number;
  limitMs: number;
}

interface Poll<Outcome> {
  /** Nothing while the work goes on. */
  check(): Promise<Outcome | undefined>;
  /** How long the service last asked to be left alone. */
  requestedWaitMs?(): number | undefined;
}

/** Waits for work that a service has accepted. Nothing if the time runs out, or the signal fires, before it ends. */
export async function pollUntilDone<Outcome>(
  poll: Poll<Outcome>,
  schedule: PollSchedule,
  clock: Clock,
  signal: AbortSignal,
): Promise<Outcome | undefined> {
  const deadline = clock.now() + schedule.limitMs;
  for (let waitMs = schedule.firstWaitMs; clock.now() < deadline; waitMs = Math.min(2 * waitMs, schedule.maxWaitMs)) {
    await clock.sleep(Math.min(poll.requestedWaitMs?.() || waitMs, deadline - clock.now()), signal);
    if (signal.aborted) return undefined;
    const outcome = await poll.check();
    if (outcome !== undefined) return outcome;
  }
  return undefined;
}
