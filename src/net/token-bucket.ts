import type { Clock } from '../engine/model/ports.ts';
import { SECOND } from '../common/time.ts';

export interface BucketLimits {
  capacity: number;
  refillPerSecond: number;
}

/** Mirrors a service's own bucket, so that the service need not throttle. Callers are served in turn. */
export class TokenBucket {
  /** Below zero while callers wait for tokens that they have already been promised. */
  private tokens: number;
  private countedAt: number;

  constructor(
    private readonly limits: BucketLimits,
    private readonly clock: Clock,
  ) {
    this.tokens = limits.capacity;
    this.countedAt = clock.now();
  }

  /** Returns early, and gives the tokens back, if the signal fires. */
  async take(count: number, signal?: AbortSignal): Promise<void> {
    this.refill();
    this.tokens -= count;
    if (this.tokens >= 0 || count === 0) return;
    await this.clock.sleep((-this.tokens / this.limits.refillPerSecond) * SECOND, signal);
    if (signal?.aborted) this.tokens += count;
  }

  /** Waits until this many tokens are free, and takes none. */
  async waitFor(count: number, signal?: AbortSignal): Promise<void> {
    this.refill();
    const lacking = Math.min(count, this.limits.capacity) - this.tokens;
    if (lacking > 0) await this.clock.sleep((lacking / this.limits.refillPerSecond) * SECOND, signal);
  }

  /** Heeds the service's own count when it is lower, because others draw on the same bucket. */
  lowerTo(remaining: number): void {
    this.refill();
    this.tokens = Math.min(this.tokens, remaining);
  }

  private refill(): void {
    const now = this.clock.now();
    const earned = (Math.max(0, now - this.countedAt) / SECOND) * this.limits.refillPerSecond;
    this.tokens = Math.min(this.limits.capacity, this.tokens + earned);
    this.countedAt = now;
  }
}
