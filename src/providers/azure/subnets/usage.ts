// One subnet's usage, from what was read about it.

import { withCommand, withKubectl } from '../../../common/next-step.ts';
import { listed, shell } from '../../../common/text.ts';
import type { Gap } from '../../../engine/model/source.ts';
import type { SubnetUsage, UnknownSubnet } from '../../../engine/model/subnet.ts';
import type { Scan } from '../../../engine/scan/scan.ts';
import { sameName } from '../id.ts';
import { heldBy, heldByScanned, type Held } from './holders.ts';
import { limitsOf, type ClusterReading } from './limits.ts';
import type { Subnet, Usage } from './replies.ts';
import type { SubnetAddress } from './subnet-id.ts';

type WhyUnknown = Omit<UnknownSubnet, 'status'>;

// https://github.com/Azure/AKS/issues/3243
export const POD_SUBNET: WhyUnknown = {
  uncounted: true,
  error: 'It is a pod subnet, and Azure can count the addresses that it hands to Nodes there as free.',
  fix: withKubectl(
    "Add up each Node's allocated addresses.",
    'get',
    'nodenetworkconfigs',
    '-n',
    'kube-system',
    '-o',
    'wide',
  ),
};

/** How AKS and Karpenter name a NIC's IPv6 configuration. The subnet gives only ids. */
const IPV6_CONFIGURATION = /\/[^/]*ipv6[^/]*$/i;

export interface SubnetReadings {
  /** Of its whole network. */
  usages: Usage[] | Gap;
  subnet: Subnet | Gap;
  cluster: ClusterReading;
}

export function unknownUsage({ id, name, network }: SubnetAddress, gap: WhyUnknown): SubnetUsage {
  return { id, name, network, status: 'unknown', ...gap };
}

export function usageOf(address: SubnetAddress, { usages, subnet, cluster }: SubnetReadings, scan: Scan): SubnetUsage {
  const { id, name, network } = address;
  if ('error' in usages) return unknownUsage(address, usages);
  const usage = usages.find((each) => sameName(each.id, id));
  if (!usage || usage.limit < 0 || usage.currentValue < 0) {
    return unknownUsage(address, {
      error: usage ? 'Azure does not count its addresses.' : `Azure does not list it in virtual network ${network}.`,
      fix: withCommand('Look at the subnet itself.', shell`az network vnet subnet show --ids ${id}`),
      uncounted: usage && true,
    });
  }

  const free = Math.max(0, usage.limit - usage.currentValue);
  const { held, ...details } =
    'error' in subnet
      ? { held: heldByScanned(id, scan), holdersGap: subnet, cidrs: [], notes: [] }
      : detailsOf(subnet, scan);
  const { limits, limitsGap } = limitsOf({ subnetId: id, free, ofMachines: held.ofMachines }, cluster, scan);
  return {
    ...{ id, name, network, status: 'read', size: usage.limit, free, holders: held.holders, limits, ...details },
    // Only the subnet shows what a scale set's Nodes take.
    limitsGap: limitsGap ?? ('error' in subnet ? subnet : undefined),
  };
}

function detailsOf(subnet: Subnet, scan: Scan): { held: Held; cidrs: string[]; notes: string[] } {
  const all = subnet.addressPrefix ? [subnet.addressPrefix] : subnet.addressPrefixes;
  const cidrs = all.filter((cidr) => !cidr.includes(':'));
  const isDualStack = cidrs.length < all.length;
  const ids = subnet.ipConfigurations.map(({ id }) => id).filter((id) => !(isDualStack && IPV6_CONFIGURATION.test(id)));
  const services = subnet.serviceAssociationLinks.flatMap(({ properties }) => properties?.linkedResourceType ?? []);
  const notes = [
    ...(isDualStack ? ['Only its IPv4 addresses are counted.'] : []),
    ...(services.length > 0 ? [`${listed(services)} takes addresses in it that Azure does not list.`] : []),
  ];
  return { held: heldBy(ids, scan), cidrs, notes };
}
