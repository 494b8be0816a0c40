import * as z from 'zod';
import { READ_STAGE, type Source } from '../../../engine/model/source.ts';
import { listOf, optional, optionalText } from '../../kubernetes/object.ts';
import { LOST_BALANCER } from '../balancing/leaks.ts';
import { AWS_SIDE, type Ec2Resource } from './descriptor.ts';
import { classicId, ELB_TYPES, elbResource, exportWithTags, joinedTags } from './elb.ts';
import { time } from './fields.ts';

const zone = z.object({
  ZoneName: optionalText,
  SubnetId: optionalText,
  LoadBalancerAddresses: listOf(z.object({ AllocationId: optionalText })),
});

/** Of both APIs. A Classic load balancer has no ARN, type or state, and spells its VPC, zones and subnets otherwise. */
const schema = z
  .object({
    LoadBalancerArn: optionalText,
    LoadBalancerName: z.string().min(1),
    DNSName: z.string(),
    CreatedTime: time,
    Scheme: optionalText,
    Type: optionalText,
    State: optional(z.object({ Code: optionalText })),
    VpcId: optionalText,
    VPCId: optionalText,
    SecurityGroups: listOf(z.string()),
    AvailabilityZones: listOf(z.preprocess((given) => (typeof given === 'string' ? { ZoneName: given } : given), zone)),
    Subnets: listOf(z.string()),
    Tags: joinedTags,
  })
  .refine(({ LoadBalancerArn, Type }) => LoadBalancerArn ?? !Type, { path: ['LoadBalancerArn'] });

export type Balancer = z.output<typeof schema> & Ec2Resource;

/** Application, Network and Classic alike. */
export const loadBalancers: Source<Balancer> = {
  name: 'aws-load-balancers',
  side: AWS_SIDE,
  stage: READ_STAGE.cloudOwner,
  parse(raw) {
    const balancer = schema.parse(raw);
    const resource = elbResource(balancer.LoadBalancerArn ?? classicId(balancer.LoadBalancerName), balancer.Tags);
    return {
      ...balancer,
      ...resource,
      zone: resource.zone ?? balancer.AvailabilityZones[0]?.ZoneName,
      VpcId: balancer.VpcId ?? balancer.VPCId,
    };
  },
  recognises: (raw) => 'LoadBalancerName' in raw && 'DNSName' in raw,
  exported: { command: exportWithTags(ELB_TYPES.balancer, ELB_TYPES.classic), listKey: 'LoadBalancers' },
  explainLeak: () => LOST_BALANCER,
};

/** What ELB calls the interfaces that it makes for it. */
export function interfaceDescription({ LoadBalancerArn: arn, LoadBalancerName: name }: Balancer): string {
  return `ELB ${arn?.split(':loadbalancer/')[1] ?? name}`;
}
