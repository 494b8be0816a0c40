import type * as z from 'zod';
import { groupBy } from '../../../common/collections.ts';
import { idKey } from '../../../common/ids.ts';
import type { NextStep } from '../../../common/next-step.ts';
import { gapOf, onlyGap, seenItems, type Gap } from '../../../engine/model/source.ts';
import type { SubnetUsage } from '../../../engine/model/subnet.ts';
import type { Scan } from '../../../engine/scan/scan.ts';
import { providerIdsSeen } from '../../kubernetes/lookups.ts';
import { resourceGroups } from '../descriptors/resource-group.ts';
import { groupId, isOfType, outerIdOf, parseArmId } from '../id.ts';
import type { AzureScope } from '../scope.ts';
import { scannedSubnetIds } from '../subnets/holders.ts';
import type { ClusterReading } from '../subnets/limits.ts';
import { managedClusterSchema, scaleSetSchema, subnetSchema, usageSchema, type ScaleSet } from '../subnets/replies.ts';
import { parseSubnetId, type SubnetAddress } from '../subnets/subnet-id.ts';
import { POD_SUBNET, unknownUsage, usageOf } from '../subnets/usage.ts';
import type { Arm } from './arm.ts';
import { bodyOf, unread } from './reply.ts';
import type { ArmCall } from './resource-apis.ts';

const MANAGED_CLUSTERS = 'Microsoft.ContainerService/managedClusters';
const MANAGED_CLUSTER_API_VERSION = '2024-05-01';
const GROUP_UNREAD: Gap = { error: 'The node resource group could not be read.', fix: 'Scan again.' };

/** Reads the subnets of one scan. What cannot be read becomes a gap. */
export class SubnetReader {
  constructor(
    private readonly arm: Arm,
    private readonly scope: AzureScope,
    private readonly scan: Scan,
    private readonly signal?: AbortSignal,
  ) {}

  async read(): Promise<SubnetUsage[]> {
    const group = groupId(this.scope.account, this.scope.group);
    const [scaleSets, cluster] = await Promise.all([
      this.list(this.arm.sdk.scaleSets(this.scope.group), scaleSetSchema, group),
      this.readCluster(),
    ]);
    const pools = cluster && !('error' in cluster) ? cluster.agentPoolProfiles : [];
    const ofPods = addressesOf(pools.flatMap(({ podSubnetID }) => podSubnetID ?? []));
    const ofNodes = addressesOf([
      ...scannedSubnetIds(this.scan),
      ...('error' in scaleSets ? [] : scaleSets.flatMap(subnetIdsOf)),
      ...pools.flatMap(({ vnetSubnetID }) => vnetSubnetID ?? []),
    ]).filter(({ id }) => !ofPods.some((each) => idKey(each.id) === idKey(id)));

    const networks = groupBy(ofNodes, ({ id }) => idKey(outerIdOf(id)));
    const read = await Promise.all([...networks.values()].map((subnets) => this.readNetwork(subnets, cluster)));
    const hasScaleSets = providerIdsSeen(this.scan.facts).some((id) => /\/virtualMachineScaleSets\//i.test(id));
    const id = `${group}/providers/Microsoft.Compute/virtualMachineScaleSets`;
    return [
      ...read.flat(),
      ...ofPods.map((address) => unknownUsage(address, POD_SUBNET)),
      ...('error' in scaleSets && hasScaleSets
        ? [{ id, name: "the scale sets' subnets", status: 'unknown', ...scaleSets } as const]
        : []),
    ];
  }

  private async readNetwork(
    subnets: readonly [SubnetAddress, ...SubnetAddress[]],
    cluster: ClusterReading,
  ): Promise<SubnetUsage[]> {
    const { sdk } = this.arm;
    const networkId = outerIdOf(subnets[0].id);
    // Side by side, so that the counts and the holders are of nearly one moment.
    const counting = this.list(sdk.subnetUsages(subnets[0]), usageSchema, networkId);
    return Promise.all(
      subnets.map(async (address) => {
        const [usages, reply] = await Promise.all([counting, this.get(sdk.subnet(address), subnetSchema, networkId)]);
        return usageOf(address, { usages, subnet: 'error' in reply ? reply : reply.properties, cluster }, this.scan);
      }),
    );
  }

  /** AKS manages its node resource group, which so names it. */
  private async readCluster(): Promise<ClusterReading> {
    const groups = this.scan.facts.read(resourceGroups);
    if (gapOf(groups)) return GROUP_UNREAD;
    const id = seenItems(groups)[0]?.managedBy ?? '';
    const address = parseArmId(id);
    if (!isOfType(address, MANAGED_CLUSTERS)) return undefined;
    const [subscription, group, name] = [address.subscription, address.group, address.name].map(encodeURIComponent);
    const path = `${groupId(subscription ?? '', group ?? '')}/providers/${MANAGED_CLUSTERS}/${name ?? ''}`;
    const call = this.arm.sdk.url(`${path}?api-version=${MANAGED_CLUSTER_API_VERSION}`);
    const reply = await this.get(call, managedClusterSchema, id);
    return 'error' in reply ? reply : reply.properties;
  }

  private async get<T>(call: ArmCall, schema: z.ZodType<T>, grantOn: string): Promise<T | Gap> {
    try {
      return bodyOf(await this.arm.read(call, { signal: this.signal }), schema);
    } catch (error) {
      return gapFor(error, grantOn);
    }
  }

  private async list<T>(call: ArmCall, schema: z.ZodType<T>, grantOn: string): Promise<T[] | Gap> {
    const all: T[] = [];
    try {
      for await (const { rows } of this.arm.pages(call, { signal: this.signal }))
        all.push(...schema.array().parse(rows));
      return all;
    } catch (error) {
      return gapFor(error, grantOn);
    }
  }
}

/** A network can lie in any group or subscription, where a role on the node resource group does not reach. */
function gapFor(error: unknown, grantOn: string): Gap {
  const gap = unread(error);
  const grant: NextStep = `Have the Flotsam Scanner role (deploy/azure) assigned on ${grantOn}.`;
  return onlyGap(gap.status === 'forbidden' ? { ...gap, fix: grant } : gap);
}

/** Each once, in its first spelling. */
function addressesOf(ids: readonly string[]): SubnetAddress[] {
  return [...groupBy(ids, idKey).values()].flatMap(([id]) => parseSubnetId(id) ?? []);
}

function subnetIdsOf({ properties }: ScaleSet): string[] {
  return (properties.virtualMachineProfile?.networkProfile?.networkInterfaceConfigurations ?? [])
    .flatMap((nic) => nic.properties.ipConfigurations)
    .flatMap((configuration) => configuration.properties.subnet?.id ?? []);
}
