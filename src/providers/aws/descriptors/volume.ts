import * as z from 'zod';
import type { Billing } from '../../../engine/model/cost.ts';
import { READ_STAGE } from '../../../engine/model/source.ts';
import { LOST_VOLUME } from '../../kubernetes/leaks.ts';
import { listOf, optional, optionalText, type ItemOf } from '../../kubernetes/object.ts';
import { isPersistent } from '../marks.ts';
import { SNAPSHOT_SKU } from '../prices.ts';
import { regionOfZone } from '../regions.ts';
import { describeCommand, ec2Descriptor } from './descriptor.ts';
import { flag, managerFrom, operator, tagList, tagsFrom, time } from './fields.ts';

const schema = z.object({
  VolumeId: z.string().min(1),
  State: z.string(),
  VolumeType: z.string(),
  Size: z.number(),
  Iops: optional(z.number()),
  Throughput: optional(z.number()),
  MultiAttachEnabled: flag,
  CreateTime: time,
  AvailabilityZone: optionalText,
  Attachments: listOf(z.object({ InstanceId: optionalText, AttachTime: time, DeleteOnTermination: flag })),
  Operator: operator,
  Tags: tagList,
});

export const volumes = ec2Descriptor({
  name: 'aws-volumes',
  stage: READ_STAGE.cloudPart,
  parse(raw) {
    const volume = schema.parse(raw);
    return {
      ...volume,
      id: volume.VolumeId,
      tags: tagsFrom(volume.Tags),
      zone: volume.AvailabilityZone,
      isGone: volume.State === 'deleted',
      managedBy: managerFrom(volume.Operator),
    };
  },
  // A snapshot names its volume too, and has no type.
  recognises: (raw) => 'VolumeId' in raw && 'VolumeType' in raw,
  list: { action: 'DescribeVolumes', pageSize: 500, idFilter: 'volume-id', itemsOf: (reply) => reply.Volumes },
  remove: { action: 'DeleteVolume', summary: 'Delete volume', inputFor: (id) => ({ VolumeId: id }) },
  errorCodes: { notFound: 'InvalidVolume.NotFound', inUse: ['VolumeInUse'] },
  probe: {
    harmless: { Name: 'status', Values: ['in-use'] },
    madeUpId: 'vol-00000000000000000',
    isControllers: isPersistent,
  },
  consolePage: 'VolumeDetails:volumeId',
  exported: { command: describeCommand('volumes'), listKey: 'Volumes' },
  explainLeak: () => LOST_VOLUME,
  backupBilling: ({ Size }) => ({ sku: SNAPSHOT_SKU, quantity: Size }),
});

export type Volume = ItemOf<typeof volumes>;

export function volumeBilling(volume: Volume): Billing {
  return { sku: volume.VolumeType, quantity: volume.Size, region: regionOfZone(volume.zone) };
}
