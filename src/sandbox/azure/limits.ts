import { replyOf, withHeaders, type Reply, type Request } from '../http/messages.ts';
import { TokenBucket } from '../http/token-bucket.ts';
import { azureError } from './errors.ts';

/** Resource Manager's limits per subscription and principal, at their real sizes. */
export class Limits {
  readonly reads = new TokenBucket(250, 25);
  readonly writes = new TokenBucket(200, 10);
  readonly deletes = new TokenBucket(200, 10);
  /** Rows in one page of a direct list. */
  pageSize = 1000;

  /** Spends a token on the request and answers it, or answers 429. */
  charge(request: Request, answer: () => Reply): Reply {
    const name = request.method === 'GET' ? 'reads' : request.method === 'DELETE' ? 'deletes' : 'writes';
    const bucket = this[name];
    if (!bucket.take()) {
      const throttled = azureError('SubscriptionRequestsThrottled', { id: request.path });
      return { ...throttled, headers: { 'retry-after': String(bucket.retryAfterSeconds) } };
    }
    const header = `x-ms-ratelimit-remaining-subscription-${name}`;
    return withHeaders(replyOf(answer), bucket.capacity === Infinity ? {} : { [header]: String(bucket.remaining) });
  }
}
