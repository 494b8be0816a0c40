import { SECOND } from '../../../common/time.ts';
import type { Clock, ListOptions } from '../../../engine/model/ports.ts';
import { onlyGap, type Fetched, type Item, type Reading, type Source } from '../../../engine/model/source.ts';
import type { Gateway, WriteResult } from '../../../engine/sweep/gateway.ts';
import type { Clearance } from '../../../engine/sweep/recheck.ts';
import { TokenBucket } from '../../../net/token-bucket.ts';
import { parseAddress } from '../address.ts';
import type { ComputeDeletion, ComputeDescriptor, ComputeResource } from '../descriptor.ts';
import type { SnapshotRequest } from '../disk/snapshot.ts';
import { firewalls, groupMembers } from '../load-balancer/sources.ts';
import type { GcpConnection } from './connection.ts';
import { Deleter } from './deletion.ts';
import { FirewallLister } from './firewalls.ts';
import { listGroupMembers } from './group-members.ts';
import { listEverywhere, statusOf, unexpectedReply } from './lists.ts';
import { takeSnapshot } from './snapshots.ts';

/** Keeps a large sweep from using up the project's quota, which the cluster's own controllers draw on too. */
const WRITE_LIMITS = { capacity: 100, refillPerSecond: 20 };

/** Compute Engine, for one project. It has no index: every list is a direct read. */
export class ComputeGateway implements Gateway {
  private readonly writeSlots: TokenBucket;
  private readonly deleter: Deleter;
  private readonly firewalls: FirewallLister;

  constructor(
    private readonly connection: GcpConnection,
    private readonly project: string,
    clock: Clock,
  ) {
    this.writeSlots = new TokenBucket(WRITE_LIMITS, clock);
    this.deleter = new Deleter(connection);
    this.firewalls = new FirewallLister(connection, project);
  }

  list<T extends Item>(source: Source<T>, { signal }: ListOptions): Promise<Reading<T>> {
    const asked: Source = source;
    if (asked === firewalls) return this.firewalls.list(signal) as Promise<Reading<T>>;
    if (asked === groupMembers) return listGroupMembers(this.connection, this.project, signal) as Promise<Reading<T>>;
    return listEverywhere(this.connection, this.project, asCompute(source), signal);
  }

  listDirectly<T extends Item>(source: Source<T>, _ids: unknown, signal?: AbortSignal): Promise<Reading<T>> {
    return this.list(source, { signal });
  }

  async get<T extends Item>(source: Source<T>, id: string, signal?: AbortSignal): Promise<Fetched<T>> {
    const address = parseAddress(id);
    if (address?.project !== this.project || !source.recognises({ selfLink: id })) {
      return { status: 'failed', error: `${id} is not in project ${this.project}.`, fix: 'Make a new plan.' };
    }
    const reply = await this.connection.read({ path: address.id, signal });
    if (!reply.ok) {
      return reply.reason === 'notFound' ? { status: 'missing' } : { status: statusOf(reply), ...onlyGap(reply) };
    }
    try {
      return { status: 'found', item: source.parse(reply.body), raw: reply.body, serverTime: reply.serverTime };
    } catch (error) {
      return { status: 'failed', ...unexpectedReply(error) };
    }
  }

  async prepare({ writes }: { writes: number }, signal?: AbortSignal): Promise<void> {
    await this.writeSlots.take(writes, signal);
    await this.connection.signIn();
  }

  sendWrite({ write }: Clearance, stopWaiting: AbortSignal): Promise<WriteResult> {
    const request = write.request as ComputeDeletion | SnapshotRequest;
    if ('snapshotOf' in request) return takeSnapshot(this.connection, request, stopWaiting);
    return this.deleter.delete(request, stopWaiting);
  }

  estimateMs(writes: number): number {
    return (Math.max(0, writes - WRITE_LIMITS.capacity) / WRITE_LIMITS.refillPerSecond) * SECOND;
  }
}

/** The engine hands a gateway only the sources of its own side. */
function asCompute<T extends Item>(source: Source<T>): ComputeDescriptor<T & ComputeResource> {
  return source as ComputeDescriptor<T & ComputeResource>;
}
