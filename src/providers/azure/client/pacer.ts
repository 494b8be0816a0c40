import type { Clock } from '../../../engine/model/ports.ts';
import { SECOND } from '../../../common/time.ts';
import { TokenBucket, type BucketLimits } from '../../../net/token-bucket.ts';
import type { ArmReply } from './reply.ts';

/** Resource Manager's buckets, for each principal and subscription. */
const LIMITS = {
  reads: { capacity: 250, refillPerSecond: 25 },
  deletes: { capacity: 200, refillPerSecond: 10 },
} satisfies Record<string, BucketLimits>;

/** Requests arrive later than they are counted here, so this much of the refill is left unused. */
const HEADROOM_MS = SECOND;

/** Keeps one kind of request within its bucket. */
export class Pacer {
  private readonly limits: BucketLimits;
  private readonly headroom: number;
  private readonly bucket: TokenBucket;
  /** Slots that are paid for and not yet used. */
  private credit = 0;
  /** Slots that callers are still waiting for. */
  private awaited = 0;

  constructor(
    private readonly name: keyof typeof LIMITS,
    clock: Clock,
  ) {
    const { capacity, refillPerSecond } = LIMITS[name];
    this.headroom = (refillPerSecond * HEADROOM_MS) / SECOND;
    this.limits = { capacity: capacity - this.headroom, refillPerSecond };
    this.bucket = new TokenBucket(this.limits, clock);
  }

  /** Waits for a whole batch's slots now, so that its requests need not queue behind others later. */
  async prepay(count: number, signal?: AbortSignal): Promise<void> {
    await this.take(count, signal);
    this.credit = signal?.aborted ? 0 : count;
  }

  /** False when nothing prepaid is left. */
  useCredit(): boolean {
    if (this.credit === 0) return false;
    this.credit--;
    return true;
  }

  async take(count: number, signal?: AbortSignal): Promise<void> {
    this.awaited += count;
    await this.bucket.take(count, signal);
    this.awaited -= count;
  }

  /** Others draw on the same bucket, and Azure's headers say how far. */
  heed({ headers }: ArmReply): void {
    for (const bucket of [this.name, `global-${this.name}`]) {
      const remaining = parseInt(headers[`x-ms-ratelimit-remaining-subscription-${bucket}`] ?? '', 10);
      if (remaining >= 0) this.bucket.lowerTo(remaining - this.credit - this.awaited - this.headroom / 2);
    }
  }

  /** How long this many requests take, from a full bucket. */
  estimateMs(count: number): number {
    return (Math.max(0, count - this.limits.capacity) / this.limits.refillPerSecond) * SECOND;
  }
}
