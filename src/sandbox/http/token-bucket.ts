/** A rate limit. Set `capacity` to Infinity to lift it. */
export class TokenBucket {
  #spent = 0;
  #refilledAtMs = Date.now();

  constructor(
    public capacity: number,
    public refillPerSecond: number,
  ) {}

  get remaining(): number {
    const now = Date.now();
    this.#spent = Math.max(0, this.#spent - ((now - this.#refilledAtMs) / 1000) * this.refillPerSecond);
    this.#refilledAtMs = now;
    return Math.max(0, Math.floor(this.capacity - this.#spent));
  }

  /** Whole seconds until a token is free again, for `Retry-After`. */
  get retryAfterSeconds(): number {
    return this.refillPerSecond > 0 ? Math.ceil(1 / this.refillPerSecond) : 1;
  }

  take(): boolean {
    if (this.remaining < 1) return false;
    this.#spent++;
    return true;
  }
}
