import type { createComputeManagement } from '@azure/arm-compute/api';
import * as diskApi from '@azure/arm-compute/api/disks';
import * as vmApi from '@azure/arm-compute/api/virtualMachines';
import type { createNetworkManagement } from '@azure/arm-network/api';
import * as loadBalancerApi from '@azure/arm-network/api/loadBalancers';
import * as nicApi from '@azure/arm-network/api/networkInterfaces';
import * as securityGroupApi from '@azure/arm-network/api/networkSecurityGroups';
import * as privateLinkApi from '@azure/arm-network/api/privateLinkServices';
import * as publicIpApi from '@azure/arm-network/api/publicIPAddresses';
import type { ArmId } from '../id.ts';

export type ArmCallOptions = Pick<nicApi.NetworkInterfacesGetOptionalParams, 'abortSignal' | 'onResponse'> & {
  requestOptions: { headers: Record<string, string> };
};

/** Sends one request. Its reply is taken from `onResponse`, because typed results drop fields that show use. */
export type ArmCall = (options: ArmCallOptions) => PromiseLike<unknown>;

export type ArmAddress = Pick<ArmId, 'group' | 'name'>;

export interface Reads {
  get(address: ArmAddress): ArmCall;
  firstPage(group: string): ArmCall;
}

export interface Operations extends Reads {
  delete(address: ArmAddress): ArmCall;
}

interface ReadApi<Context> {
  get(context: Context, group: string, name: string, options: ArmCallOptions): Promise<unknown>;
  list(context: Context, group: string, options: ArmCallOptions): { byPage(): AsyncIterator<unknown> };
}

interface Api<Context> extends ReadApi<Context> {
  $delete(context: Context, group: string, name: string, options: ArmCallOptions): { submitted(): Promise<void> };
}

export interface ArmClients {
  network: ReturnType<typeof createNetworkManagement>;
  compute: ReturnType<typeof createComputeManagement>;
}

/** The APIs that a descriptor can name. Each function is named, so that only it is bundled. */
export const RESOURCE_APIS = {
  networkInterfaces: ({ network }) => bind(network, { get: nicApi.get, list: nicApi.list, $delete: nicApi.$delete }),
  publicIPAddresses: ({ network }) =>
    bind(network, { get: publicIpApi.get, list: publicIpApi.list, $delete: publicIpApi.$delete }),
  virtualMachines: ({ compute }) => bind(compute, { get: vmApi.get, list: vmApi.list, $delete: vmApi.$delete }),
  disks: ({ compute }) =>
    bind(compute, { get: diskApi.get, list: diskApi.listByResourceGroup, $delete: diskApi.$delete }),
} satisfies Record<string, (clients: ArmClients) => Operations>;

/** What the cloud provider shares between Services. No call that changes these is even bundled. */
export const READ_ONLY_APIS = {
  loadBalancers: ({ network }) => bindReads(network, { get: loadBalancerApi.get, list: loadBalancerApi.list }),
  networkSecurityGroups: ({ network }) =>
    bindReads(network, { get: securityGroupApi.get, list: securityGroupApi.list }),
  privateLinkServices: ({ network }) => bindReads(network, { get: privateLinkApi.get, list: privateLinkApi.list }),
} satisfies Record<string, (clients: ArmClients) => Reads>;

export type ArmApiName = keyof typeof RESOURCE_APIS;
export type ReadOnlyApiName = keyof typeof READ_ONLY_APIS;

function bindReads<Context>(context: Context, api: ReadApi<Context>): Reads {
  return {
    get: (address) => (options) => api.get(context, address.group, address.name, options),
    firstPage: (group) => (options) => api.list(context, group, options).byPage().next(),
  };
}

function bind<Context>(context: Context, api: Api<Context>): Operations {
  return {
    ...bindReads(context, api),
    delete: (address) => (options) => api.$delete(context, address.group, address.name, options).submitted(),
  };
}
