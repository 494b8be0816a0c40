import { uuidFor } from '../names.ts';

/** The sandbox's EKS cluster and where it runs. */
export const EKS = {
  context: 'demo-eks',
  clusterName: 'demo-eks',
  account: '111122223333',
  region: 'us-east-1',
  zone: 'us-east-1a',
  vpc: 'vpc-0a1b2c3d4e5f60718',
  subnet: 'subnet-0d1e2f3a4b5c60001',
} as const;

export interface Tag {
  Key: string;
  Value: string;
}

interface Attachment {
  InstanceId: string;
  AttachTime?: string;
  DeleteOnTermination: boolean;
}

/** Resources have the shape that `aws ec2 describe-*` prints. Only what the sandbox acts on is spelt out. */
export interface Ec2Instance {
  [field: string]: unknown;
  InstanceId: string;
  State: { Code: number; Name: string };
  Placement: { AvailabilityZone: string };
  PrivateDnsName: string;
  Tags: Tag[];
}

export interface Ec2Eni {
  [field: string]: unknown;
  NetworkInterfaceId: string;
  Status: string;
  AvailabilityZone: string;
  Attachment?: Attachment;
  Groups?: { GroupId: string }[];
  TagSet: Tag[];
}

export interface Ec2Volume {
  [field: string]: unknown;
  VolumeId: string;
  State: string;
  AvailabilityZone: string;
  Attachments: (Attachment & { Device: string })[];
  Tags: Tag[];
}

export interface GroupRule {
  IpProtocol: string;
  FromPort?: number;
  ToPort?: number;
  UserIdGroupPairs: { GroupId: string; UserId: string; Description?: string }[];
}

export interface Ec2SecurityGroup {
  [field: string]: unknown;
  GroupId: string;
  GroupName: string;
  IpPermissions: GroupRule[];
  IpPermissionsEgress: GroupRule[];
  Tags: Tag[];
}

export interface Ec2Types {
  instance: Ec2Instance;
  eni: Ec2Eni;
  volume: Ec2Volume;
  securityGroup: Ec2SecurityGroup;
}

export type Ec2Type = keyof Ec2Types;
export type Ec2Resource = Ec2Types[Ec2Type];

const ID_PREFIXES: Record<Ec2Type, string> = { instance: 'i', eni: 'eni', volume: 'vol', securityGroup: 'sg' };
const ID_DIGITS = 16;
const STATE_CODES = { pending: 0, running: 16, 'shutting-down': 32, terminated: 48, stopping: 64, stopped: 80 };

export type InstanceState = keyof typeof STATE_CODES;

/** The same key always gives the same id. */
export function ec2Id(type: Ec2Type, key: string): string {
  return `${ID_PREFIXES[type]}-0${uuidFor(`${type}/${key}`).replaceAll('-', '').slice(-ID_DIGITS)}`;
}

export function idOf(resource: Ec2Resource): string {
  return (resource.InstanceId ?? resource.NetworkInterfaceId ?? resource.VolumeId ?? resource.GroupId) as string;
}

export function isOfType(id: string, type: Ec2Type): boolean {
  return id.startsWith(`${ID_PREFIXES[type]}-`);
}

/** What EKS Auto Mode's instances, interfaces and volumes carry. */
export const AUTO_MODE_OPERATOR = { Managed: true, Principal: 'eks.amazonaws.com', HiddenByDefault: true };

/** Left out of a list that does not ask for managed resources. */
export function isHidden({ Operator }: Ec2Resource): boolean {
  const { Managed = false, HiddenByDefault = Managed } = (Operator ?? {}) as Partial<typeof AUTO_MODE_OPERATOR>;
  return HiddenByDefault;
}

export function instanceState(name: InstanceState): Ec2Instance['State'] {
  return { Code: STATE_CODES[name], Name: name };
}

export function transitionReason(atMs: number): string {
  return `User initiated (${new Date(atMs).toISOString().slice(0, 19).replace('T', ' ')} GMT)`;
}
