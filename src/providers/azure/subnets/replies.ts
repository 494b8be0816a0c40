// What is kept of the replies about subnets.
import * as z from 'zod';
import { listOf } from '../../kubernetes/object.ts';
import { reference, text } from '../descriptors/fields.ts';

/** Of one subnet. Both numbers are -1 where Azure does not count. */
export const usageSchema = z.object({ id: z.string(), limit: z.number(), currentValue: z.number() });

export const subnetSchema = z.object({
  properties: z.object({
    addressPrefix: text,
    addressPrefixes: listOf(z.string()),
    ipConfigurations: listOf(z.object({ id: z.string() })),
    serviceAssociationLinks: listOf(z.object({ properties: z.object({ linkedResourceType: text }).nullish() })),
  }),
});

const nicModel = z.object({
  properties: z.object({ ipConfigurations: listOf(z.object({ properties: z.object({ subnet: reference }) })) }),
});

export const scaleSetSchema = z.object({
  properties: z.object({
    virtualMachineProfile: z
      .object({ networkProfile: z.object({ networkInterfaceConfigurations: listOf(nicModel) }).nullish() })
      .nullish(),
  }),
});

export const managedClusterSchema = z.object({
  properties: z.object({
    networkProfile: z.object({ networkPlugin: text, networkPluginMode: text, podCidr: text }).nullish(),
    agentPoolProfiles: listOf(z.object({ vnetSubnetID: text, podSubnetID: text })),
  }),
});

export type Usage = z.output<typeof usageSchema>;
export type Subnet = z.output<typeof subnetSchema>['properties'];
export type ScaleSet = z.output<typeof scaleSetSchema>;
export type ManagedCluster = z.output<typeof managedClusterSchema>['properties'];
