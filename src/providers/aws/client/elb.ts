import { ElasticLoadBalancingClient } from '@aws-sdk/client-elastic-load-balancing';
import { ElasticLoadBalancingV2Client } from '@aws-sdk/client-elastic-load-balancing-v2';
import type { Clock } from '../../../engine/model/ports.ts';
import { widelyShared } from '../../../net/signals.ts';
import { TokenBucket } from '../../../net/token-bucket.ts';
import { describeService, type AwsConnection } from './connection.ts';
import { READ_ATTEMPTS } from './ec2.ts';
import { elbPermissionOf, type ElbClients, type ElbRequest, type Listing } from './elb-requests.ts';
import { malformedReply, type Call } from './failures.ts';
import type { Page } from './pages.ts';

export const ELB_API = 'Elastic Load Balancing';

/** Half of what each API allows, because the controllers draw on the same buckets. */
const READ_LIMITS = { capacity: 20, refillPerSecond: 5 };

/** Both APIs of Elastic Load Balancing in the connection's region. Its methods throw only an `AwsError`. */
export class Elb {
  readonly reads: Record<keyof ElbClients, TokenBucket>;
  private readonly readers: ElbClients;
  /** Never retry: a second try of a write needs a second re-check. */
  private readonly writers: ElbClients;
  private readonly services: Record<keyof ElbClients, string>;

  constructor(
    readonly connection: AwsConnection,
    clock: Clock,
  ) {
    const configs = {
      classic: connection.configFor('elastic_load_balancing'),
      v2: connection.configFor('elastic_load_balancing_v2'),
    };
    const clients = (maxAttempts: number): ElbClients => ({
      classic: new ElasticLoadBalancingClient({ ...configs.classic, maxAttempts }),
      v2: new ElasticLoadBalancingV2Client({ ...configs.v2, maxAttempts }),
    });
    this.readers = clients(READ_ATTEMPTS);
    this.writers = clients(1);
    this.reads = { classic: new TokenBucket(READ_LIMITS, clock), v2: new TokenBucket(READ_LIMITS, clock) };
    this.services = { classic: describeService(ELB_API, configs.classic), v2: describeService(ELB_API, configs.v2) };
  }

  async describe(request: Listing, signal?: AbortSignal): Promise<Page> {
    await this.reads[request.api].take(1, signal);
    const call = this.callOf(request);
    const { items, next } = await this.connection.attempt(call, async () => {
      await this.connection.credentials.fresh();
      return request.send(this.readers, { abortSignal: widelyShared(signal) });
    });
    // The SDK reads any page that comes with a 200 as an empty reply, which must not pass for an empty region.
    if (!items) throw malformedReply(call);
    return { items, next: next || undefined };
  }

  /** Sends at once, with the keys that are already held. */
  async remove(request: ElbRequest<unknown>, signal?: AbortSignal): Promise<void> {
    await this.connection.attempt(this.callOf(request), () =>
      request.send(this.writers, { abortSignal: widelyShared(signal) }),
    );
  }

  private callOf(request: ElbRequest<unknown>): Call {
    return { action: elbPermissionOf(request), api: ELB_API, service: this.services[request.api] };
  }
}
