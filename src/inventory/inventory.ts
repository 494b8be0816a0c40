import { idKey } from '../common/ids.ts';
import { isJson, type Json } from '../common/json.ts';
import { describeMalformed } from '../common/malformed.ts';
import { Facts } from '../engine/model/facts.ts';
import type { Gap, Item, Reading, Source } from '../engine/model/source.ts';
import type { CloudScope } from '../engine/model/target.ts';
import type { Dump } from '../files/dumps/dump.ts';
import type { Listing } from '../files/dumps/listing.ts';
import type { Placed } from '../files/dumps/section.ts';
import type { Work } from '../files/dumps/slices.ts';
import type { Snapshot } from '../files/snapshot-file.ts';
import { isSaidAbsent } from './absent-types.ts';
import { listCoverageOf } from './coverage.ts';
import { exportStep } from './exports.ts';
import type { FileList } from './file-list.ts';
import { redactionIn } from './losses.ts';

/** One object of a file, as its source parsed it and as it is written. */
export interface InventoryEntry extends Placed<Json> {
  item: Item;
}

/** An object of a source that could not be taken in. */
export interface RejectedObject extends Placed<Json> {
  error: string;
}

/** What files say of one source. A gap without a `fix` is closed by exporting the source. */
interface SourceEntries {
  /** By `idKey`. */
  entries: Map<string, InventoryEntry>;
  rejected: RejectedObject[];
  status: Reading['status'];
  error?: string;
  fix?: string;
  notice?: string;
}

/** The objects of some files, sorted into sources, with how much of each source they prove. */
export class Inventory {
  constructor(private readonly stocks: ReadonlyMap<Source, SourceEntries>) {}

  get sources(): Source[] {
    return [...this.stocks.keys()];
  }

  get rejected(): RejectedObject[] {
    return [...this.stocks.values()].flatMap(({ rejected }) => rejected);
  }

  entries(source: Source): InventoryEntry[] {
    return [...(this.stocks.get(source)?.entries.values() ?? [])];
  }

  entry(source: Source, id: string): InventoryEntry | undefined {
    return this.stocks.get(source)?.entries.get(idKey(id));
  }

  /** `scope` fills in the command that a gap suggests. */
  read<T extends Item>(source: Source<T>, scope?: CloudScope): Reading<T> {
    const { status = 'failed', error = 'No file has them.', fix, notice } = this.stocks.get(source) ?? {};
    const items = this.entries(source).map(({ item }) => item as T);
    if (status === 'ok') return { status, items, notice };
    if (status === 'absent') return { status };
    const gap: Gap = { error, fix: fix ?? exportStep(source, scope) };
    return status === 'partial' ? { status, found: items, ...gap } : { status, ...gap };
  }

  facts(): Facts {
    return new Facts(new Map(this.sources.map((source) => [source, { reading: this.read(source) }])));
  }

  /** For a source whose absence from the files is no gap. */
  assumeWhole(source: Source): void {
    const stock = this.stocks.get(source);
    if (stock) stock.status = 'ok';
  }

  /** Adds to a source's objects the fields that files hold apart from them. */
  amend(source: Source, fieldsFor: (item: Item) => Json | undefined): void {
    for (const entry of this.entries(source)) {
      const fields = fieldsFor(entry.item);
      if (fields) entry.item = source.parse({ ...entry.value, ...fields });
    }
  }

  /** For a list that turns out to prove less than it seemed to. */
  doubt(source: Source, error: string): void {
    const stock = this.stocks.get(source);
    if (stock?.status === 'ok') Object.assign(stock, { status: 'partial', error });
  }
}

export function* inventoryOfDumps(
  files: readonly (Dump & { path: string })[],
  sources: readonly Source[],
): Work<Inventory> {
  const stocks = emptyStocks(sources);
  const lists = files.flatMap(joined);
  for (const list of lists) {
    for (const object of list.objects) {
      let isStray = true;
      for (const [source, stock] of stocks) {
        // The key of an AWS CLI list says what it holds, whatever fields those have left.
        if (!source.recognises(object.value) && !(list.key && list.key === source.exported?.listKey)) continue;
        isStray = false;
        list.counts.set(source, (list.counts.get(source) ?? 0) + 1);
        add(stock, source, object, list.path);
      }
      if (isStray) list.strays.push(object.value);
      yield;
    }
  }

  for (const [source, stock] of stocks) {
    if (stock.status !== 'ok') continue;
    const coverage = listCoverageOf(source, lists, (id) => stock.entries.has(idKey(id)));
    if (coverage.isWhole) continue;
    if (stock.entries.size > 0) Object.assign(stock, { status: 'partial', error: coverage.why });
    else if (isSaidAbsent(source, sources, files)) stock.status = 'absent';
    else Object.assign(stock, { status: 'failed', error: coverage.why });
    yield;
  }
  return new Inventory(stocks);
}

/** `listing` is the one that the snapshot was parsed from, and gives each object its place. */
export function* inventoryOfSnapshot(
  snapshot: Snapshot,
  listing: Listing,
  sources: readonly Source[],
): Work<Inventory> {
  const stocks = emptyStocks(sources);
  const byName = new Map([...stocks].map(([source, stock]) => [source.name, { source, stock }]));
  for (const { source, stock } of byName.values()) {
    const lacking = { status: 'failed', error: 'The snapshot was made without them.', fix: 'Make a new snapshot.' };
    Object.assign(stock, snapshot.sources.find(({ name }) => name === source.name) ?? lacking);
  }
  for (const { value, place } of listing.objects) {
    const known = byName.get(String(value.source));
    if (known && isJson(value.object)) {
      add(
        known.stock,
        known.source,
        { value: value.object, place: { ...place, path: [...place.path, 'object'] } },
        'The snapshot',
      );
    }
    yield;
  }
  return new Inventory(stocks);
}

function emptyStocks(sources: readonly Source[]): Map<Source, SourceEntries> {
  return new Map(sources.map((source) => [source, { entries: new Map(), rejected: [], status: 'ok' }]));
}

function add(stock: SourceEntries, source: Source, object: Placed<Json>, path: string): void {
  const reject = (what: string): void => {
    const error = `${path} has an object ${what}.`;
    stock.rejected.push({ ...object, error });
    if (stock.status === 'ok') Object.assign(stock, { status: 'partial', error });
  };
  const redacted = redactionIn(object.value);
  if (redacted) {
    reject(`whose ${redacted} is redacted`);
    return;
  }
  try {
    const entry = { ...object, item: source.parse(object.value) };
    const key = idKey(entry.item.id);
    const other = stock.entries.get(key);
    if (!other || !(versionOf(other) > versionOf(entry))) stock.entries.set(key, entry);
  } catch (error) {
    reject(`of an unexpected shape (${describeMalformed(error)}), as when a query selects fields`);
  }
}

/** Of an object that two files hold, the later state counts. */
function versionOf({ value: { metadata } }: InventoryEntry): number {
  return Number(isJson(metadata) ? metadata.resourceVersion : undefined);
}

/** A file's lists, each with the pages that follow it, and then its lone objects as one. */
function joined({ path, listings, toolErrors }: Dump & { path: string }): FileList[] {
  const lists: FileList[] = [];
  for (const listing of listings.filter(({ isList }) => isList)) {
    const last = lists.at(-1);
    if (last && continues(last, listing)) {
      Object.assign(last, { objects: [...last.objects, ...listing.objects], hasMore: listing.hasMore });
      last.hasBareValues ||= listing.hasBareValues;
    } else lists.push({ ...listing, path, toolErrors, counts: new Map(), strays: [] });
  }
  const lone = listings.filter(({ isList }) => !isList).flatMap(({ objects }) => objects);
  return lone.length > 0
    ? [...lists, { objects: lone, isList: false, path, toolErrors, counts: new Map(), strays: [] }]
    : lists;
}

function continues(list: Listing, page: Listing): boolean {
  const typeOf = ({ objects: [first] }: Listing): unknown => first?.value.kind ?? first?.value.type;
  return (
    list.hasMore === true &&
    !list.damage &&
    list.key === page.key &&
    list.total === page.total &&
    typeOf(list) === typeOf(page)
  );
}
