import { replyOf, withHeaders, type Reply, type Request } from '../http/messages.ts';
import { decodeToken, encodeToken, listAt, parseJson, textAt, valueAt, type JsonObject } from '../json.ts';
import { seconds } from '../time.ts';
import type { Access } from './access.ts';
import { azureError, malformed, pageTooLarge, refusal } from './errors.ts';
import { COLUMNS, parseQuery, type Query } from './kql.ts';
import { AKS, scopeOf, type ArmResource } from './resources.ts';

const MAX_PAGE_ROWS = 1000;
/** The lower of the two documented defaults. */
const DEFAULT_PAGE_ROWS = 100;
const TEXT_COLUMNS = new Set(['kind', 'managedBy']);

interface Change {
  visibleAtMs: number;
  id: string;
  resource: ArmResource | undefined;
}

/** Resource Graph: an index that follows the real resources, more or less. */
export class ResourceGraph {
  /** `empty` answers 200 with no rows; `down` answers 503. */
  state: 'up' | 'empty' | 'down' = 'up';
  /** How long changes made from now on take to show. */
  lagMs = 0;
  /** Stop after this many rows, with `resultTruncated` and no token. */
  truncateAt = Infinity;
  maxPageSize = MAX_PAGE_ROWS;
  /** A larger page is refused, not shortened. */
  maxPageBytes = 16 * 1024 * 1024;
  readonly quota = { queries: 15, windowMs: seconds(5) };

  readonly #rows = new Map<string, JsonObject>();
  #pending: Change[] = [];
  #frozen = false;
  #window = { endsAtMs: 0, used: 0 };

  constructor(private readonly access: Access) {}

  /** Makes the index stale: it shows what exists now, and nothing later, until `catchUp`. */
  freeze(): void {
    this.catchUp();
    this.#frozen = true;
  }

  catchUp(): void {
    this.#frozen = false;
    this.#apply(Infinity);
  }

  /** Leaves a resource out until it next changes, like a missed notification. */
  forget(id: string): void {
    if (!this.#frozen) this.#apply(Date.now());
    this.#pending = this.#pending.filter((change) => change.id !== id.toLowerCase());
    this.#rows.delete(id.toLowerCase());
  }

  notify(id: string, resource: ArmResource | undefined): void {
    this.#pending.push({ visibleAtMs: Date.now() + this.lagMs, id, resource });
  }

  answer(request: Request, knownSubscriptions: string[]): Reply {
    if (this.state === 'down') return azureError('ServiceUnavailable');
    if (!request.headers['content-type']?.startsWith('application/json')) return azureError('InternalServerError');

    const now = Date.now();
    if (now >= this.#window.endsAtMs) this.#window = { endsAtMs: now + this.quota.windowMs, used: 0 };
    const remaining = this.quota.queries - ++this.#window.used;
    const resetsAfter = new Date(Math.ceil((this.#window.endsAtMs - now) / 1000) * 1000);
    // The 429 has no Retry-After: Azure does not promise one.
    const reply = replyOf(() => {
      if (remaining < 0) throw refusal('RateLimiting');
      return this.#page(parseJson(request.body), knownSubscriptions);
    });
    return withHeaders(reply, {
      'x-ms-user-quota-remaining': String(Math.min(Math.max(0, remaining), Number.MAX_SAFE_INTEGER)),
      'x-ms-user-quota-resets-after': resetsAfter.toISOString().slice(11, 19),
    });
  }

  #page(body: unknown, knownSubscriptions: string[]): Reply {
    const query = parseQuery(textAt(body, 'query') ?? '');
    const asked = listAt(body, 'subscriptions').map((id) => String(id).toLowerCase());
    const subscriptions = knownSubscriptions.filter((id) => asked.length === 0 || asked.includes(id.toLowerCase()));
    if (subscriptions.length === 0) throw malformed('AccessDenied', 'Access is denied to the requested resource.', 403);

    const top = Number(valueAt(body, 'options.$top') ?? DEFAULT_PAGE_ROWS);
    const token = textAt(body, 'options.$skipToken');
    // The token is an offset, not a snapshot: a delete between pages skips a live row.
    const offset = Number(valueAt(body, 'options.$skip') ?? (token ? valueAt(decodeToken(token), 'offset') : 0));
    if (!(top >= 1 && top <= MAX_PAGE_ROWS && offset >= 0))
      throw malformed('BadRequest', 'The paging options are invalid.');

    const rows = this.#select(query, subscriptions);
    const end = Math.min(offset + Math.min(top, this.maxPageSize), this.truncateAt);
    const data = rows.slice(offset, end).map((row) => serialize(row, query.columns));
    const bytes = data.reduce((total, text) => total + text.length, 0);
    if (bytes > this.maxPageBytes) throw pageTooLarge(bytes, this.maxPageBytes);
    const next = offset + data.length;
    const pageable = next < this.truncateAt && query.limit === undefined && query.columns.includes('id');
    const head = JSON.stringify({
      totalRecords: rows.length,
      count: data.length,
      facets: [],
      resultTruncated: String(next < rows.length && !pageable),
      $skipToken: next < rows.length && pageable ? encodeToken({ offset: next }) : undefined,
    });
    const headers = { 'content-type': 'application/json; charset=utf-8' };
    return { status: 200, headers, body: `${head.slice(0, -1)},"data":[${data.join(',')}]}` };
  }

  #select({ filters, order, limit }: Query, subscriptions: string[]): JsonObject[] {
    if (!this.#frozen) this.#apply(Date.now());
    if (this.state === 'empty') return [];
    const entries = [...this.#rows].filter(
      ([id, row]) =>
        filters.every((filter) => filter(row)) &&
        subscriptions.includes(row.subscriptionId as string) &&
        // What the caller may not read is left out without a sign.
        this.access.allows(`${row.type as string}/read`, id),
    );
    if (order) entries.sort(([left], [right]) => (left < right === (order === 'asc') ? -1 : 1));
    return entries.slice(0, limit).map(([, row]) => row);
  }

  #apply(untilMs: number): void {
    const firstLate = this.#pending.findIndex(({ visibleAtMs }) => visibleAtMs > untilMs);
    for (const { id, resource } of this.#pending.splice(0, firstLate < 0 ? Infinity : firstLate)) {
      if (resource) this.#rows.set(id, graphRow(resource));
      else this.#rows.delete(id);
    }
  }
}

/** A resource as Resource Graph, and so `az graph query`, shows it. */
export function graphRow(resource: ArmResource): JsonObject {
  const { subscriptionId, resourceGroup } = scopeOf(resource.id);
  const row: JsonObject = {
    ...resource,
    type: resource.type.toLowerCase(),
    resourceGroup: resourceGroup.toLowerCase(),
    subscriptionId,
    tenantId: AKS.tenantId,
  };
  return Object.fromEntries(COLUMNS.map((column) => [column, row[column] ?? (TEXT_COLUMNS.has(column) ? '' : null)]));
}

function serialize(row: JsonObject, columns: string[]): string {
  return JSON.stringify(Object.fromEntries(columns.map((column) => [column, row[column]])));
}
