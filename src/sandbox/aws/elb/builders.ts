// Load balancers, target groups and security groups with no marks. `stacks.ts` makes them as the controllers do.
import { merge } from '../../json.ts';
import { uuidFor } from '../../names.ts';
import { ago, DEFAULT_AGE_MS } from '../../time.ts';
import { plainEni, tagList, type Ec2Options } from '../builders.ts';
import { ec2Id, EKS, type Ec2Eni, type Ec2SecurityGroup, type GroupRule } from '../resources.ts';
import { interfaceDescription, type Balancer, type Target, type TargetGroup } from './resources.ts';

const ARN = `arn:aws:elasticloadbalancing:${EKS.region}:${EKS.account}`;
const ZONES = [EKS.zone, `${EKS.region}b`];

/** What tells it from another of the same name, such as one that is created again. */
type Keyed = Ec2Options & { key?: string };

export interface BalancerOptions extends Keyed {
  type?: 'application' | 'network' | 'classic';
  scheme?: 'internal' | 'internet-facing';
  securityGroups?: string[];
  /** One for each zone. Default: the Nodes' subnet, in both. */
  subnets?: [string, string];
  isProtected?: boolean;
  /** Of a Classic one. */
  targets?: Target[];
}

export function plainBalancer(name: string, options: BalancerOptions = {}): Balancer {
  const { type = 'application', scheme = 'internet-facing', vpc = EKS.vpc, ageMs = DEFAULT_AGE_MS } = options;
  const { subnets = [EKS.subnet, EKS.subnet] } = options;
  const suffix = suffixFor(name, options);
  const shape =
    type === 'classic'
      ? { VPCId: vpc, AvailabilityZones: ZONES, Subnets: subnets, targets: options.targets ?? [] }
      : {
          LoadBalancerArn: `${ARN}:loadbalancer/${type.slice(0, 3)}/${name}/${suffix}`,
          Type: type,
          VpcId: vpc,
          State: { Code: 'active' },
          AvailabilityZones: ZONES.map((ZoneName, index) => ({ ZoneName, SubnetId: subnets[index] })),
          isProtected: options.isProtected,
        };
  const balancer = {
    LoadBalancerName: name,
    DNSName: `${scheme === 'internal' ? 'internal-' : ''}${name}-${suffix.slice(0, 9)}.${EKS.region}.elb.amazonaws.com`,
    Scheme: scheme,
    CreatedTime: ago(ageMs),
    SecurityGroups: options.securityGroups ?? [],
    Tags: tagList(options.tags ?? {}),
    ...shape,
  };
  return merge(balancer, options.overrides);
}

export interface TargetGroupOptions extends Keyed {
  /** ARNs. */
  balancers?: string[];
  targetType?: 'instance' | 'ip' | 'alb';
  targets?: Target[];
}

export function plainTargetGroup(name: string, options: TargetGroupOptions = {}): TargetGroup {
  const group = {
    TargetGroupArn: `${ARN}:targetgroup/${name}/${suffixFor(name, options)}`,
    TargetGroupName: name,
    VpcId: options.vpc ?? EKS.vpc,
    TargetType: options.targetType ?? 'instance',
    LoadBalancerArns: options.balancers ?? [],
    Tags: tagList(options.tags ?? {}),
    targets: options.targets ?? [],
  };
  return merge(group, options.overrides);
}

export interface SecurityGroupOptions extends Keyed {
  description?: string;
  ingress?: GroupRule[];
  egress?: GroupRule[];
}

export function plainSecurityGroup(name: string, options: SecurityGroupOptions = {}): Ec2SecurityGroup {
  const group = {
    GroupId: ec2Id('securityGroup', `${name}/${suffixFor(name, options)}`),
    GroupName: name,
    Description: options.description ?? name,
    OwnerId: EKS.account,
    VpcId: options.vpc ?? EKS.vpc,
    IpPermissions: options.ingress ?? [],
    IpPermissionsEgress: options.egress ?? [],
    Tags: tagList(options.tags ?? {}),
  };
  return merge(group, options.overrides);
}

/** The rule by which the Load Balancer Controller lets a group reach the Nodes. */
export function ruleNaming(GroupId: string): GroupRule {
  const pair = { GroupId, UserId: EKS.account, Description: 'elbv2.k8s.aws/targetGroupBinding=shared' };
  return { IpProtocol: 'tcp', FromPort: 30000, ToPort: 32767, UserIdGroupPairs: [pair] };
}

/** The interface that ELB makes for a load balancer. */
export function balancerEni(balancer: Balancer): Ec2Eni {
  const overrides = {
    Description: interfaceDescription(balancer),
    InterfaceType: balancer.Type === 'network' ? 'network_load_balancer' : 'interface',
    RequesterManaged: true,
    Status: 'in-use',
    Attachment: { InstanceOwnerId: 'amazon-elb' },
    Groups: balancer.SecurityGroups.map((GroupId) => ({ GroupId })),
  };
  return plainEni(balancer.DNSName, { vpc: (balancer.VpcId ?? balancer.VPCId) as string, overrides });
}

function suffixFor(name: string, { key = '', vpc = EKS.vpc }: Keyed): string {
  return uuidFor(`${name}/${vpc}/${key}`).replaceAll('-', '').slice(-16);
}
