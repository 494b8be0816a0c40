import type { Clock, ListOptions, Slots } from '../../../engine/model/ports.ts';
import type { Fetched, Item, Reading, Source } from '../../../engine/model/source.ts';
import type { WriteResult } from '../../../engine/sweep/gateway.ts';
import type { Clearance } from '../../../engine/sweep/recheck.ts';
import { TokenBucket } from '../../../net/token-bucket.ts';
import { classicNameOf } from '../descriptors/elb.ts';
import { targetGroups } from '../descriptors/target-group.ts';
import type { ElbDelete } from '../resource.ts';
import { deleteAndConfirm, type ServiceGateway } from './deletes.ts';
import { pageOfOne, pagesOfAll } from './elb-reader.ts';
import { ELB_REQUESTS } from './elb-requests.ts';
import { ELB_API, type Elb } from './elb.ts';
import { fetchFrom, readFrom } from './pages.ts';

/** A third of what ELB allows. */
const WRITE_LIMITS = { capacity: 7, refillPerSecond: 1 };
/** The resource, its tags, its health and its attributes. */
const READS_A_RECHECK = 4;
/** As many as can be re-checked within the read limit while their evidence lasts. */
export const ELB_BATCH_LIMIT = 5;

export class ElbGateway implements ServiceGateway {
  private readonly writes: TokenBucket;

  constructor(
    private readonly elb: Elb,
    private readonly clock: Clock,
  ) {
    this.writes = new TokenBucket(WRITE_LIMITS, clock);
  }

  list<T extends Item>(source: Source<T>, { signal }: ListOptions): Promise<Reading<T>> {
    return readFrom(source, pagesOfAll(this.elb, source, { withTags: true, signal }), this.elb.connection);
  }

  /** Without tags, which would take longer than evidence lasts. A re-check asks these lists only what has what. */
  listDirectly<T extends Item>(source: Source<T>, _ids: unknown, signal?: AbortSignal): Promise<Reading<T>> {
    return readFrom(source, pagesOfAll(this.elb, source, { withTags: false, signal }), this.elb.connection);
  }

  get<T extends Item>(source: Source<T>, id: string, signal?: AbortSignal, withTags = true): Promise<Fetched<T>> {
    return fetchFrom(source, id, pageOfOne(this.elb, source, id, { withTags, signal }), this.elb.connection);
  }

  /** Each read takes its own slot, so here they are only waited for. */
  async prepare({ reads, writes }: Slots, signal?: AbortSignal): Promise<void> {
    await this.writes.take(writes, signal);
    await Promise.all(Object.values(this.elb.reads).map((bucket) => bucket.waitFor(reads * READS_A_RECHECK, signal)));
    await this.elb.connection.credentials.fresh();
  }

  /** ELB reports success for a load balancer that is already gone, and lists one for a while after. */
  carryOut({ write }: Clearance, stopWaiting: AbortSignal): Promise<WriteResult> {
    const { source, id } = write.request as ElbDelete;
    const name = classicNameOf(id);
    const { deleteTargetGroup, deleteClassic, deleteBalancer } = ELB_REQUESTS;
    const isGroup = source === targetGroups;
    const request = isGroup ? deleteTargetGroup(id) : name ? deleteClassic(name) : deleteBalancer(id);
    const deletion = {
      api: ELB_API,
      errorCodes: { notFound: isGroup ? 'TargetGroupNotFound' : 'LoadBalancerNotFound', inUse: ['ResourceInUse'] },
      send: () => this.elb.remove(request, stopWaiting),
      readAgain: () => this.get(source, id, stopWaiting, false),
    };
    return deleteAndConfirm(deletion, this.clock, stopWaiting);
  }
}
