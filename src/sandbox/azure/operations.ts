import type { Reply, Request } from '../http/messages.ts';
import { uuidFor } from '../names.ts';
import { azureError, malformed, type AzureErrorCode } from './errors.ts';
import { kindOf, scopeOf, type ArmResource } from './resources.ts';

/** Stands in for the signature on real polling URLs, which must be used as given. */
const SIGNATURE = { t: '638700000000000000', c: 'MIIHhzCCBm-gAwIBAgITfAaV', s: 'kQ3v_Zp9x-Lw', h: 'Yb7-2mRfU0c' };

/** How an operation ends. `never` stays in progress until `finishAll`. */
export type ItemOutcome = AzureErrorCode | 'never';

interface Operation {
  resourceId: string;
  status: 'InProgress' | 'Succeeded' | 'Failed' | 'Canceled';
  failure?: AzureErrorCode;
  finish: () => void;
}

/** Long-running deletes and creates. */
export class Operations {
  /** How long an accepted operation takes. Zero has it done by the first poll. */
  durationMs = 0;
  /** Sent with polls of an unfinished operation. */
  retryAfterSeconds = 1;

  readonly #operations = new Map<string, Operation>();
  readonly #endings = new Map<string, { ending: ItemOutcome; times: number }>();

  /** Makes the next operations on a resource be accepted, and then fail in the poll or never end. */
  endWith(resourceId: string, ending: ItemOutcome, times = Infinity): void {
    this.#endings.set(resourceId.toLowerCase(), { ending, times });
  }

  /** Forgets every `endWith`, and ends what is in progress. */
  finishAll(): void {
    this.#endings.clear();
    for (const operation of this.#operations.values()) operation.finish();
  }

  /** Starts an operation, and returns the headers that point to it. */
  begin(request: Request, resource: ArmResource, onEnd: (succeeded: boolean) => void): Record<string, string> {
    const planned = this.#endings.get(resource.id.toLowerCase());
    const ending = planned && planned.times-- > 0 ? planned.ending : undefined;
    const failure = ending === 'never' ? undefined : ending;
    const operation: Operation = {
      resourceId: resource.id,
      status: 'InProgress',
      failure,
      finish: () => {
        if (operation.status !== 'InProgress') return;
        operation.status = failure === 'Canceled' ? 'Canceled' : failure ? 'Failed' : 'Succeeded';
        onEnd(!failure);
      },
    };
    const id = uuidFor(`operation/${this.#operations.size}`);
    this.#operations.set(id, operation);
    if (ending !== 'never') {
      if (this.durationMs > 0) setTimeout(operation.finish, this.durationMs).unref();
      else operation.finish();
    }
    return pollingHeaders(request, resource, id);
  }

  poll(request: Request, id: string): Reply {
    const operation = this.#operations.get(id);
    if (!operation) throw malformed('NotFound', `Operation ${id} was not found.`, 404);
    if (Object.entries(SIGNATURE).some(([key, value]) => request.query.get(key) !== value)) {
      throw malformed('InvalidAsyncOperationSignature', 'The polling URL was altered.');
    }
    const { status, failure, resourceId } = operation;
    const running = status === 'InProgress';
    const headers = running ? { 'retry-after': String(this.retryAfterSeconds) } : undefined;
    const error = failure && !running ? azureError(failure, { id: resourceId }) : undefined;
    const isLocation = /\/operationResults\//i.test(request.path) || request.query.has('monitor');
    if (isLocation) return error ?? { status: running ? 202 : 200, headers };
    return { status: 200, headers, body: { name: id, status, ...error?.body } };
  }
}

function pollingHeaders(request: Request, resource: ArmResource, id: string): Record<string, string> {
  const [provider = ''] = resource.type.split('/');
  const base = `${request.origin}/subscriptions/${scopeOf(resource.id).subscriptionId}/providers/${provider}/locations/${resource.location}`;
  const query = new URLSearchParams({ 'api-version': request.query.get('api-version') ?? '', ...SIGNATURE }).toString();
  const isNetwork = provider === 'Microsoft.Network';
  const status = `${base}/${isNetwork || kindOf(resource.type) === 'vm' ? 'operations' : 'DiskOperations'}/${id}?${query}`;
  return {
    'azure-asyncoperation': status,
    location: isNetwork ? `${base}/operationResults/${id}?${query}` : `${status}&monitor=true`,
  };
}
