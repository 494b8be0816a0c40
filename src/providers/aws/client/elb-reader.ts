// The pages of each of ELB's sources, with their tags joined.
import { chunked } from '../../../common/collections.ts';
import type { Json } from '../../../common/json.ts';
import type { Source } from '../../../engine/model/source.ts';
import { balancerAttributes, targetHealth } from '../descriptors/elb-details.ts';
import { classicNameOf } from '../descriptors/elb.ts';
import { loadBalancers } from '../descriptors/load-balancer.ts';
import { targetGroups } from '../descriptors/target-group.ts';
import { ELB_REQUESTS, type Listing, type Selection } from './elb-requests.ts';
import { ELB_API, type Elb } from './elb.ts';
import { AwsError } from './failures.ts';
import { followPages, type Pages } from './pages.ts';

export const ELB_SOURCES: readonly Source[] = [loadBalancers, targetGroups, targetHealth, balancerAttributes];

const MOST_TAGGED = 20;
const NOT_FOUND = ['LoadBalancerNotFound', 'TargetGroupNotFound'];

interface ElbType {
  list(selection: Selection): Listing;
  tags(ids: string[]): Listing;
  /** The field that holds its id in the list, and in the reply about tags. */
  idField: string;
  tagsIdField: string;
}

const { balancers, classics, tags, classicTags } = ELB_REQUESTS;
const BALANCER: ElbType = { list: balancers, tags, idField: 'LoadBalancerArn', tagsIdField: 'ResourceArn' };
const TARGET_GROUP: ElbType = { ...BALANCER, list: ELB_REQUESTS.targetGroups, idField: 'TargetGroupArn' };
const CLASSIC: ElbType = {
  list: classics,
  tags: classicTags,
  idField: 'LoadBalancerName',
  tagsIdField: 'LoadBalancerName',
};

export interface ReadOptions {
  withTags: boolean;
  signal?: AbortSignal;
}

/** All load balancers, or all target groups. */
export async function* pagesOfAll(elb: Elb, source: Source, options: ReadOptions): Pages {
  for (const type of source === targetGroups ? [TARGET_GROUP] : [BALANCER, CLASSIC]) {
    for await (const page of followPages(ELB_API, (Marker) => elb.describe(type.list({ Marker }), options.signal))) {
      yield await tagged(elb, type, page, options);
    }
  }
}

/** One page with the object of this id, or with nothing if that is gone. */
export async function* pageOfOne(elb: Elb, source: Source, id: string, options: ReadOptions): Pages {
  const name = classicNameOf(id);
  const read = async (request: Listing): Promise<unknown[]> => (await unlessGone(elb, request, options.signal)) ?? [];
  if (source === balancerAttributes) yield await read(ELB_REQUESTS.attributes(id));
  else if (source === targetHealth) yield await read(name ? ELB_REQUESTS.classicHealth(name) : ELB_REQUESTS.health(id));
  else {
    const type = source === targetGroups ? TARGET_GROUP : name ? CLASSIC : BALANCER;
    yield await tagged(elb, type, await read(type.list({ ids: [name ?? id] })), options);
  }
}

/** Leaves out what has gone since it was listed. */
async function tagged(elb: Elb, type: ElbType, page: unknown[], { withTags, signal }: ReadOptions): Promise<unknown[]> {
  if (!withTags) return page;
  const idOf = (raw: unknown): string => String((raw as Json)[type.idField]);
  const gone = new Set<string>();
  // One resource that is gone fails the whole call, so a batch is halved until that one is alone.
  const readTags = async (ids: string[]): Promise<unknown[]> => {
    const found = await unlessGone(elb, type.tags(ids), signal);
    if (found) return found;
    if (ids.length === 1) gone.add(String(ids[0]));
    const halves = ids.length > 1 ? chunked(ids, Math.ceil(ids.length / 2)) : [];
    return (await Promise.all(halves.map(readTags))).flat();
  };
  const entries = (await Promise.all(chunked(page.map(idOf), MOST_TAGGED).map(readTags))).flat() as Json[];
  const byId = new Map(entries.map((entry) => [entry[type.tagsIdField], entry.Tags ?? []]));
  return page.filter((raw) => !gone.has(idOf(raw))).map((raw) => ({ ...(raw as Json), Tags: byId.get(idOf(raw)) }));
}

async function unlessGone(elb: Elb, request: Listing, signal?: AbortSignal): Promise<unknown[] | undefined> {
  try {
    return (await elb.describe(request, signal)).items;
  } catch (error) {
    if (error instanceof AwsError && NOT_FOUND.includes(error.code ?? '')) return undefined;
    throw error;
  }
}
