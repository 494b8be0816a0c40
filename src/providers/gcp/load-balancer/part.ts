import { canonicalIp } from '../../../common/ip.ts';
import { lastSegment, shellWord } from '../../../common/text.ts';
import { parseTime } from '../../../common/time.ts';
import type { Billing } from '../../../engine/model/cost.ts';
import type { Resource } from '../../../engine/model/resource.ts';
import { parseAddress } from '../address.ts';
import type { ComputeDescriptor, ComputeResource } from '../descriptor.ts';
import { markOf, type Mark } from './marks.ts';
import { infoOf, type PartItem, type PartType } from './part-types.ts';
import { SKU } from './prices.ts';

export interface Part {
  type: PartType;
  id: string;
  name: string;
  item: PartItem;
  /** Left out for what no controller made. */
  mark?: Mark;
  /** The ids of what it refers to. */
  links: string[];
  /** Of a forwarding rule or an address. */
  ip?: string;
  resource: Resource;
}

export type MarkedPart = Part & { mark: Mark };

/** Every kind looks at every part, and a mark takes several hashes. */
const parsed = new WeakMap<PartItem, Part>();

export function partOf(type: PartType, item: PartItem): Part {
  const known = parsed.get(item);
  if (known) return known;
  const { name, location, collection } = item.address;
  const mark = markOf({ type, name, location, collection, description: item.description });
  // An IPv6 rule has a range.
  const ip = item.IPAddress && canonicalIp(item.IPAddress.replace(/\/\d+$/, ''));
  const part = { type, id: item.id, name, item, mark, links: idsOf(item.links), ip };
  const whole = { ...part, resource: resourceOf(part) };
  parsed.set(item, whole);
  return whole;
}

export function isMarked(part: Part): part is MarkedPart {
  return part.mark !== undefined;
}

export function idsOf(links: readonly (string | undefined)[]): string[] {
  return links.flatMap((link) => parseAddress(link)?.id ?? []);
}

export function isInternal({ loadBalancingScheme, addressType = loadBalancingScheme }: PartItem): boolean {
  return addressType?.startsWith('INTERNAL') === true;
}

/** `forwarding rule a1b2`. */
export function titleOf({ type, name }: Pick<Part, 'type' | 'name'>): string {
  return `${infoOf(type).singular} ${name}`;
}

export function deleteCommand({ collections }: ComputeDescriptor, { address }: ComputeResource): string {
  const { gcloud = '' } = collections.find(({ name }) => name === address.collection) ?? {};
  const [name = '', project = '', region = ''] = [address.name, address.project, lastSegment(address.location)].map(
    shellWord,
  );
  return `gcloud compute ${gcloud} delete ${name} --project ${project}${region === 'global' ? '' : ` --region ${region}`}`;
}

function resourceOf({ type, item, mark, ip }: Omit<Part, 'resource'>): Resource {
  const { kind, page } = infoOf(type);
  const { name, location, project } = item.address;
  const { owner } = mark ?? {};
  const subnet = parseAddress(item.subnetwork);
  return {
    kind,
    id: item.id,
    name,
    uid: item.uid,
    otherNames: [
      owner && `${owner.namespace}/${owner.name}`,
      owner?.name,
      ...new Set([ip, item.IPAddress?.split('/')[0]]),
    ],
    namespace: owner?.namespace,
    group: lastSegment(location),
    marks: item.labels ?? {},
    createdAt: parseTime(item.creationTimestamp),
    isIrreplaceable: (type === 'address' && mark !== undefined) || undefined,
    subnets: subnet && [subnet.id],
    holds: subnet && ip?.includes('.') ? [{ subnet: subnet.name, addresses: 1 }] : undefined,
    billing: billingOf(type, item),
    portalUrl: `https://console.cloud.google.com/${page}?project=${encodeURIComponent(project)}`,
  };
}

function billingOf(type: PartType, item: PartItem): Billing | undefined {
  if (type === 'rule') return { sku: item.loadBalancingScheme === 'INTERNAL_MANAGED' ? SKU.proxy : SKU.rule };
  const isUnusedIpv4 = type === 'address' && !item.users?.length && item.IPAddress?.includes('.');
  return isUnusedIpv4 && !isInternal(item) ? { sku: SKU.unusedAddress } : undefined;
}
