// A GKE Node takes one address of the primary range, and a whole block of a secondary range for its pods.

import { emptyBlocks, maskOf, rangeOf, rangesOf } from '../../../common/cidr.ts';
import { groupBy } from '../../../common/collections.ts';
import { formatNumber } from '../../../common/text.ts';
import type { CloudLimit } from '../../../engine/model/subnet.ts';
import type { KubeNode } from '../../kubernetes/sources.ts';
import { largestNode } from '../../subnet-reading.ts';
import { primaryAddressesOf, type Nic } from './holders.ts';
import { freeIn, type Subnetwork } from './subnetwork.ts';

export const FREE_ADDRESSES = 'free addresses';

type Nics = Record<'all' | 'ours' | 'ofLive', readonly Nic[]>;

/** `nics` are those in the subnet. */
export function limitsOf(
  subnetwork: Subnetwork,
  free: number,
  nics: readonly Nic[],
  live: ReadonlySet<KubeNode>,
): CloudLimit[] {
  const ours = nics.filter(({ node }) => node);
  const largest = largestNode(ours.map(primaryAddressesOf), ' of the primary range');
  if (!largest) {
    return [{ what: FREE_ADDRESSES, basis: 'No Node of this cluster is in it to go by.' }];
  }
  const { takes: addressesPerNode, basis } = largest;
  const ofLive = ours.filter(({ node }) => node && live.has(node));
  return [
    { what: FREE_ADDRESSES, nodes: Math.floor(free / addressesPerNode), basis, addressesPerNode },
    ...podLimits(subnetwork, { all: nics, ours, ofLive }),
  ];
}

/** Each range is a limit of its own, since a node pool draws on only one. */
function podLimits(subnetwork: Subnetwork, nics: Nics): CloudLimit[] {
  const blocks = nics.ours.flatMap(({ node, aliasIpRanges }) =>
    aliasIpRanges.filter((alias) => alias.ipCidrRange === node?.spec.podCIDR),
  );
  if (blocks.length === 0) {
    return [{ what: 'pod range', basis: "No Node's podCIDR is from one of its ranges, as in a routes-based cluster." }];
  }
  return [...groupBy(blocks, (alias) => alias.subnetworkRangeName)].map(([name, own]) => {
    // Pools with different limits on pods can share a range. The largest block is the first not to fit.
    const blockSize = Math.max(...new Set(rangesOf(own.map((alias) => alias.ipCidrRange)).map(({ size }) => size)));
    return { what: `pod range ${name}`, ...roomIn(subnetwork, name, blockSize, nics) };
  });
}

function roomIn(
  subnetwork: Subnetwork,
  name: string,
  blockSize: number,
  { all, ofLive }: Nics,
): Omit<CloudLimit, 'what'> {
  const cidr = subnetwork.secondaryIpRanges.find(({ rangeName }) => rangeName === name)?.ipCidrRange;
  const range = rangeOf(cidr);
  if (cidr === undefined || !range) return { basis: `Compute Engine gives no addresses for ${name}.` };
  const emptyBeside = (nics: readonly Nic[]): number => {
    const aliases = nics.flatMap((nic) => nic.aliasIpRanges).filter((alias) => alias.subnetworkRangeName === name);
    return emptyBlocks(range, blockSize, rangesOf(aliases.map((alias) => alias.ipCidrRange)));
  };
  // Only Compute Engine's own count knows of other projects' VMs.
  const nodes = Math.min(emptyBeside(all), Math.floor((freeIn(subnetwork, name) ?? Infinity) / blockSize));
  const capacity = range.size / blockSize;
  const share = `${formatNumber(nodes)} of ${formatNumber(capacity)}`;
  return {
    nodes,
    capacity,
    nodesIf: { onlyLive: emptyBeside(ofLive), empty: capacity },
    basis: `A Node takes a ${maskOf(blockSize)} of ${name} (${cidr}), which has ${share} left.`,
  };
}
