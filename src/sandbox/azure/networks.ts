import { listAt, textAt, type JsonObject } from '../json.ts';
import { AKS, groupId, isWithin, sameText, scopeOf, type Scope } from './resources.ts';
import type { ResourceStore } from './store.ts';

const RESERVED_ADDRESSES = 5;
const DEFAULT_PREFIX = '10.224.0.0/16';

export const MANAGED_CLUSTER_ID = `${groupId({ resourceGroup: AKS.clusterGroup })}/providers/Microsoft.ContainerService/managedClusters/${AKS.clusterName}`;

export function subnetId(name = 'aks-subnet', { network = 'aks-vnet', ...scope }: NetworkOptions = {}): string {
  return `${groupId(scope)}/providers/Microsoft.Network/virtualNetworks/${network}/subnets/${name}`;
}

export interface NetworkOptions extends Scope {
  network?: string;
}

export interface SubnetOptions {
  /** With several, the reply has `addressPrefixes` and no `addressPrefix`. */
  prefixes: string[];
  /** Addresses that count as used, and that no IP configuration shows. */
  unlisted?: number;
  /** Its usage is -1, as a gateway subnet's is. */
  isUncounted?: boolean;
}

export interface ScaleSetOptions {
  subnetId: string;
  instances: number;
  /** Of each instance. */
  addresses: number;
}

/**
 * Subnets, scale sets and the AKS resource. A subnet's use follows from the store's NICs and frontends,
 * and one that they name and nobody put is a /16.
 */
export class Networks {
  /** The AKS resource's `properties`. */
  managedCluster: JsonObject = { networkProfile: { networkPlugin: 'azure' }, agentPoolProfiles: [] };
  readonly #subnets = new Map<string, SubnetOptions & { id: string }>();
  readonly #scaleSets = new Map<string, ScaleSetOptions>();

  constructor(private readonly store: ResourceStore) {}

  putSubnet(id: string, options: SubnetOptions): void {
    if (!this.store.group(id)) this.store.putGroup(scopeOf(id));
    this.#subnets.set(id.toLowerCase(), { id, ...options });
  }

  /** A uniform scale set in the node group. Its NICs are in no plain list. */
  putScaleSet(name: string, options: ScaleSetOptions): void {
    this.#scaleSets.set(`${groupId()}/providers/Microsoft.Compute/virtualMachineScaleSets/${name}`, options);
  }

  scaleSets(group: string): JsonObject[] {
    return [...this.#scaleSets]
      .filter(([id]) => isWithin(id, group))
      .map(([id, { subnetId: subnet, instances, addresses }]) => {
        const ipConfigurations = numbered(addresses).map((number) => ({
          name: `ipconfig${number + 1}`,
          properties: { subnet: { id: subnet } },
        }));
        const networkProfile = { networkInterfaceConfigurations: [{ name: 'nic', properties: { ipConfigurations } }] };
        const properties = { orchestrationMode: 'Uniform', virtualMachineProfile: { networkProfile } };
        return { id, name: id.split('/').at(-1), location: AKS.location, sku: { capacity: instances }, properties };
      });
  }

  /** Empty if there is no such network. */
  usages(networkId: string): JsonObject[] {
    return this.#all()
      .filter(({ id }) => isWithin(id, networkId))
      .map(({ id, prefixes, configurations, unlisted = 0, isUncounted }) => {
        const limit = prefixes.reduce((total, prefix) => total + usableIn(prefix), 0);
        const used = configurations.filter((each) => !/ipv6[^/]*$/i.test(each)).length + unlisted;
        return {
          id,
          name: { value: 'SubnetSpace', localizedValue: 'Subnet size and usage' },
          unit: 'Count',
          limit: isUncounted ? -1 : limit,
          currentValue: isUncounted ? -1 : Math.min(limit, used),
        };
      });
  }

  subnet(wanted: string): JsonObject | undefined {
    const found = this.#all().find(({ id }) => sameText(id, wanted));
    if (!found) return undefined;
    const { id, prefixes, configurations } = found;
    const properties = {
      provisioningState: 'Succeeded',
      ...(prefixes.length === 1 ? { addressPrefix: prefixes[0] } : { addressPrefixes: prefixes }),
      ...(configurations.length > 0 && { ipConfigurations: configurations.map((each) => ({ id: shouted(each) })) }),
    };
    return { id, name: id.split('/').at(-1), properties };
  }

  #all(): (SubnetOptions & { id: string; configurations: string[] })[] {
    const subnets = new Map(
      [...this.#subnets].map(([key, each]) => [key, { ...each, configurations: [] as string[] }]),
    );
    const add = (id: string | undefined, configuration = ''): void => {
      if (!id) return;
      const subnet = subnets.get(id.toLowerCase()) ?? { id, prefixes: [DEFAULT_PREFIX], configurations: [] };
      subnet.configurations.push(configuration);
      subnets.set(id.toLowerCase(), subnet);
    };
    for (const { resource } of this.store.within('')) {
      for (const field of ['ipConfigurations', 'frontendIPConfigurations'])
        for (const each of listAt(resource.properties, field))
          add(textAt(each, 'properties.subnet.id'), textAt(each, 'id'));
    }
    for (const [id, { subnetId: subnet, instances, addresses }] of this.#scaleSets) {
      for (const instance of numbered(instances))
        for (const number of numbered(addresses))
          add(subnet, `${id}/virtualMachines/${instance}/networkInterfaces/nic/ipConfigurations/ipconfig${number + 1}`);
    }
    return [...subnets.values()];
  }
}

function usableIn(prefix: string): number {
  return prefix.includes(':') ? 0 : 2 ** (32 - Number(prefix.split('/')[1])) - RESERVED_ADDRESSES;
}

/** Azure varies the case of ids from reply to reply. */
function shouted(id: string): string {
  return id.replace(/(?<=\/resourceGroups\/|Network\/networkInterfaces\/)[^/]+/g, (name) => name.toUpperCase());
}

function numbered(length: number): number[] {
  return Array.from({ length }, (_, index) => index);
}
