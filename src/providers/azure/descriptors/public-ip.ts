import * as z from 'zod';
import type { LeakExplanation } from '../../../engine/model/leak.ts';
import type { Billing } from '../../../engine/model/cost.ts';
import { READ_STAGE } from '../../../engine/model/source.ts';
import type { ItemOf } from '../../kubernetes/object.ts';
import { sameName } from '../id.ts';
import { DYNAMIC_IP_SKU, STATIC_IP_SKU } from '../prices.ts';
import { armDescriptor, azCommand, NETWORK_POLLING } from './descriptor.ts';
import { envelope, reference, respelled, text } from './fields.ts';

const OUTLIVED_SERVICE: LeakExplanation = {
  code: 'address-outlived-service',
  confidence: 'possible',
  origin: 'left by a removed Service',
  explanation:
    'The Service went before the cloud controller had released its address, as when its finalizer is removed by hand.',
  remedy: 'Let a LoadBalancer Service finish deleting by itself.',
};

export const publicIps = armDescriptor(
  {
    name: 'azure-public-ips',
    type: 'Microsoft.Network/publicIPAddresses',
    plural: 'public IPs',
    stage: READ_STAGE.cloudPart,
    lacksCreationTime: true,
    provenBy: ['resourceGuid', 'publicIPAllocationMethod'],
    singular: 'public IP',
    api: 'publicIPAddresses',
    deletion: { polling: NETWORK_POLLING, inUseCodes: ['PublicIPAddressCannotBeDeleted', 'PublicIPAddressInUse'] },
    exported: azCommand('network public-ip list'),
    explainLeak: () => OUTLIVED_SERVICE,
  },
  envelope.extend({
    properties: respelled(
      { publicIpAllocationMethod: 'publicIPAllocationMethod', publicIpPrefix: 'publicIPPrefix' },
      z.object({
        resourceGuid: text,
        provisioningState: text,
        ipAddress: text,
        publicIPAllocationMethod: text,
        ipConfiguration: reference,
        dnsSettings: z.object({ domainNameLabel: text }).nullish(),
        natGateway: reference,
        publicIPPrefix: reference,
      }),
    ),
  }),
);

export type PublicIp = ItemOf<typeof publicIps>;

export function publicIpBilling({ location, properties }: PublicIp): Billing {
  const isDynamic = sameName(properties.publicIPAllocationMethod, 'Dynamic');
  return { sku: isDynamic ? DYNAMIC_IP_SKU : STATIC_IP_SKU, region: location ?? undefined };
}
