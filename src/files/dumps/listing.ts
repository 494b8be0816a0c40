import { isJson, type Json } from '../../common/json.ts';
import { LIST_KEYS } from '../../common/list-keys.ts';
import { PAGE_TOKENS, type Damage, type Placed, type Section } from './section.ts';

/** The objects that one command printed, and what it says about their being all there are. */
export interface Listing {
  objects: Placed<Json>[];
  /** False for an object that stands by itself. */
  isList: boolean;
  /** What is around the list. */
  envelope?: Json;
  /** Where the envelope holds the list. */
  key?: string;
  /** What its items are, where the list says so. It is all that an empty list can show. */
  itemType?: { apiVersion: unknown; kind: string };
  /** It also holds what is no object, such as ids that a query picked. */
  hasBareValues?: boolean;
  /** A token shows that another page follows. */
  hasMore?: boolean;
  /** How many objects all the pages hold together, where that is given. */
  total?: number;
  damage?: Damage;
}

export function listingsOf({ value, place, elements, damage }: Section): Listing[] {
  // What is left of a damaged list is not all of it.
  if (value === undefined) return [{ objects: elements.filter(holdsObject), isList: true, hasMore: true, damage }];
  const listings = unwrap({ value, place }, elements);
  return damage ? listings.map((listing) => ({ ...listing, hasMore: true, damage })) : listings;
}

function unwrap(whole: Placed, parsed: readonly Placed[] = []): Listing[] {
  const { value } = whole;
  if (Array.isArray(value)) return unwrapArray([...parsed, ...childrenOf(whole)]);
  if (!isJson(value)) return [];
  const key = listKeyOf(value);
  if (key === undefined) return parsed.length > 0 ? [] : [{ objects: [{ ...whole, value }], isList: false }];

  const list = child(whole, key);
  const isAggregated = isJson(list.value);
  const members = isAggregated
    ? childrenOf(list).flatMap(childrenOf).filter(holdsArray).flatMap(childrenOf)
    : childrenOf(list);
  const objects = [...parsed, ...members].filter(holdsObject);
  const kind = typeof value.kind === 'string' ? /^(\w+)List$/.exec(value.kind)?.[1] : undefined;
  const itemType = kind === undefined ? undefined : { apiVersion: value.apiVersion, kind };
  const total = value.total_records ?? value.totalRecords;
  const listing: Listing = {
    objects: key === 'Reservations' ? objects.flatMap(instancesOf) : objects.map((each) => typed(each, itemType)),
    isList: true,
    envelope: value,
    key,
    itemType,
    hasBareValues: !isAggregated && objects.length < parsed.length + members.length,
    hasMore: hasMore(value),
    total: typeof total === 'number' ? total : undefined,
  };
  if (key === 'items' && 'apiVersion' in value && !('kind' in value)) {
    // kubectl writes `kind` after the items, and YAML that is cut between two lines still parses.
    const cause = 'the list has no "kind: List" after its items, so it was cut short';
    return [{ ...listing, hasMore: true, damage: { offset: whole.place.end - 1, cause } }];
  }
  return [listing];
}

/** An array holds objects, or whole lists as from `jq -s`, or arrays as from a `--query`. */
function unwrapArray(elements: readonly Placed[]): Listing[] {
  const objects: Placed<Json>[] = [];
  const lists: Listing[] = [];
  let hasBareValues = false;
  for (const element of elements) {
    hasBareValues ||= !holdsObject(element) && !holdsArray(element);
    for (const listing of unwrap(element)) {
      hasBareValues ||= !listing.envelope && listing.hasBareValues === true;
      if (listing.envelope) lists.push(listing);
      else for (const object of listing.objects) objects.push(...instancesOf(object));
    }
  }
  return objects.length > 0 || lists.length === 0 ? [{ objects, isList: true, hasBareValues }, ...lists] : lists;
}

function listKeyOf(value: Json): string | undefined {
  const { kind, items } = value;
  if (typeof kind === 'string' && kind.endsWith('AggregatedList') && isJson(items)) return 'items';
  if (typeof kind === 'string' && kind.endsWith('List')) return 'items';
  // An EC2 instance has NetworkInterfaces of its own, and a load balancer has SecurityGroups.
  if (kind !== undefined || ['InstanceId', 'InstanceType', 'LoadBalancerName'].some((field) => field in value))
    return undefined;
  return LIST_KEYS.find((key) => Array.isArray(value[key]));
}

function hasMore(envelope: Json): boolean {
  const { metadata, unreachables } = envelope;
  return (
    PAGE_TOKENS.some((token) => envelope[token]) ||
    (isJson(metadata) && Boolean(metadata.continue)) ||
    String(envelope.resultTruncated ?? envelope.result_truncated) === 'true' ||
    (Array.isArray(unreachables) && unreachables.length > 0)
  );
}

/** The API server leaves the type off the items of its own lists. */
function typed(object: Placed<Json>, itemType: Listing['itemType']): Placed<Json> {
  return itemType && !object.value.kind ? { ...object, value: { ...itemType, ...object.value } } : object;
}

/** Only the reservation says whose account its instances are in. */
function instancesOf(object: Placed<Json>): Placed<Json>[] {
  const { Instances, OwnerId } = object.value;
  if (!Array.isArray(Instances)) return [object];
  const instances = childrenOf(child(object, 'Instances')).filter(holdsObject);
  return instances.map((instance) => ({ ...instance, value: { OwnerId, ...instance.value } }));
}

function child({ value, place }: Placed, key: string | number): Placed {
  return { value: (value as Json)[key], place: { ...place, path: [...place.path, key] } };
}

function childrenOf(parent: Placed): Placed[] {
  const { value } = parent;
  const keys = Array.isArray(value) ? [...value.keys()] : Object.keys(isJson(value) ? value : {});
  return keys.map((key) => child(parent, key));
}

function holdsObject(placed: Placed): placed is Placed<Json> {
  return isJson(placed.value);
}

function holdsArray({ value }: Placed): boolean {
  return Array.isArray(value);
}
