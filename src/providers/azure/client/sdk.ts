import { createComputeManagement } from '@azure/arm-compute/api';
import * as snapshotApi from '@azure/arm-compute/api/snapshots';
import * as scaleSetApi from '@azure/arm-compute/api/virtualMachineScaleSets';
import { createNetworkManagement } from '@azure/arm-network/api';
import * as subnetApi from '@azure/arm-network/api/subnets';
import * as networkApi from '@azure/arm-network/api/virtualNetworks';
import { createResourceGraph, resources } from '@azure/arm-resourcegraph/api';
import type { TokenCredential } from '@azure/core-auth';
import type { Pipeline } from '@azure/core-rest-pipeline';
import type { ArmDescriptor, ArmSource } from '../descriptors/descriptor.ts';
import type { Disk } from '../descriptors/disk.ts';
import type { SubnetAddress } from '../subnets/subnet-id.ts';
import {
  READ_ONLY_APIS,
  RESOURCE_APIS,
  type ArmAddress,
  type ArmCall,
  type Operations,
  type Reads,
} from './resource-apis.ts';

/** Each call carries its own token, and the pipeline has no policy that would ask for another. */
const NO_CREDENTIAL: TokenCredential = { getToken: () => Promise.resolve(null) };

/** The SDK operations that Flotsam uses. Their pagers and pollers are not: they follow any URL, without end. */
export class Sdk {
  private readonly compute;
  private readonly network;
  private readonly graph;

  constructor(
    endpoint: URL,
    pipeline: Pipeline,
    private readonly subscription: string,
  ) {
    const options = { endpoint: endpoint.origin, pipeline };
    this.network = createNetworkManagement(NO_CREDENTIAL, subscription, options);
    this.compute = createComputeManagement(NO_CREDENTIAL, subscription, options);
    this.graph = createResourceGraph(NO_CREDENTIAL, subscription, options);
  }

  of({ api }: ArmDescriptor): Operations {
    return RESOURCE_APIS[api]({ network: this.network, compute: this.compute });
  }

  readsOf({ api }: ArmSource): Reads {
    return { ...RESOURCE_APIS, ...READ_ONLY_APIS }[api]({ network: this.network, compute: this.compute });
  }

  /** A GET of a path that no SDK here covers, or of a URL from a reply, exactly as given. */
  url(url: string): ArmCall {
    return ({ requestOptions, ...options }) => this.compute.pathUnchecked(url).get({ ...options, ...requestOptions });
  }

  query(query: string, top: number, skipToken: string | undefined): ArmCall {
    const paging = { top, skipToken, resultFormat: 'objectArray' } as const;
    return (options) => resources(this.graph, { subscriptions: [this.subscription], query, options: paging }, options);
  }

  /** The first page. */
  scaleSets(group: string): ArmCall {
    return (options) => scaleSetApi.list(this.compute, group, options).byPage().next();
  }

  /** The first page, of all the subnets in its network. That may lie in another subscription. */
  subnetUsages({ subscription: subscriptionId, group, network }: SubnetAddress): ArmCall {
    return (options) =>
      networkApi
        .listUsage({ ...this.network, subscriptionId }, group, network, options)
        .byPage()
        .next();
  }

  subnet({ subscription: subscriptionId, group, network, name }: SubnetAddress): ArmCall {
    return (options) => subnetApi.get({ ...this.network, subscriptionId }, group, network, name, options);
  }

  /** The snapshot is no more open to export than its disk. */
  createSnapshot({ group, name }: ArmAddress, disk: Disk): ArmCall {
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

  getSnapshot({ group, name }: ArmAddress): ArmCall {
    return (options) => snapshotApi.get(this.compute, group, name, options);
  }
}
