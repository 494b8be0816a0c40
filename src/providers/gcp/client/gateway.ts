import type { Clock, Gateway, ListOptions, WriteResult } from '../../../engine/model/ports.ts';
import type { Clearance } from '../../../engine/sweep/recheck.ts';
import type { Fetched, Item, Reading, Source } from '../../../engine/model/source.ts';
import { SECOND } from '../../../common/time.ts';
import { TokenBucket } from '../../../net/token-bucket.ts';
import { parseAddress, type ComputeSource, type NegDeletion } from '../compute.ts';
import { Deleter } from './deletion.ts';
import { listEverywhere, statusOf, unexpectedReply } from './listing.ts';
import type { GcpConnection } from './transport.ts';

/** Keeps a large sweep from using up the project's quota, which the cluster's own controllers draw on too. */
const WRITE_LIMITS = { capacity: 100, refillPerSecond: 20 };

/** Compute Engine, for one project. It has no index: every list is a direct read. */
export class ComputeGateway implements Gateway {
  private readonly writeSlots: TokenBucket;
  private readonly deleter: Deleter;

  constructor(
    private readonly transport: GcpConnection,
    private readonly project: string,
    clock: Clock,
  ) {
    this.writeSlots = new TokenBucket(WRITE_LIMITS, clock);
    this.deleter = new Deleter(transport, clock);
  }

  list<T extends Item>(source: Source<T>, { signal }: ListOptions): Promise<Reading<T>> {
    return listEverywhere(this.transport, this.project, source as ComputeSource<T>, signal);
  }

  listDirectly<T extends Item>(source: Source<T>, _ids: unknown, signal?: AbortSignal): Promise<Reading<T>> {
    return this.list(source, { signal });
  }

  async get<T extends Item>(source: Source<T>, id: string, signal?: AbortSignal): Promise<Fetched<T>> {
    const address = parseAddress(id);
    if (address?.project !== this.project || address.collection !== (source as ComputeSource<T>).collection) {
      return { status: 'failed', error: `${id} is not in project ${this.project}.`, fix: 'Make a new plan.' };
    }
    const reply = await this.transport.read({ path: address.id, signal });
    if (!reply.ok) {
      const { reason, error, fix, signedOut } = reply;
      return reason === 'notFound' ? { status: 'missing' } : { status: statusOf(reply), error, fix, signedOut };
    }
    try {
      return { status: 'found', item: source.parse(reply.body), raw: reply.body, serverTime: reply.serverTime };
    } catch (error) {
      return { status: 'failed', ...unexpectedReply(error) };
    }
  }

  async prepare({ writes }: { writes: number }, signal?: AbortSignal): Promise<void> {
    await this.writeSlots.take(writes, signal);
    await this.transport.signIn();
  }

  sendWrite({ write }: Clearance, stopWaiting: AbortSignal): Promise<WriteResult> {
    return this.deleter.delete(write.request as NegDeletion, stopWaiting);
  }

  estimateMs(writes: number): number {
    return (Math.max(0, writes - WRITE_LIMITS.capacity) / WRITE_LIMITS.refillPerSecond) * SECOND;
  }
}
