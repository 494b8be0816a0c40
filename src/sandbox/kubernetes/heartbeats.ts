import { seconds } from '../time.ts';

/** How often a kubelet renews its Lease. */
const ROUND_MS = seconds(10);
const TICK_MS = 100;

export interface LeaseName {
  name: string;
  namespace: string;
}

/** Says when each Lease is renewed. Unwatched, they are caught up with when somebody looks, so idling costs nothing. */
export class Heartbeats {
  readonly leases = new Map<string, LeaseName>();
  readonly hooks: (() => void)[] = [];
  #roundStartMs = Date.now();
  readonly #renewedInRound = new Set<LeaseName>();
  #timer?: NodeJS.Timeout;

  constructor(private readonly renew: (lease: LeaseName) => void) {}

  catchUp(): void {
    if (Date.now() - this.#roundStartMs >= ROUND_MS) this.#tick();
  }

  /** While a watch is open, the renewals are spread over each round, as those of real kubelets are. */
  setWatched(isWatched: boolean): void {
    clearInterval(this.#timer);
    if (isWatched) this.#timer = setInterval(() => this.#tick(), TICK_MS);
  }

  #tick(): void {
    const progress = (Date.now() - this.#roundStartMs) / ROUND_MS;
    if (progress >= 2) this.#renewedInRound.clear();
    for (const lease of [...this.leases.values()].slice(0, Math.max(0, this.leases.size * progress))) {
      if (!this.#renewedInRound.has(lease)) this.renew(lease);
      this.#renewedInRound.add(lease);
    }
    if (progress < 1) return;
    this.#roundStartMs = Date.now();
    this.#renewedInRound.clear();
    for (const hook of this.hooks) hook();
  }
}
