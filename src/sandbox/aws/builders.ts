import { merge, type JsonObject } from '../json.ts';
import { uuidFor } from '../names.ts';
import { ago, DEFAULT_AGE_MS } from '../time.ts';
import {
  ec2Id,
  EKS,
  instanceState,
  transitionReason,
  type Ec2Eni,
  type Ec2Instance,
  type Ec2Volume,
  type InstanceState,
  type Tag,
} from './resources.ts';

export const ROOT_DEVICE = '/dev/xvda';

/** Each builder takes a key, from which `ec2Id` makes the resource's id. */
export interface Ec2Options {
  /** How long ago it was created. Default: two days. */
  ageMs?: number;
  /** The name in its cluster tags. Default: that of `EKS`. Null leaves those tags out. */
  cluster?: string | null;
  zone?: string;
  vpc?: string;
  /** Added to the builder's own. Null removes one. */
  tags?: Record<string, string | null>;
  /** A merge patch, applied last. */
  overrides?: JsonObject;
}

export interface InstanceOptions extends Ec2Options {
  /** Default: `general`. */
  pool?: string;
  type?: string;
  state?: InstanceState;
}

export interface PartOptions extends Ec2Options {
  /** An instance's id. */
  attachedTo?: string;
  deleteOnTermination?: boolean;
}

export interface EniOptions extends PartOptions {
  addresses?: number;
  subnet?: string;
}

export interface EbsOptions extends PartOptions {
  sizeGib?: number;
  device?: string;
}

export function tagList(tags: Record<string, string | null>): Tag[] {
  return Object.entries(tags).flatMap(([Key, Value]) => (Value === null ? [] : [{ Key, Value }]));
}

/** What Karpenter puts on an instance at launch, and on the volumes and the interface that come with it. */
export function launchTags({ cluster = EKS.clusterName, pool = 'general' }: InstanceOptions = {}): Record<
  string,
  string
> {
  return {
    ...(cluster && { [`kubernetes.io/cluster/${cluster}`]: 'owned', 'eks:eks-cluster-name': cluster }),
    'karpenter.sh/nodepool': pool,
    'karpenter.k8s.aws/ec2nodeclass': 'default',
  };
}

export function plainInstance(key: string, options: InstanceOptions = {}): Ec2Instance {
  const { ageMs = DEFAULT_AGE_MS, zone = EKS.zone, vpc = EKS.vpc, type = 'm6i.xlarge', state = 'running' } = options;
  const address = addressFor(key);
  const instance = {
    InstanceId: ec2Id('instance', key),
    InstanceType: type,
    State: instanceState(state),
    StateTransitionReason: state === 'stopped' ? transitionReason(Date.now() - ageMs) : '',
    LaunchTime: ago(ageMs),
    Placement: { AvailabilityZone: zone },
    ...(state !== 'terminated' && { VpcId: vpc, SubnetId: EKS.subnet, PrivateIpAddress: address }),
    PrivateDnsName: state === 'terminated' ? '' : `ip-${address.replaceAll('.', '-')}.ec2.internal`,
    RootDeviceName: ROOT_DEVICE,
    Tags: tagList(options.tags ?? {}),
  };
  return merge(instance, options.overrides);
}

/** As it is launched: the tag that names its NodeClaim comes only with registration. */
export function karpenterInstance(key: string, options: InstanceOptions = {}): Ec2Instance {
  return plainInstance(key, { ...options, tags: { ...launchTags(options), ...options.tags } });
}

export function plainEni(key: string, options: EniOptions = {}): Ec2Eni {
  const { zone = EKS.zone, vpc = EKS.vpc, subnet = EKS.subnet, addresses = 1 } = options;
  const { ageMs = DEFAULT_AGE_MS, attachedTo, deleteOnTermination = true } = options;
  const eni = {
    NetworkInterfaceId: ec2Id('eni', key),
    OwnerId: EKS.account,
    Description: '',
    InterfaceType: 'interface',
    RequesterManaged: false,
    Status: attachedTo ? 'in-use' : 'available',
    AvailabilityZone: zone,
    VpcId: vpc,
    SubnetId: subnet,
    ...(attachedTo && {
      Attachment: { InstanceId: attachedTo, AttachTime: ago(ageMs), DeleteOnTermination: deleteOnTermination },
    }),
    PrivateIpAddresses: Array.from({ length: addresses }, (_, index) => ({
      Primary: index === 0,
      PrivateIpAddress: addressFor(index === 0 ? key : `${key}/${index}`),
    })),
    Groups: [],
    TagSet: tagList(options.tags ?? {}),
  };
  return merge(eni, options.overrides);
}

/** An interface that the VPC CNI made on `instance`. By default that instance is long gone, so this is a leak. */
export function cniEni(key: string, options: EniOptions & { instance?: string } = {}): Ec2Eni {
  const { ageMs = DEFAULT_AGE_MS, cluster = EKS.clusterName, attachedTo } = options;
  const { instance = attachedTo ?? ec2Id('instance', `gone/${key}`) } = options;
  const tags = {
    'node.k8s.amazonaws.com/instance_id': instance,
    'node.k8s.amazonaws.com/createdAt': ago(ageMs),
    ...(cluster && { 'cluster.k8s.amazonaws.com/name': cluster, 'eks:eni:owner': 'amazon-vpc-cni' }),
    ...options.tags,
  };
  const overrides = { Description: `aws-K8S-${instance}`, ...options.overrides };
  return plainEni(key, { addresses: 15, ...options, tags, overrides });
}

export function plainVolume(key: string, options: EbsOptions = {}): Ec2Volume {
  const { ageMs = DEFAULT_AGE_MS, zone = EKS.zone, sizeGib = 20, device = '/dev/xvdaa' } = options;
  const { attachedTo, deleteOnTermination = false } = options;
  const volume = {
    VolumeId: ec2Id('volume', key),
    VolumeType: 'gp3',
    Size: sizeGib,
    State: attachedTo ? 'in-use' : 'available',
    CreateTime: ago(ageMs),
    AvailabilityZone: zone,
    Attachments: attachedTo
      ? [{ InstanceId: attachedTo, Device: device, DeleteOnTermination: deleteOnTermination }]
      : [],
    Tags: tagList(options.tags ?? {}),
  };
  return merge(volume, options.overrides);
}

/** A volume that the EBS CSI driver made for the claim `<namespace>/<key>`. */
export function csiVolume(key: string, options: EbsOptions & { namespace?: string } = {}): Ec2Volume {
  const { cluster = EKS.clusterName, namespace = 'default' } = options;
  const name = `pvc-${uuidFor(key)}`;
  const tags = {
    'ebs.csi.aws.com/cluster': 'true',
    CSIVolumeName: name,
    'kubernetes.io/created-for/pv/name': name,
    'kubernetes.io/created-for/pvc/name': key,
    'kubernetes.io/created-for/pvc/namespace': namespace,
    ...(cluster && { [`kubernetes.io/cluster/${cluster}`]: 'owned', KubernetesCluster: cluster }),
    ...options.tags,
  };
  return plainVolume(key, { sizeGib: 100, ...options, tags });
}

function addressFor(key: string): string {
  return `10.${[...Buffer.from(uuidFor(key).slice(0, 6), 'hex')].join('.')}`;
}
