import { UserError } from '../../../common/errors.ts';
import { ReadingBuilder } from '../../../engine/model/parse.ts';
import type { Fetched, Item, Reading, Source } from '../../../engine/model/source.ts';
import type { ArmSource } from '../descriptors/descriptor.ts';
import type { ArmResource } from '../descriptors/fields.ts';
import { groupId, isInScope, isOfType, parseArmId, sameName, type ArmId } from '../id.ts';
import type { AzureScope } from '../scope.ts';
import { serverTimeOf, type Arm, type ArmPage, type ArmReadOptions } from './arm.ts';
import { isNotFound, isSuccess, ReadRefused, unexpectedReply, unread } from './reply.ts';
import type { ArmCall } from './resource-apis.ts';

export const RESOURCES_API_VERSION = '2021-04-01';

/** Pages come one after another, so more than this would use up the time that evidence lasts. */
const MAX_RECHECK_PAGES = 10;

/** Reads from the resource providers themselves, never from an index. */
export class DirectReader {
  /** How many pages the group's list of each source had, when last known. */
  private readonly pageCounts = new Map<ArmSource, number>();

  constructor(
    private readonly arm: Arm,
    private readonly scope: AzureScope,
  ) {}

  get groupPath(): string {
    return groupId(this.scope.account, encodeURIComponent(this.scope.group));
  }

  /** Throws unless the id is of this source and this subscription: it may come from a plan file. */
  addressOf(source: ArmSource, id: string): ArmId {
    const address = parseArmId(id);
    if (isOfType(address, source.type) && sameName(address.subscription, this.scope.account)) return address;
    const message = `${id} is not one of the ${source.plural} of subscription ${this.scope.account}.`;
    throw new UserError('refused', message, 'Scan again, and make a new plan.');
  }

  get<T extends ArmResource>(source: ArmSource<T>, id: string, options: ArmReadOptions): Promise<Fetched<T>> {
    return this.fetch(source, id, () => this.arm.sdk.readsOf(source).get(this.addressOf(source, id)), options);
  }

  /** The bound group itself. */
  getGroup<T extends Item>(source: Source<T>, options: ArmReadOptions): Promise<Fetched<T>> {
    const call = this.arm.sdk.url(`${this.groupPath}?api-version=${RESOURCES_API_VERSION}`);
    return this.fetch(source, groupId(this.scope.account, this.scope.group), () => call, options);
  }

  private async fetch<T extends Item>(
    source: Source<T>,
    id: string,
    callOf: () => ArmCall,
    options: ArmReadOptions,
  ): Promise<Fetched<T>> {
    try {
      const reply = await this.arm.read(callOf(), options);
      if (isNotFound(reply)) return { status: 'missing' };
      if (!isSuccess(reply)) throw new ReadRefused(reply);
      const item = source.parse(reply.body);
      if (!sameName(item.id, id)) throw unexpectedReply();
      return { status: 'found', item, raw: withoutSecrets(reply.body), serverTime: serverTimeOf(reply) };
    } catch (error) {
      return unread(error);
    }
  }

  pages(source: ArmSource, options: ArmReadOptions): AsyncGenerator<ArmPage, void> {
    return this.arm.pages(this.arm.sdk.readsOf(source).firstPage(this.scope.group), options);
  }

  async list<T extends ArmResource>(source: ArmSource<T>, options: ArmReadOptions): Promise<Reading<T>> {
    const builder = new ReadingBuilder(source);
    let pageCount = 0;
    let serverTime: number | undefined;
    try {
      for await (const page of this.pages(source, options)) {
        builder.add(page.rows);
        serverTime ??= page.serverTime;
        pageCount++;
      }
    } catch (error) {
      return pageCount === 0 ? unread(error) : { ...unread(error), status: 'partial', found: builder.items };
    }
    this.notePageCount(source, pageCount);
    return builder.finish(serverTime);
  }

  notePageCount(source: ArmSource, count: number): void {
    this.pageCounts.set(source, count);
  }

  /** The cheaper way to cover some ids: a GET for each, or the group's list and a GET for each outside it. */
  planCover(source: ArmSource, ids: readonly string[]): { pages: number; gets: readonly string[] } {
    const pages = this.pageCounts.get(source) ?? Infinity;
    const outside = ids.filter((id) => !isInScope(id, this.scope));
    const isListCheaper = pages <= MAX_RECHECK_PAGES && pages + outside.length < ids.length;
    return isListCheaper ? { pages, gets: outside } : { pages: 0, gets: ids };
  }

  async cover<T extends ArmResource>(
    source: ArmSource<T>,
    ids: readonly string[],
    options: ArmReadOptions,
  ): Promise<Reading<T>> {
    const { pages, gets } = this.planCover(source, ids);
    const [listing, fetched] = await Promise.all([
      pages > 0 ? this.list(source, options) : ({ status: 'ok', items: [] } satisfies Reading<T>),
      Promise.all(gets.map((id) => this.get(source, id, options))),
    ]);
    if (listing.status !== 'ok') return listing;
    const items = [...listing.items];
    for (const each of fetched) {
      if (each.status === 'found') items.push(each.item);
      else if (each.status !== 'missing') return each;
    }
    return { ...listing, items };
  }
}

/** A VM's boot data holds the cluster's join token, and what is read here goes into the journal. */
const SECRET_FIELDS = new Set(['customData', 'userData', 'adminPassword', 'protectedSettings', 'settings']);

function withoutSecrets(body: unknown): unknown {
  return JSON.parse(JSON.stringify(body, (key, value: unknown) => (SECRET_FIELDS.has(key) ? undefined : value)));
}
