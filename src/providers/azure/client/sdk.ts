import { createComputeManagement } from '@azure/arm-compute/api';
import * as diskApi from '@azure/arm-compute/api/disks';
import * as snapshotApi from '@azure/arm-compute/api/snapshots';
import * as vmApi from '@azure/arm-compute/api/virtualMachines';
import { createNetworkManagement } from '@azure/arm-network/api';
import * as nicApi from '@azure/arm-network/api/networkInterfaces';
import * as publicIpApi from '@azure/arm-network/api/publicIPAddresses';
import { createResourceGraph, resources } from '@azure/arm-resourcegraph/api';
import type { TokenCredential } from '@azure/core-auth';
import type { Pipeline } from '@azure/core-rest-pipeline';
import type { ArmId } from '../id.ts';
import { disks, nics, publicIps, vms, type ArmSource, type Disk } from '../sources.ts';

export type ArmCallOptions = Pick<nicApi.NetworkInterfacesGetOptionalParams, 'abortSignal' | 'onResponse'> & {
  requestOptions: { headers: Record<string, string> };
};

/** Sends one request. Its reply is taken from `onResponse`, because typed results drop fields that show use. */
export type ArmCall = (options: ArmCallOptions) => PromiseLike<unknown>;

type Address = Pick<ArmId, 'group' | 'name'>;

interface Operations {
  get(address: Address): ArmCall;
  firstPage(group: string): ArmCall;
  delete(address: Address): ArmCall;
}

interface Api<Context> {
  get(context: Context, group: string, name: string, options: ArmCallOptions): Promise<unknown>;
  list(context: Context, group: string, options: ArmCallOptions): { byPage(): AsyncIterator<unknown> };
  $delete(context: Context, group: string, name: string, options: ArmCallOptions): { submitted(): Promise<void> };
}

/** Each call carries its own token, and the pipeline has no policy that would ask for another. */
const NO_CREDENTIAL: TokenCredential = { getToken: () => Promise.resolve(null) };

/** The SDK operations that Flotsam uses. Their pagers and pollers are not: they follow any URL, without end. */
export class Sdk {
  private readonly compute;
  private readonly graph;
  private readonly bySource: ReadonlyMap<ArmSource, Operations>;

  constructor(
    endpoint: URL,
    pipeline: Pipeline,
    private readonly subscription: string,
  ) {
    const options = { endpoint: endpoint.origin, pipeline };
    const network = createNetworkManagement(NO_CREDENTIAL, subscription, options);
    this.compute = createComputeManagement(NO_CREDENTIAL, subscription, options);
    this.graph = createResourceGraph(NO_CREDENTIAL, subscription, options);
    this.bySource = new Map<ArmSource, Operations>([
      [nics, bind(network, { get: nicApi.get, list: nicApi.list, $delete: nicApi.$delete })],
      [publicIps, bind(network, { get: publicIpApi.get, list: publicIpApi.list, $delete: publicIpApi.$delete })],
      [vms, bind(this.compute, { get: vmApi.get, list: vmApi.list, $delete: vmApi.$delete })],
      [disks, bind(this.compute, { get: diskApi.get, list: diskApi.listByResourceGroup, $delete: diskApi.$delete })],
    ]);
  }

  of(source: ArmSource): Operations {
    const operations = this.bySource.get(source);
    if (!operations) throw new Error(`Azure has no operations for ${source.name}.`);
    return operations;
  }

  /** A GET of a path that no SDK here covers, or of a URL from a reply, exactly as given. */
  url(url: string): ArmCall {
    return ({ requestOptions, ...options }) => this.compute.pathUnchecked(url).get({ ...options, ...requestOptions });
  }

  query(query: string, top: number, skipToken: string | undefined): ArmCall {
    const paging = { top, skipToken, resultFormat: 'objectArray' } as const;
    return (options) => resources(this.graph, { subscriptions: [this.subscription], query, options: paging }, options);
  }

  /** The snapshot is no more open to export than its disk. */
  createSnapshot({ group, name }: Address, disk: Disk): ArmCall {
    const { networkAccessPolicy, publicNetworkAccess, diskAccessId } = disk.properties;
    const snapshot = {
      location: disk.location ?? '',
      tags: { 'flotsam-snapshot-of': disk.name },
      incremental: true,
      creationData: { createOption: 'Copy', sourceResourceId: disk.id },
      networkAccessPolicy: networkAccessPolicy ?? undefined,
      publicNetworkAccess: publicNetworkAccess ?? undefined,
      diskAccessId: diskAccessId ?? undefined,
    };
    return (options) => snapshotApi.createOrUpdate(this.compute, group, name, snapshot, options).submitted();
  }

  getSnapshot({ group, name }: Address): ArmCall {
    return (options) => snapshotApi.get(this.compute, group, name, options);
  }
}

function bind<Context>(context: Context, api: Api<Context>): Operations {
  return {
    get: (address) => (options) => api.get(context, address.group, address.name, options),
    firstPage: (group) => (options) => api.list(context, group, options).byPage().next(),
    delete: (address) => (options) => api.$delete(context, address.group, address.name, options).submitted(),
  };
}
