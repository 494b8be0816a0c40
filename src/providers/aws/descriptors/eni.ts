import * as z from 'zod';
import type { LeakExplanation } from '../../../engine/model/leak.ts';
import { READ_STAGE } from '../../../engine/model/source.ts';
import { listOf, optional, optionalText, type ItemOf } from '../../kubernetes/object.ts';
import { CNI_INSTANCE_TAG } from '../marks.ts';
import { describeCommand, ec2Descriptor } from './descriptor.ts';
import { attachment, flag, managerFrom, operator, tagList, tagsFrom } from './fields.ts';

const schema = z.object({
  NetworkInterfaceId: z.string().min(1),
  OwnerId: optionalText,
  Status: z.string(),
  Description: optionalText,
  InterfaceType: optionalText,
  RequesterManaged: flag,
  AvailabilityZone: optionalText,
  VpcId: z.string(),
  SubnetId: z.string(),
  Attachment: attachment,
  Association: optional(z.object({ PublicIp: optionalText })),
  PrivateIpAddresses: listOf(z.object({ PrivateIpAddress: optionalText })),
  Ipv4Prefixes: listOf(z.object({ Ipv4Prefix: optionalText })),
  Groups: optional(z.object({ GroupId: z.string() }).array()),
  Operator: operator,
  TagSet: tagList,
});

const DIED_MID_ATTACH: LeakExplanation = {
  code: 'instance-died-mid-attach',
  confidence: 'likely',
  origin: 'from instances that ended between two calls of the VPC CNI',
  datedBy: 'activity',
  explanation:
    'The CNI creates, attaches and marks an ENI for deletion in separate calls. An instance that ends in between leaves it behind.',
  remedy: 'Sweep them, and leave the CNI’s own clean-up on (do not set DISABLE_LEAKED_ENI_CLEANUP).',
};

export const enis = ec2Descriptor({
  name: 'aws-enis',
  stage: READ_STAGE.cloudPart,
  parse(raw) {
    const eni = schema.parse(raw);
    return {
      ...eni,
      id: eni.NetworkInterfaceId,
      tags: tagsFrom(eni.TagSet),
      zone: eni.AvailabilityZone,
      account: eni.OwnerId,
      isGone: false,
      managedBy: managerFrom(eni.Operator),
    };
  },
  // An Elastic IP names its interface too, and has no status.
  recognises: (raw) => 'NetworkInterfaceId' in raw && 'Status' in raw,
  list: {
    action: 'DescribeNetworkInterfaces',
    pageSize: 1000,
    idFilter: 'network-interface-id',
    queryForKey: (group) => ({ Filters: [{ Name: 'group-id', Values: [group] }] }),
    itemsOf: (reply) => reply.NetworkInterfaces,
  },
  remove: { action: 'DeleteNetworkInterface', summary: 'Delete ENI', inputFor: (id) => ({ NetworkInterfaceId: id }) },
  errorCodes: { notFound: 'InvalidNetworkInterfaceID.NotFound', inUse: ['InvalidNetworkInterface.InUse'] },
  probe: {
    harmless: { Name: 'status', Values: ['in-use'] },
    madeUpId: 'eni-00000000000000000',
    isControllers: (tags) => CNI_INSTANCE_TAG in tags,
  },
  consolePage: 'NetworkInterface:networkInterfaceId',
  exported: { command: describeCommand('network-interfaces'), listKey: 'NetworkInterfaces' },
  explainLeak: () => DIED_MID_ATTACH,
});

export type Eni = ItemOf<typeof enis>;
