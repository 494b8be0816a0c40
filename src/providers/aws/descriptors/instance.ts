import * as z from 'zod';
import { parseTime } from '../../../common/time.ts';
import type { Billing } from '../../../engine/model/cost.ts';
import { READ_STAGE } from '../../../engine/model/source.ts';
import { LOST_CLAIM } from '../../kubernetes/leaks.ts';
import { listOf, optional, optionalText, type ItemOf } from '../../kubernetes/object.ts';
import { NODE_POOL_TAG } from '../marks.ts';
import { regionOfZone } from '../regions.ts';
import { describeCommand, ec2Descriptor } from './descriptor.ts';
import { flag, managerFrom, operator, tagList, tagsFrom, time } from './fields.ts';

const schema = z.object({
  InstanceId: z.string().min(1),
  /** Its reservation's. */
  OwnerId: optionalText,
  InstanceType: z.string(),
  InstanceLifecycle: optionalText,
  State: z.object({ Name: z.string() }),
  StateTransitionReason: optionalText,
  StateReason: optional(z.object({ Code: optionalText })),
  LaunchTime: time,
  Placement: z.object({ AvailabilityZone: optionalText }),
  VpcId: optionalText,
  SubnetId: optionalText,
  PrivateDnsName: optionalText,
  PrivateIpAddress: optionalText,
  RootDeviceName: optionalText,
  BlockDeviceMappings: listOf(
    z.object({
      DeviceName: optionalText,
      Ebs: optional(z.object({ VolumeId: z.string(), AttachTime: time, DeleteOnTermination: flag })),
    }),
  ),
  NetworkInterfaces: listOf(
    z.object({
      NetworkInterfaceId: z.string(),
      OwnerId: optionalText,
      SubnetId: optionalText,
      Attachment: optional(z.object({ AttachTime: time, DeleteOnTermination: flag })),
    }),
  ),
  Operator: operator,
  Tags: tagList,
});

export const instances = ec2Descriptor({
  name: 'aws-instances',
  stage: READ_STAGE.cloudOwner,
  parse(raw) {
    const instance = schema.parse(raw);
    return {
      ...instance,
      id: instance.InstanceId,
      tags: tagsFrom(instance.Tags),
      zone: instance.Placement.AvailabilityZone,
      account: instance.OwnerId ?? instance.NetworkInterfaces[0]?.OwnerId,
      isGone: instance.State.Name === 'terminated',
      managedBy: managerFrom(instance.Operator),
    };
  },
  recognises: (raw) => 'InstanceId' in raw && 'InstanceType' in raw && 'Placement' in raw,
  list: {
    action: 'DescribeInstances',
    pageSize: 1000,
    idFilter: 'instance-id',
    itemsOf: ({ Reservations }) =>
      Reservations?.flatMap(({ Instances = [], OwnerId }) => Instances.map((each) => ({ ...each, OwnerId }))),
  },
  remove: { action: 'TerminateInstances', summary: 'Terminate instance', inputFor: (id) => ({ InstanceIds: [id] }) },
  errorCodes: { notFound: 'InvalidInstanceID.NotFound', inUse: ['IncorrectInstanceState'] },
  probe: {
    harmless: { Name: 'instance-state-name', Values: ['terminated'] },
    madeUpId: 'i-00000000000000000',
    isControllers: (tags) => NODE_POOL_TAG in tags,
  },
  consolePage: 'InstanceDetails:instanceId',
  exported: { command: describeCommand('instances'), listKey: 'Reservations' },
  explainLeak: () => LOST_CLAIM,
});

export type Instance = ItemOf<typeof instances>;

/** A stopped instance costs only its volumes. */
export function instanceBilling(instance: Instance): Billing | undefined {
  const { InstanceType: type, InstanceLifecycle: lifecycle, State } = instance;
  if (State.Name === 'stopped') return undefined;
  return { sku: lifecycle === 'spot' ? `${type} Spot` : type, region: regionOfZone(instance.zone) };
}

/** Each start resets `LaunchTime`, while the primary interface and the root volume stay attached from the first. */
export function firstLaunchedAt({ LaunchTime, NetworkInterfaces, BlockDeviceMappings }: Instance): number | undefined {
  const parts = [
    ...NetworkInterfaces.map(({ Attachment }) => Attachment),
    ...BlockDeviceMappings.map(({ Ebs }) => Ebs),
  ];
  const times = [LaunchTime, ...parts.map((part) => part?.AttachTime)].flatMap((each) => parseTime(each) ?? []);
  return times.length > 0 ? Math.min(...times) : undefined;
}

/** EC2 gives this only in prose: `User initiated (2026-03-01 12:00:00 GMT)`. */
export function stoppedAt({ StateTransitionReason: reason = '' }: Instance): number | undefined {
  const [, date, time = ''] = /\((\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d) (?:GMT|UTC)\)/.exec(reason) ?? [];
  return date === undefined ? undefined : parseTime(`${date}T${time}Z`);
}
