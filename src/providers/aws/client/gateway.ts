import { SECOND } from '../../../common/time.ts';
import type { Clock, ListOptions } from '../../../engine/model/ports.ts';
import type { Fetched, Item, Reading, Source } from '../../../engine/model/source.ts';
import type { WriteResult } from '../../../engine/sweep/gateway.ts';
import type { Clearance } from '../../../engine/sweep/recheck.ts';
import { TokenBucket } from '../../../net/token-bucket.ts';
import type { Ec2List } from '../descriptors/descriptor.ts';
import type { Ec2Delete } from '../resource.ts';
import type { SnapshotRequest } from '../snapshot.ts';
import { deleteAndConfirm, type ServiceGateway } from './deletes.ts';
import type { Ec2 } from './ec2.ts';
import { getOne, listAll, listByIds, listByKey } from './reader.ts';
import { VolumeSnapshot } from './snapshots.ts';

/** Half of a typical Describe bucket, because Karpenter and the VPC CNI draw on the same one. */
const READ_LIMITS = { capacity: 50, refillPerSecond: 10 };
const WRITE_LIMITS = { capacity: 50, refillPerSecond: 5 };

export class Ec2Gateway implements ServiceGateway {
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

  listBy<T extends Item>(source: Source<T>, key: string, signal?: AbortSignal): Promise<Reading<T>> {
    return listByKey(this.ec2, asEc2(source), key, signal);
  }

  get<T extends Item>(source: Source<T>, id: string, signal?: AbortSignal): Promise<Fetched<T>> {
    return getOne(this.ec2, asEc2(source), id, signal);
  }

  async prepare({ reads, writes }: { reads: number; writes: number }, signal?: AbortSignal): Promise<void> {
    await Promise.all([this.reads.take(reads, signal), this.writes.take(writes, signal)]);
    await this.ec2.connection.credentials.fresh();
  }

  carryOut({ write }: Clearance, stopWaiting: AbortSignal): Promise<WriteResult> {
    const request = write.request as Ec2Delete | SnapshotRequest;
    if ('snapshotOf' in request) return new VolumeSnapshot(request, this.ec2, this.clock, stopWaiting).take();
    const { source, id } = request;
    const deletion = {
      api: 'EC2',
      errorCodes: source.errorCodes,
      send: () => this.ec2.remove(source, { id }, stopWaiting),
      readAgain: () => this.reads.take(1, stopWaiting).then(() => this.get(source, id, stopWaiting)),
    };
    return deleteAndConfirm(deletion, this.clock, stopWaiting);
  }

  estimateMs(writes: number): number {
    return (Math.max(0, writes - WRITE_LIMITS.capacity) / WRITE_LIMITS.refillPerSecond) * SECOND;
  }
}

/** The engine hands a gateway only the sources of its own side. */
function asEc2<T extends Item>(source: Source<T>): Ec2List<T> {
  return source as Ec2List<T>;
}
