import type { createComputeManagement } from '@azure/arm-compute/api';
import * as diskApi from '@azure/arm-compute/api/disks';
import * as vmApi from '@azure/arm-compute/api/virtualMachines';
import type { createNetworkManagement } from '@azure/arm-network/api';
import * as nicApi from '@azure/arm-network/api/networkInterfaces';
import * as publicIpApi from '@azure/arm-network/api/publicIPAddresses';
import type { ArmId } from '../id.ts';

export type ArmCallOptions = Pick<nicApi.NetworkInterfacesGetOptionalParams, 'abortSignal' | 'onResponse'> & {
  requestOptions: { headers: Record<string, string> };
};

/** Sends one request. Its reply is taken from `onResponse`, because typed results drop fields that show use. */
export type ArmCall = (options: ArmCallOptions) => PromiseLike<unknown>;

export type ArmAddress = Pick<ArmId, 'group' | 'name'>;

export interface Operations {
  get(address: ArmAddress): ArmCall;
  firstPage(group: string): ArmCall;
  delete(address: ArmAddress): ArmCall;
}

interface Api<Context> {
  get(context: Context, group: string, name: string, options: ArmCallOptions): Promise<unknown>;
  list(context: Context, group: string, options: ArmCallOptions): { byPage(): AsyncIterator<unknown> };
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

export type ArmApiName = keyof typeof RESOURCE_APIS;

function bind<Context>(context: Context, api: Api<Context>): Operations {
  return {
    get: (address) => (options) => api.get(context, address.group, address.name, options),
    firstPage: (group) => (options) => api.list(context, group, options).byPage().next(),
    delete: (address) => (options) => api.$delete(context, address.group, address.name, options).submitted(),
  };
}
