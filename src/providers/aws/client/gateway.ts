import { isThrottlingError } from '@smithy/core/retry';
import { MINUTE, SECOND } from '../../../common/time.ts';
import type { Clock, ListOptions } from '../../../engine/model/ports.ts';
import type { Fetched, Item, Reading, Source } from '../../../engine/model/source.ts';
import type { Gateway, WriteResult } from '../../../engine/sweep/gateway.ts';
import type { Clearance } from '../../../engine/sweep/recheck.ts';
import { pollUntilDone, type PollSchedule } from '../../../net/poll.ts';
import { TokenBucket } from '../../../net/token-bucket.ts';
import type { Ec2Descriptor, Ec2Resource } from '../descriptors/descriptor.ts';
import type { Ec2Delete } from '../resource.ts';
import type { Ec2 } from './ec2.ts';
import { AwsError } from './failures.ts';
import { getOne, listAll, listByIds } from './reader.ts';

/** Half of a typical Describe bucket, because Karpenter and the VPC CNI draw on the same one. */
const READ_LIMITS = { capacity: 50, refillPerSecond: 10 };
const WRITE_LIMITS = { capacity: 50, refillPerSecond: 5 };

const RETRY_AFTER_MS = 2 * SECOND;
/** An instance usually shuts down within a minute or two. */
const UNTIL_GONE: PollSchedule = { firstWaitMs: SECOND / 20, maxWaitMs: 10 * SECOND, limitMs: 10 * MINUTE };

/** Of any type. `OperationNotPermitted` is protection against deletion. */
const HELD_CODES = ['IncorrectState', 'OperationNotPermitted'];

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
    return listAll(this.ec2, asEc2(source), signal);
  }

  listDirectly<T extends Item>(
    source: Source<T>,
    ids: readonly string[] | undefined,
    signal?: AbortSignal,
  ): Promise<Reading<T>> {
    return ids ? listByIds(this.ec2, asEc2(source), ids, signal) : this.list(source, { signal });
  }

  get<T extends Item>(source: Source<T>, id: string, signal?: AbortSignal): Promise<Fetched<T>> {
    return getOne(this.ec2, asEc2(source), id, signal);
  }

  async prepare({ reads, writes }: { reads: number; writes: number }, signal?: AbortSignal): Promise<void> {
    await Promise.all([this.reads.take(reads, signal), this.writes.take(writes, signal)]);
    await this.ec2.connection.credentials.fresh();
  }

  async sendWrite({ write }: Clearance, stopWaiting: AbortSignal): Promise<WriteResult> {
    const request = write.request as Ec2Delete;
    try {
      await this.ec2.remove(request.source, { id: request.id }, stopWaiting);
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
    const deferred = (reason: string): WriteResult => ({ status: 'deferred', afterMs: MINUTE, reason });
    const check = async (): Promise<WriteResult | undefined> => {
      await this.reads.take(1, stopWaiting);
      const fetched = await this.get(source, id, stopWaiting);
      if (fetched.status === 'missing') return { status: 'done' };
      const isHidden = fetched.status === 'forbidden' || (fetched.status === 'failed' && fetched.signedOut);
      return isHidden
        ? deferred(`EC2 accepted the request, but its outcome cannot be read. ${fetched.error}`)
        : undefined;
    };
    const result = await pollUntilDone({ check }, UNTIL_GONE, this.clock, stopWaiting);
    return result ?? deferred('EC2 accepted the request, and is still carrying it out.');
  }
}

function resultOf({ type, code = '', gap: { error: reason, fix } }: AwsError, { source }: Ec2Delete): WriteResult {
  if (code === source.errorCodes.notFound) return { status: 'gone' };
  const isHeld = [...HELD_CODES, ...source.errorCodes.inUse].includes(code);
  if (isHeld || (code === 'InvalidParameterValue' && /in use/i.test(reason))) return { status: 'kept', reason };
  // Keys that have just expired are renewed before the next re-check, which ends the sweep if that fails.
  if (type === 'transient' || type === 'signed-out') {
    // EC2 throttles with a 503, so the code tells and not the status.
    const declined = type === 'signed-out' || isThrottlingError({ name: code, message: reason });
    return { status: 'retry', afterMs: RETRY_AFTER_MS, reason, declined };
  }
  return { status: 'failed', reason, fix };
}

/** The engine hands a gateway only the sources of its own side. */
function asEc2<T extends Item>(source: Source<T>): Ec2Descriptor<T & Ec2Resource> {
  return source as Ec2Descriptor<T & Ec2Resource>;
}
