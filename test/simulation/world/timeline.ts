export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** When the first sweeper starts. What happens before it is the world's history. */
export const OPENING = Date.UTC(2026, 0, 10);

/** Far above any schedule that ends. */
const MAX_EVENTS = 100_000;

interface Timer {
  at: number;
  fire: (() => void) | undefined;
}

/** Virtual time. It moves only when every promise that could settle has settled. */
export class Timeline {
  now = OPENING - 3 * DAY;
  /** Latest first. Timers of one instant fire in the order that they were set. */
  private readonly timers: Timer[] = [];

  /** Set the result's `fire` to nothing to cancel it. */
  after(ms: number, fire: () => void): Timer {
    const timer = { at: this.now + Math.max(0, ms), fire };
    let index = this.timers.length;
    for (; index > 0 && this.timers[index - 1]!.at <= timer.at; index--) this.timers[index] = this.timers[index - 1]!;
    this.timers[index] = timer;
    return timer;
  }

  /** Runs until nothing is left to happen. */
  async run(): Promise<void> {
    for (let events = 0; events < MAX_EVENTS; events++) {
      // A tick that is queued from a promise job runs once no such job is left.
      await new Promise(process.nextTick);
      const timer = this.timers.pop();
      if (!timer) return;
      if (!timer.fire) continue;
      this.now = timer.at;
      timer.fire();
    }
    throw new Error(`It had not ended after ${MAX_EVENTS} events.`);
  }
}

export function stamp(time: number): string {
  return new Date(time).toISOString();
}
