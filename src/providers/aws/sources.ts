import * as z from 'zod';
import { READ_STAGE, type Item, type Source } from '../../engine/model/source.ts';
import { listOf, optional, optionalText, type ItemOf } from '../kubernetes/object.ts';

export const AWS_SIDE = 'aws';

export type Ec2Type = 'instance' | 'network-interface' | 'volume';

/** One list of a region. Its objects have the shape that the SDK returns and `aws ec2 describe-*` prints. */
export interface Ec2Source<T extends Item = Item> extends Source<T> {
  type: Ec2Type;
}

const tags = listOf(z.object({ Key: z.string(), Value: optionalText }));
const flag = optional(z.boolean());
/** The SDK gives a Date, and a file gives text. */
const time = optional(z.union([z.string(), z.date().transform((date) => date.toISOString())]));
/** Set by services that manage a resource for the account, such as EKS Auto Mode. */
const operator = optional(z.object({ Managed: flag, Principal: optionalText, HiddenByDefault: flag }));
const attachment = optional(z.object({ InstanceId: optionalText, DeleteOnTermination: flag }));

const instanceSchema = z.object({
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
  PrivateDnsName: optionalText,
  PrivateIpAddress: optionalText,
  RootDeviceName: optionalText,
  BlockDeviceMappings: listOf(
    z.object({
      DeviceName: optionalText,
      Ebs: optional(z.object({ VolumeId: z.string(), DeleteOnTermination: flag })),
    }),
  ),
  NetworkInterfaces: listOf(
    z.object({ NetworkInterfaceId: z.string(), OwnerId: optionalText, Attachment: attachment }),
  ),
  Operator: operator,
  Tags: tags,
});

const eniSchema = z.object({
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
  Operator: operator,
  TagSet: tags,
});

const volumeSchema = z.object({
  VolumeId: z.string().min(1),
  State: z.string(),
  VolumeType: z.string(),
  Size: z.number(),
  CreateTime: time,
  AvailabilityZone: optionalText,
  Attachments: listOf(z.object({ InstanceId: optionalText })),
  Operator: operator,
  Tags: tags,
});

export const instances: Ec2Source<Item & z.output<typeof instanceSchema>> = {
  name: 'aws-instances',
  type: 'instance',
  side: AWS_SIDE,
  stage: READ_STAGE.cloudOwner,
  parse(raw) {
    const instance = instanceSchema.parse(raw);
    return { ...instance, id: instance.InstanceId };
  },
  recognises: (raw) => 'InstanceId' in raw && 'InstanceType' in raw && 'Placement' in raw,
};

export const enis: Ec2Source<Item & z.output<typeof eniSchema>> = {
  name: 'aws-enis',
  type: 'network-interface',
  side: AWS_SIDE,
  stage: READ_STAGE.cloudPart,
  parse(raw) {
    const eni = eniSchema.parse(raw);
    return { ...eni, id: eni.NetworkInterfaceId };
  },
  // An Elastic IP names its interface too, and has no status.
  recognises: (raw) => 'NetworkInterfaceId' in raw && 'Status' in raw,
};

export const volumes: Ec2Source<Item & z.output<typeof volumeSchema>> = {
  name: 'aws-volumes',
  type: 'volume',
  side: AWS_SIDE,
  stage: READ_STAGE.cloudPart,
  parse(raw) {
    const volume = volumeSchema.parse(raw);
    return { ...volume, id: volume.VolumeId };
  },
  // A snapshot names its volume too, and has no type.
  recognises: (raw) => 'VolumeId' in raw && 'VolumeType' in raw,
};

export type Instance = ItemOf<typeof instances>;
export type Eni = ItemOf<typeof enis>;
export type Volume = ItemOf<typeof volumes>;
export type Ec2Resource = Instance | Eni | Volume;

/** EC2 goes on listing a terminated instance for about an hour, and a deleted volume briefly. */
export function isGone(resource: Ec2Resource): boolean {
  if ('InstanceId' in resource) return resource.State.Name === 'terminated';
  return 'VolumeId' in resource && resource.State === 'deleted';
}

export function zoneOf(resource: Ec2Resource): string | undefined {
  return 'Placement' in resource ? resource.Placement.AvailabilityZone : resource.AvailabilityZone;
}

/** Nothing for a volume, which does not say. */
export function accountOf(resource: Ec2Resource): string | undefined {
  if ('InstanceId' in resource) return resource.OwnerId ?? resource.NetworkInterfaces[0]?.OwnerId;
  return 'OwnerId' in resource ? resource.OwnerId : undefined;
}
