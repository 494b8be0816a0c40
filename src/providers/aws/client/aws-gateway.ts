import type { ListOptions, Slots } from '../../../engine/model/ports.ts';
import type { Fetched, Item, Reading, Source } from '../../../engine/model/source.ts';
import type { Gateway, WriteResult } from '../../../engine/sweep/gateway.ts';
import type { Clearance } from '../../../engine/sweep/recheck.ts';
import type { ServiceGateway } from './deletes.ts';
import { ELB_BATCH_LIMIT, type ElbGateway } from './elb-gateway.ts';
import { ELB_SOURCES } from './elb-reader.ts';
import type { Ec2Gateway } from './gateway.ts';

/** Hands each call to the service that has its source. */
export class AwsGateway implements Gateway {
  constructor(
    private readonly ec2: Ec2Gateway,
    private readonly elb: ElbGateway,
  ) {}

  list<T extends Item>(source: Source<T>, options: ListOptions): Promise<Reading<T>> {
    return this.serviceOf(source).list(source, options);
  }

  listDirectly<T extends Item>(
    source: Source<T>,
    ids: readonly string[] | undefined,
    signal?: AbortSignal,
  ): Promise<Reading<T>> {
    return this.serviceOf(source).listDirectly(source, ids, signal);
  }

  listBy<T extends Item>(source: Source<T>, key: string, signal?: AbortSignal): Promise<Reading<T>> {
    return this.serviceOf(source).listBy?.(source, key, signal) ?? this.list(source, { signal });
  }

  get<T extends Item>(source: Source<T>, id: string, signal?: AbortSignal): Promise<Fetched<T>> {
    return this.serviceOf(source).get(source, id, signal);
  }

  prepare(slots: Slots, signal?: AbortSignal): Promise<void> {
    return this.serviceOf(slots.source).prepare(slots, signal);
  }

  sendWrite(clearance: Clearance, stopWaiting: AbortSignal): Promise<WriteResult> {
    const { source } = clearance.write.request as { source?: Source };
    return this.serviceOf(source).carryOut(clearance, stopWaiting);
  }

  batchLimit(source: Source): number | undefined {
    return this.serviceOf(source) === this.elb ? ELB_BATCH_LIMIT : undefined;
  }

  estimateMs(writes: number): number {
    return this.ec2.estimateMs(writes);
  }

  private serviceOf(source: Source | undefined): ServiceGateway {
    return source && ELB_SOURCES.includes(source) ? this.elb : this.ec2;
  }
}
