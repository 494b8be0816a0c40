import { isThrottlingError } from '@smithy/core/retry';
import type { Clock, Gateway, ListOptions, WriteResult } from '../../../engine/model/ports.ts';
import type { Clearance } from '../../../engine/sweep/recheck.ts';
import type { Fetched, Item, Reading, Source } from '../../../engine/model/source.ts';
import { MINUTE, SECOND } from '../../../common/time.ts';
import { TokenBucket } from '../../../net/token-bucket.ts';
import type { Ec2Delete } from '../resource.ts';
import type { Ec2Source } from '../sources.ts';
import { CALLS } from './calls.ts';
import type { Ec2 } from './ec2.ts';
import { AwsError } from './failures.ts';
import { getOne, listAll, listByIds } from './reader.ts';

/** Half of a typical Describe bucket, because Karpenter and the VPC CNI draw on the same one. */
const READ_LIMITS = { capacity: 50, refillPerSecond: 10 };
const WRITE_LIMITS = { capacity: 50, refillPerSecond: 5 };

const RETRY_AFTER_MS = 2 * SECOND;
const FIRST_POLL_MS = SECOND / 4;
const MAX_POLL_MS = 10 * SECOND;
/** An instance usually shuts down within a minute or two. */
const MAX_WAIT_MS = 10 * MINUTE;

/** `OperationNotPermitted` is termination protection. */
const HELD =
  /^(InvalidNetworkInterface\.InUse|VolumeInUse|IncorrectState|IncorrectInstanceState|OperationNotPermitted)$/;

export class Ec2Gateway implements Gateway {
  private readonly reads: TokenBucket;
  private readonly writes: TokenBucket;

  constructor(
    private readonly ec2: Ec2,
    private readonly clock: Clock,
  ) {
    this.reads = new TokenBucket(READ_LIMITS, clock);
    this.writes = new TokenBucket(WRITE_LIMITS, clock);
  }

  list<T extends Item>(source: Source<T>, { signal }: ListOptions): Promise<Reading<T>> {
    return listAll(this.ec2, source as Ec2Source<T>, signal);
  }

  listDirectly<T extends Item>(
    source: Source<T>,
    ids: readonly string[] | undefined,
    signal?: AbortSignal,
  ): Promise<Reading<T>> {
    return ids ? listByIds(this.ec2, source as Ec2Source<T>, ids, signal) : this.list(source, { signal });
  }

  get<T extends Item>(source: Source<T>, id: string, signal?: AbortSignal): Promise<Fetched<T>> {
    return getOne(this.ec2, source as Ec2Source<T>, id, signal);
  }

  async prepare({ reads, writes }: { reads: number; writes: number }, signal?: AbortSignal): Promise<void> {
    await Promise.all([this.reads.take(reads, signal), this.writes.take(writes, signal)]);
    await this.ec2.credentials.fresh();
  }

  async sendWrite({ write }: Clearance, stopWaiting: AbortSignal): Promise<WriteResult> {
    const request = write.request as Ec2Delete;
    try {
      await this.ec2.remove(request.source.type, { id: request.id }, stopWaiting);
    } catch (error) {
      if (!(error instanceof AwsError)) throw error;
      if (!stopWaiting.aborted) return resultOf(error, request);
      return { status: 'deferred', afterMs: MINUTE, reason: 'The request was sent, and its reply was not waited for.' };
    }
    return this.waitUntilGone(request, stopWaiting);
  }

  estimateMs(writes: number): number {
    return (Math.max(0, writes - WRITE_LIMITS.capacity) / WRITE_LIMITS.refillPerSecond) * SECOND;
  }

  private async waitUntilGone({ source, id }: Ec2Delete, stopWaiting: AbortSignal): Promise<WriteResult> {
    const deadline = this.clock.now() + MAX_WAIT_MS;
    let reason = 'EC2 accepted the request, and is still carrying it out.';
    for (let pause = FIRST_POLL_MS; !stopWaiting.aborted && this.clock.now() < deadline; pause *= 2) {
      await this.reads.take(1, stopWaiting);
      const fetched = await this.get(source, id, stopWaiting);
      if (fetched.status === 'missing') return { status: 'done' };
      if (fetched.status === 'forbidden' || (fetched.status === 'failed' && fetched.signedOut)) {
        reason = `EC2 accepted the request, but its outcome cannot be read. ${fetched.error}`;
        break;
      }
      await this.clock.sleep(Math.min(pause, MAX_POLL_MS), stopWaiting);
    }
    return { status: 'deferred', afterMs: MINUTE, reason };
  }
}

function resultOf({ type, code = '', gap: { error: reason, fix } }: AwsError, { source }: Ec2Delete): WriteResult {
  if (code === CALLS[source.type].notFoundCode) return { status: 'gone' };
  if (HELD.test(code) || (code === 'InvalidParameterValue' && /in use/i.test(reason)))
    return { status: 'kept', reason };
  // Keys that have just expired are renewed before the next re-check, which ends the sweep if that fails.
  if (type === 'transient' || type === 'signed-out') {
    // EC2 throttles with a 503, so the code tells and not the status.
    const declined = type === 'signed-out' || isThrottlingError({ name: code, message: reason });
    return { status: 'retry', afterMs: RETRY_AFTER_MS, reason, declined };
  }
  return { status: 'failed', reason, fix };
}
