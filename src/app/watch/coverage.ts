import type { Clock } from '../../engine/model/ports.ts';
import { withGap, type Blindness, type Period } from '../../lifecycle/recording/periods.ts';
import { RECORDED_SOURCES } from '../../lifecycle/recording/transitions.ts';
import type { KubeSource } from '../../providers/kubernetes/object.ts';

const MAX_GAPS = 500;

/** Which time one watch can speak for. A silent stream may be a dead one, so that ends where each was last shown alive. */
export class WatchCoverage {
  readonly period: Period;
  private readonly freshAt = new Map<KubeSource, number>();

  constructor(private readonly clock: Clock) {
    const now = clock.now();
    this.period = { from: now, to: now, gaps: [] };
  }

  /** Up to here, each stream has been heard or has a gap. */
  get until(): number {
    const now = this.clock.now();
    const times = this.behind(now).map((source) => this.freshAt.get(source) ?? 0);
    return Math.max(this.period.from, Math.min(now, ...times));
  }

  /** The streams that keep it from reaching this time. */
  behind(time: number): KubeSource[] {
    const isBlind = (name: string): boolean =>
      this.period.gaps.some(({ source, to }) => source === name && (to ?? Infinity) >= time);
    return RECORDED_SOURCES.filter((source) => (this.freshAt.get(source) ?? 0) < time && !isBlind(source.name));
  }

  noteFresh(source: KubeSource, at: number): void {
    this.freshAt.set(source, at);
  }

  noteGap(gap: Blindness): void {
    const { period } = this;
    period.gaps = withGap(period.gaps, gap);
    const oldest = period.gaps.length > MAX_GAPS ? period.gaps.find(({ to }) => to !== undefined) : undefined;
    period.gaps = period.gaps.filter((each) => each !== oldest);
    period.from = Math.max(period.from, oldest?.to ?? 0);
  }
}
