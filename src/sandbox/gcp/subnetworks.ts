import { listAt, textAt, type JsonObject } from '../json.ts';
import { computeResource } from './builders.ts';
import { networkLink } from './identity.ts';
import { GKE, pathOf, type ComputeResource } from './resources.ts';
import type { ComputeState } from './state.ts';

const KEPT_BY_GOOGLE = 4;

export interface SubnetworkOptions {
  project?: string;
  /** Default: `10.132.0.0/16`, where the builders' internal addresses are. */
  cidr?: string;
  /** By name. */
  secondary?: Record<string, string>;
}

export function subnetwork(name: string = GKE.subnet, options: SubnetworkOptions = {}): ComputeResource {
  const { project, cidr = '10.132.0.0/16', secondary = { [GKE.podRange]: '10.4.0.0/20' } } = options;
  return {
    ...computeResource('subnetworks', name, { project, scope: `regions/${GKE.region}` }),
    network: networkLink(project),
    ipCidrRange: cidr,
    secondaryIpRanges: Object.entries(secondary).map(([rangeName, ipCidrRange]) => ({ rangeName, ipCidrRange })),
  };
}

/** What `views=WITH_UTILIZATION` adds. It follows from what every project has in the subnetwork. */
export function utilizationOf(resource: ComputeResource, { resources }: ComputeState): JsonObject {
  const isHere = (holder: unknown): boolean => pathOf(textAt(holder, 'subnetwork') ?? '') === pathOf(resource);
  const all = [...resources.values()];
  const nics = all.flatMap((each) => listAt(each, 'networkInterfaces')).filter(isHere);
  const aliases = nics.flatMap((nic) => listAt(nic, 'aliasIpRanges'));
  const singles = new Set(
    [...nics, ...all.filter(isHere)]
      .flatMap((each) => ['networkIP', 'IPAddress', 'address'].map((field) => textAt(each, field)))
      .filter((address) => address?.includes('.')),
  );
  const use = (range: unknown, rangeName: string | undefined, besides: number): JsonObject => {
    const allocated = aliases
      .filter((alias) => textAt(alias, 'subnetworkRangeName') === rangeName)
      .reduce((total: number, alias) => total + sizeOf(alias), besides);
    return { rangeName, totalAllocatedIp: String(allocated), totalFreeIp: String(sizeOf(range) - allocated) };
  };
  const primary = resource.ipCidrRange === undefined ? [] : [use(resource, undefined, singles.size + KEPT_BY_GOOGLE)];
  const secondary = listAt(resource, 'secondaryIpRanges').map((range) => use(range, textAt(range, 'rangeName'), 0));
  return { utilizationDetails: { ipv4Utilizations: [...primary, ...secondary] } };
}

function sizeOf(range: unknown): number {
  return 2 ** (32 - Number(textAt(range, 'ipCidrRange')?.split('/')[1] ?? 32));
}
