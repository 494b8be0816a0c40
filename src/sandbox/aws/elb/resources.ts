import type { Tag } from '../resources.ts';

/** A registered target. `State` is as version 2 spells it, such as `healthy` or `unhealthy`. */
export interface Target {
  Id: string;
  State: string;
}

/** As `describe-load-balancers` prints it, with what other calls tell of it. A Classic one has no ARN. */
export interface Balancer {
  [field: string]: unknown;
  LoadBalancerArn?: string;
  LoadBalancerName: string;
  DNSName: string;
  SecurityGroups: string[];
  Tags: Tag[];
  isProtected?: boolean;
  /** Of a Classic one. */
  targets?: Target[];
}

export interface TargetGroup {
  [field: string]: unknown;
  TargetGroupArn: string;
  TargetGroupName: string;
  LoadBalancerArns: string[];
  Tags: Tag[];
  targets: Target[];
}

export type ElbResource = Balancer | TargetGroup;

export function isTargetGroup(resource: ElbResource): resource is TargetGroup {
  return 'TargetGroupArn' in resource;
}

/** Its ARN, or for a Classic load balancer `elb/` and its name. */
export function elbIdOf(resource: ElbResource): string {
  if (isTargetGroup(resource)) return resource.TargetGroupArn;
  return resource.LoadBalancerArn ?? classicId(resource.LoadBalancerName);
}

export function classicId(name: string): string {
  return `elb/${name}`;
}

/** What a list shows of it, which is neither its tags nor its targets. */
export function described(resource: ElbResource): object {
  return { ...resource, Tags: undefined, isProtected: undefined, targets: undefined };
}

/** What ELB calls the interfaces that it makes for it. */
export function interfaceDescription({ LoadBalancerArn: arn, LoadBalancerName: name }: Balancer): string {
  return `ELB ${arn?.split(':loadbalancer/')[1] ?? name}`;
}
