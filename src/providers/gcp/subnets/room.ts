// A GKE Node takes one address of the primary range, and a whole block of a secondary range for its pods.

import { emptyBlocks, maskOf, rangeOf, rangesOf } from '../../../common/cidr.ts';
import { groupBy, sum } from '../../../common/collections.ts';
import { counted, formatNumber, listed } from '../../../common/text.ts';
import type { NodeLimit } from '../../../engine/model/subnet.ts';
import { primaryAddressesOf, type Nic } from './holders.ts';
import { freeIn, type Subnetwork } from './subnetwork.ts';

export const FREE_ADDRESSES = 'free addresses';

/** `nics` are those in the subnet. */
export function limitsOf(subnetwork: Subnetwork, free: number, nics: readonly Nic[]): NodeLimit[] {
  const ours = nics.filter(({ node }) => node);
  if (ours.length === 0) {
    return [{ what: FREE_ADDRESSES, basis: 'No Node of this cluster is in it to go by.' }];
  }
  const addressesPerNode = Math.max(1, Math.ceil(sum(ours.map(primaryAddressesOf)) / ours.length));
  const basis = `A Node takes ${counted(addressesPerNode, 'address', 'addresses')} of the primary range.`;
  return [
    { what: FREE_ADDRESSES, nodes: Math.floor(free / addressesPerNode), basis, addressesPerNode },
    podLimit(subnetwork, ours, nics),
  ];
}

function podLimit(subnetwork: Subnetwork, ours: readonly Nic[], nics: readonly Nic[]): NodeLimit {
  const blocks = ours.flatMap(({ node, aliasIpRanges }) =>
    aliasIpRanges.filter((alias) => alias.ipCidrRange === node?.spec.podCIDR),
  );
  const ranges = [...groupBy(blocks, (alias) => alias.subnetworkRangeName)].map(([name, own]) => {
    // Pools with different limits on pods can share a range. The largest block is the first not to fit.
    const blockSize = Math.max(...new Set(rangesOf(own.map((alias) => alias.ipCidrRange)).map(({ size }) => size)));
    return { name, ...roomIn(subnetwork, name, blockSize, nics) };
  });
  if (ranges.length === 0) {
    return { what: 'pod range', basis: "No Node's podCIDR is from one of its ranges, as in a routes-based cluster." };
  }
  const counts = ranges.flatMap(({ nodes }) => nodes ?? []);
  const pools = ranges.length > 1 ? ['A node pool draws on only one of them.'] : [];
  return {
    what: `pod range ${listed(ranges.map(({ name }) => name))}`,
    nodes: counts.length === ranges.length ? sum(counts) : undefined,
    capacity: sum(ranges.map(({ capacity = 0 }) => capacity)),
    basis: [...ranges.map(({ basis }) => basis), ...pools].join(' '),
  };
}

function roomIn(
  subnetwork: Subnetwork,
  name: string,
  blockSize: number,
  nics: readonly Nic[],
): Pick<NodeLimit, 'nodes' | 'capacity' | 'basis'> {
  const cidr = subnetwork.secondaryIpRanges.find(({ rangeName }) => rangeName === name)?.ipCidrRange;
  const range = rangeOf(cidr);
  if (cidr === undefined || !range) return { basis: `Compute Engine gives no addresses for ${name}.` };
  const aliases = nics.flatMap((nic) => nic.aliasIpRanges).filter((alias) => alias.subnetworkRangeName === name);
  const empty = emptyBlocks(range, blockSize, rangesOf(aliases.map((alias) => alias.ipCidrRange)));
  // Only Compute Engine's own count knows of other projects' VMs.
  const nodes = Math.min(empty, Math.floor((freeIn(subnetwork, name) ?? Infinity) / blockSize));
  const capacity = range.size / blockSize;
  const share = `${formatNumber(nodes)} of ${formatNumber(capacity)}`;
  return {
    nodes,
    capacity,
    basis: `A Node takes a ${maskOf(blockSize)} of ${name} (${cidr}), which has ${share} left.`,
  };
}
