import type { Clock } from '../../engine/model/ports.ts';

/** Lets a loop sleep until the earliest time that anyone has asked for. */
export class Alarm {
  private dueAt = Infinity;
  private nap: AbortController | undefined;

  constructor(
    private readonly clock: Clock,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => this.nap?.abort());
  }

  /** It rings at this time at the latest. */
  set(time = this.clock.now()): void {
    if (time >= this.dueAt) return;
    this.dueAt = time;
    this.nap?.abort();
  }

  /** Resolves with false once the signal has fired. */
  async wait(longestMs: number): Promise<boolean> {
    const { clock, signal } = this;
    this.set(clock.now() + longestMs);
    while (!signal.aborted && clock.now() < this.dueAt) {
      const nap = (this.nap = new AbortController());
      // A clock that is set back must not put it off.
      await clock.sleep(Math.min(this.dueAt - clock.now(), longestMs), nap.signal);
      if (!nap.signal.aborted && this.dueAt - clock.now() > 1) break;
    }
    this.dueAt = Infinity;
    return !signal.aborted;
  }
}
