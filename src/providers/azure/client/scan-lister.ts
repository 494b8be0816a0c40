import * as z from 'zod';
import { messageOf } from '../../../common/errors.ts';
import { idKey } from '../../../common/ids.ts';
import { ReadingBuilder } from '../../../engine/model/parse.ts';
import type { ListOptions } from '../../../engine/model/ports.ts';
import type { Reading } from '../../../engine/model/source.ts';
import type { ArmDescriptor } from '../descriptors/descriptor.ts';
import type { ArmResource } from '../descriptors/fields.ts';
import { isInScope } from '../id.ts';
import type { AzureScope } from '../scope.ts';
import type { Arm } from './arm.ts';
import { RESOURCES_API_VERSION, type DirectReader } from './direct.ts';
import { Graph } from './graph.ts';
import { unread } from './reply.ts';

const time = z.string().nullish();
const inventoryRows = z.object({ id: z.string(), createdTime: time, changedTime: time }).array();

/** Times by `idKey`, or why they could not be listed. */
type Inventory = Map<string, Pick<ArmResource, 'createdTime' | 'changedTime'>> | string;
/** Rows by `idKey`, or why Resource Graph gave none. */
type Nominations<T> = Map<string, T> | string;

interface FirstPage<T> {
  items: readonly T[];
  isWhole: boolean;
  serverTime?: number;
}

/** Lists a source for a scan: from Resource Graph where direct reads bear it out, and directly where they do not. */
export class ScanLister {
  private readonly graph: Graph;

  constructor(
    private readonly arm: Arm,
    private readonly direct: DirectReader,
    private readonly scope: AzureScope,
  ) {
    this.graph = new Graph(arm);
  }

  async list<T extends ArmResource>(source: ArmDescriptor<T>, { signal, wide }: ListOptions): Promise<Reading<T>> {
    // Resource Graph silently leaves out what the user may not read. Only a direct read says so.
    const first = await this.firstPage(source, signal);
    if ('status' in first) return first;
    if (first.isWhole && first.items.length === 0 && !wide) return { status: 'ok', ...first };

    const nominated = await this.graph.list(source, wide ? undefined : this.scope.group, signal).catch(messageOf);
    const reading = await this.confirm(source, first, nominated, signal);
    if (reading.status !== 'ok') return reading;
    return wide ? this.widen(source, reading, nominated, signal) : reading;
  }

  private async firstPage<T extends ArmResource>(
    source: ArmDescriptor<T>,
    signal?: AbortSignal,
  ): Promise<FirstPage<T> | Reading<T>> {
    try {
      const { value: page } = await this.direct.pages(source, { signal }).next();
      const reading = new ReadingBuilder(source).add(page?.rows ?? []).finish();
      if (reading.status !== 'ok') return await this.direct.list(source, { signal });
      return { items: reading.items, isWhole: page?.isLast === true, serverTime: page?.serverTime };
    } catch (error) {
      return unread(error);
    }
  }

  /** The bound group's resources. */
  private async confirm<T extends ArmResource>(
    source: ArmDescriptor<T>,
    first: FirstPage<T>,
    nominated: Nominations<T>,
    signal?: AbortSignal,
  ): Promise<Reading<T>> {
    const { groupPath } = this.direct;
    const notices = typeof nominated === 'string' ? [`${LISTED_DIRECTLY} could not be used. ${nominated}`] : [];
    const isBehind = (ids: string[]): boolean => typeof nominated !== 'string' && ids.some((id) => !nominated.has(id));
    if (isBehind(first.items.map((item) => idKey(item.id)))) notices.push(BEHIND);

    let items = first.isWhole ? first.items : undefined;
    let inventory: Inventory | undefined;
    if (!items && typeof nominated !== 'string' && notices.length === 0) {
      inventory = await this.inventory(source, groupPath, signal);
      if (typeof inventory !== 'string' && isBehind([...inventory.keys()])) notices.push(BEHIND);
      else items = [...nominated.values()].filter((item) => isInScope(item.id, this.scope));
    }
    if (items) {
      this.direct.notePageCount(source, first.isWhole ? 1 : Math.ceil(items.length / first.items.length));
    } else {
      const listing = await this.direct.list(source, { signal });
      if (listing.status !== 'ok') return listing;
      ({ items } = listing);
      inventory = undefined;
    }

    if (source.lacksCreationTime) {
      // Read after the resources, so that one made again under an old name never gets the old one's age.
      inventory ??= await this.inventory(source, groupPath, signal);
      notices.push(...addCreationTimes(source, items, inventory));
    }
    return { status: 'ok', items, serverTime: first.serverTime, notice: notices.join(' ') || undefined };
  }

  /** Adds the subscription's other groups. Nothing in them can be an orphan, so failing to is only a notice. */
  private async widen<T extends ArmResource>(
    source: ArmDescriptor<T>,
    reading: Extract<Reading<T>, { status: 'ok' }>,
    nominated: Nominations<T>,
    signal?: AbortSignal,
  ): Promise<Reading<T>> {
    const isListed = typeof nominated !== 'string';
    const others = isListed ? [...nominated.values()].filter((item) => !isInScope(item.id, this.scope)) : [];
    const notices = [reading.notice, ...(isListed ? [] : ["The subscription's other resource groups are not shown."])];
    if (source.lacksCreationTime && others.length > 0) {
      const inventory = await this.inventory(source, `/subscriptions/${this.scope.account}`, signal);
      notices.push(...addCreationTimes(source, others, inventory));
    }
    return { ...reading, items: [...reading.items, ...others], notice: notices.join(' ').trim() || undefined };
  }

  /** Resource Manager's own list: small rows, and the only place that dates a NIC or an address. */
  private async inventory(source: ArmDescriptor, path: string, signal?: AbortSignal): Promise<Inventory> {
    const filter = encodeURIComponent(`resourceType eq '${source.type}'`);
    const url = `${path}/resources?$filter=${filter}&$expand=createdTime,changedTime&api-version=${RESOURCES_API_VERSION}`;
    const inventory: Inventory = new Map();
    try {
      for await (const { rows } of this.arm.pages(this.arm.sdk.url(url), { signal })) {
        for (const { id, ...times } of inventoryRows.parse(rows)) inventory.set(idKey(id), times);
      }
      return inventory;
    } catch (error) {
      return unread(error).error;
    }
  }
}

const LISTED_DIRECTLY = 'The resource group was listed directly, because Resource Graph';
const BEHIND = `${LISTED_DIRECTLY} lacks some of its resources.`;

/** Returns a notice if there are no times to add. */
function addCreationTimes(source: ArmDescriptor, items: readonly ArmResource[], inventory: Inventory): string[] {
  if (typeof inventory === 'string') {
    return [
      `The creation times of ${source.plural} could not be read, so grace runs from when each was first seen. ${inventory}`,
    ];
  }
  for (const item of items) Object.assign(item, inventory.get(idKey(item.id)));
  return [];
}
