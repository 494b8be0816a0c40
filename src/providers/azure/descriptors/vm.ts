import * as z from 'zod';
import type { Billing } from '../../../engine/model/cost.ts';
import { READ_STAGE } from '../../../engine/model/source.ts';
import { LOST_CLAIM } from '../../kubernetes/leaks.ts';
import type { ItemOf } from '../../kubernetes/object.ts';
import { sameName } from '../id.ts';
import { armDescriptor, azCommand, COMPUTE_POLLING } from './descriptor.ts';
import { envelope, nested, reference, text } from './fields.ts';

const vmDisk = z.object({
  name: text,
  deleteOption: text,
  managedDisk: reference,
  /** Set on an ephemeral OS disk, which is no resource of its own. */
  diffDiskSettings: z.object({ option: text }).nullish(),
});

export const vms = armDescriptor(
  {
    name: 'azure-vms',
    type: 'Microsoft.Compute/virtualMachines',
    plural: 'VMs',
    stage: READ_STAGE.cloudOwner,
    provenBy: ['vmId', 'storageProfile'],
    singular: 'VM',
    api: 'virtualMachines',
    deletion: { polling: COMPUTE_POLLING, inUseCodes: [] },
    exported: azCommand('vm list'),
    explainLeak: () => LOST_CLAIM,
  },
  envelope.extend({
    properties: z.object({
      vmId: text,
      provisioningState: text,
      timeCreated: text,
      priority: text,
      hardwareProfile: z.object({ vmSize: text }).nullish(),
      osProfile: z.object({ computerName: text }).nullish(),
      storageProfile: z.object({ osDisk: vmDisk.nullish(), dataDisks: vmDisk.array().nullish() }).nullish(),
      networkProfile: z
        .object({
          networkInterfaces: z
            .preprocess(nested, z.object({ id: z.string(), properties: z.object({ deleteOption: text }) }))
            .array()
            .nullish(),
        })
        .nullish(),
    }),
  }),
);

export type Vm = ItemOf<typeof vms>;

export function vmBilling({ location, properties }: Vm): Billing {
  const size = properties.hardwareProfile?.vmSize ?? 'unknown-vm-size';
  return { sku: sameName(properties.priority, 'Spot') ? `${size} Spot` : size, region: location ?? undefined };
}
