// A subnetwork names no holders, so they are joined from the project's instances, forwarding rules and addresses.

import { rangeOf } from '../../../common/cidr.ts';
import { groupBy, sum } from '../../../common/collections.ts';
import type { Facts } from '../../../engine/model/facts.ts';
import { seenItems } from '../../../engine/model/source.ts';
import type { SubnetHolder } from '../../../engine/model/subnet.ts';
import type { ItemOf } from '../../kubernetes/object.ts';
import { nodes, type KubeNode } from '../../kubernetes/sources.ts';
import { parseAddress } from '../address.ts';
import { addresses, forwardingRules, instances } from '../load-balancer/sources.ts';

export const HOLDER_LISTS = [instances, forwardingRules, addresses];

const CLUSTER_IN_TAG = /^gke-([-a-z0-9]+)-[0-9a-f]{8}-node$/;

type Vm = ItemOf<typeof instances>;

/** One interface of a VM. */
export type Nic = Vm['networkInterfaces'][number] & {
  vm: Vm;
  /** The subnetwork's id. */
  subnet: string | undefined;
  /** Set when it is one of the cluster's. */
  node: KubeNode | undefined;
};

export function nicsOf(facts: Facts): Nic[] {
  const byProviderId = new Map(seenItems(facts.read(nodes)).map((node) => [node.spec.providerID, node]));
  return seenItems(facts.read(instances)).flatMap((vm) => {
    const { project, zone = '', name } = vm.address;
    const node = byProviderId.get(`gce://${project}/${zone}/${name}`);
    return vm.networkInterfaces.map((nic) => ({ ...nic, vm, node, subnet: parseAddress(nic.subnetwork)?.id }));
  });
}

/** What it takes of the primary range. An alias without a range's name is from there too. */
export function primaryAddressesOf({ networkIP, aliasIpRanges }: Nic): number {
  const aliases = aliasIpRanges.filter((alias) => !alias.subnetworkRangeName).map((alias) => alias.ipCidrRange);
  return sum([networkIP, ...aliases].map((text) => rangeOf(text)?.size ?? 0));
}

/** Of the primary range. `nics` are those in the subnet. */
export function holdersOf(
  subnet: string,
  nics: readonly Nic[],
  facts: Facts,
  live: ReadonlySet<KubeNode>,
): SubnetHolder[] {
  const ofVms = nics.map((nic): SubnetHolder => ({ ...ownerOf(nic, live), addresses: primaryAddressesOf(nic) }));
  const vmAddresses = new Set(nics.map((nic) => nic.networkIP));
  const isHere = ({ subnetwork, IPAddress }: { subnetwork?: string; IPAddress?: string }): boolean =>
    parseAddress(subnetwork)?.id === subnet && rangeOf(IPAddress) !== undefined && !vmAddresses.has(IPAddress);
  const rules = groupBy(seenItems(facts.read(forwardingRules)).filter(isHere), (rule) => rule.IPAddress);
  const reserved = groupBy(seenItems(facts.read(addresses)).filter(isHere), (address) => address.IPAddress);

  const ofRules = [...rules].map(([ip, [rule, another]]): SubnetHolder => {
    // An address is free only once its reservation and every rule on it have gone.
    const resourceId = reserved.get(ip)?.[0].id ?? (another ? undefined : rule.id);
    return { type: 'load-balancers', name: rule.address.name, addresses: 1, resourceId };
  });
  const unused = [...reserved].flatMap(([ip, [{ id, address }]]): SubnetHolder[] =>
    rules.has(ip) ? [] : [{ type: 'other', name: `address ${address.name}`, addresses: 1, resourceId: id }],
  );
  return [...ofVms, ...ofRules, ...unused].filter((holder) => holder.addresses > 0);
}

function ownerOf({ node, vm }: Nic, live: ReadonlySet<KubeNode>): Pick<SubnetHolder, 'type' | 'name'> {
  if (node) return { type: live.has(node) ? 'nodes' : 'not-live', name: node.metadata.name };
  const cluster = vm.tags.items.map((tag) => CLUSTER_IN_TAG.exec(tag)?.[1]).find(Boolean);
  return { type: 'other', name: cluster === undefined ? vm.address.name : `VMs of cluster ${cluster}` };
}
