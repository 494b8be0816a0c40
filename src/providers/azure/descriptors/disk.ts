import * as z from 'zod';
import type { LeakExplanation } from '../../../engine/model/leak.ts';
import type { Billing } from '../../../engine/model/cost.ts';
import { READ_STAGE } from '../../../engine/model/source.ts';
import { LOST_VOLUME } from '../../kubernetes/leaks.ts';
import type { ItemOf } from '../../kubernetes/object.ts';
import { SNAPSHOT_SKU } from '../prices.ts';
import { armDescriptor, azCommand, COMPUTE_POLLING } from './descriptor.ts';
import { envelope, respelled, text } from './fields.ts';

const STRAY_OS_DISK: LeakExplanation = {
  code: 'disk-outlived-vm',
  confidence: 'possible',
  origin: 'left by a deleted or failed VM',
  explanation: 'An OS disk normally goes with its VM, and Karpenter has no collector for one that stays.',
  remedy: 'Delete the disks.',
};

export const disks = armDescriptor(
  {
    name: 'azure-disks',
    type: 'Microsoft.Compute/disks',
    plural: 'disks',
    stage: READ_STAGE.cloudPart,
    provenBy: ['uniqueId', 'diskState'],
    singular: 'disk',
    api: 'disks',
    deletion: { polling: COMPUTE_POLLING, inUseCodes: [] },
    exported: azCommand('disk list'),
    explainLeak: ({ ownerTypes }) => (ownerTypes.includes('NodeClaim') ? STRAY_OS_DISK : LOST_VOLUME),
    backupBilling: ({ properties: { diskSizeGB } }) =>
      diskSizeGB ? { sku: SNAPSHOT_SKU, quantity: diskSizeGB } : undefined,
  },
  envelope.extend({
    managedByExtended: z.string().array().nullish(),
    sku: z.object({ name: text }).nullish(),
    zones: z.string().array().nullish(),
    properties: respelled(
      { diskSizeGb: 'diskSizeGB', lastOwnershipUpdateTime: 'LastOwnershipUpdateTime' },
      z.object({
        uniqueId: text,
        provisioningState: text,
        timeCreated: text,
        diskState: text,
        diskSizeGB: z.number().nullish(),
        tier: text,
        osType: text,
        networkAccessPolicy: text,
        publicNetworkAccess: text,
        diskAccessId: text,
        hyperVGeneration: text,
        maxShares: z.number().nullish(),
        diskIOPSReadWrite: z.number().nullish(),
        diskMBpsReadWrite: z.number().nullish(),
        creationData: z.object({ logicalSectorSize: z.number().nullish() }).nullish(),
        encryption: z.object({ type: text, diskEncryptionSetId: text }).nullish(),
        LastOwnershipUpdateTime: text,
      }),
    ),
  }),
);

export type Disk = ItemOf<typeof disks>;

/** A disk is billed as the smallest tier that it fits. Tier 1 holds 4 GiB, and each holds twice the last. */
const DISK_TIERS = [1, 2, 3, 4, 6, 10, 15, 20, 30, 40, 50, 60, 70, 80];

const SMALLEST_DISK_GIB = 4;

const DISK_SERIES: Record<string, { letter: string; smallestGib: number } | undefined> = {
  premium: { letter: 'P', smallestGib: SMALLEST_DISK_GIB },
  standardssd: { letter: 'E', smallestGib: SMALLEST_DISK_GIB },
  standard: { letter: 'S', smallestGib: 32 },
};

export function diskBilling({ location, sku, properties: { diskSizeGB, tier: performanceTier } }: Disk): Billing {
  const region = location ?? undefined;
  const type = sku?.name ?? 'unknown-disk-type';
  const [seriesName = '', redundancy = ''] = type.split('_');
  const series = DISK_SERIES[seriesName.toLowerCase()];
  // Ultra and Premium v2 disks have no tiers: they are billed by the GiB.
  if (!series || !diskSizeGB) return { sku: type, quantity: diskSizeGB ?? undefined, region };
  const billedGib = Math.max(diskSizeGB, series.smallestGib);
  const tier = DISK_TIERS.find((_, index) => billedGib <= SMALLEST_DISK_GIB * 2 ** index);
  if (!tier) return { sku: type, region };
  // A Premium SSD can be given a higher performance tier than its size has, and is then billed as that.
  const raised = performanceTier?.startsWith(series.letter) ? Number(performanceTier.slice(1)) || 0 : 0;
  return { sku: `${series.letter}${Math.max(tier, raised)}_${redundancy.toUpperCase()}`, region };
}
