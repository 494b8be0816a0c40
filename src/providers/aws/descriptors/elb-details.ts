// What ELB tells only of one resource, or a few, at a time. No scan lists these: a rule asks about its candidates.
import * as z from 'zod';
import { READ_STAGE, type Item, type Source } from '../../../engine/model/source.ts';
import { optional, optionalText, section } from '../../kubernetes/object.ts';
import { AWS_SIDE } from './descriptor.ts';
import { classicId, ELB_TYPES, exportEach } from './elb.ts';
import { tagList } from './fields.ts';

const PROTECTION = 'deletion_protection.enabled';

const detail = { side: AWS_SIDE, stage: READ_STAGE.cloudOwner };

const healthSchema = z.object({
  Id: z.string().min(1),
  TargetHealthDescriptions: optional(
    z.object({ Target: z.object({ Id: z.string() }), TargetHealth: section({ State: optionalText }) }).array(),
  ),
  InstanceStates: optional(z.object({ InstanceId: z.string(), State: optionalText }).array()),
});

export interface Health extends Item {
  targets: { id: string; state?: string }[];
}

/** By the id of a target group, or of a Classic load balancer. */
export const targetHealth: Source<Health> = {
  ...detail,
  name: 'aws-target-health',
  parse(raw) {
    const health = healthSchema.parse(raw);
    const { Id, TargetHealthDescriptions: described = [], InstanceStates: classic } = health;
    const targets = [
      ...described.map(({ Target, TargetHealth }) => ({ id: Target.Id, state: TargetHealth.State })),
      ...(classic ?? []).map(({ InstanceId, State }) => ({ id: InstanceId, state: State })),
    ];
    return { ...health, id: classic ? classicId(Id) : Id, targets };
  },
  recognises: (raw) => Array.isArray(raw.TargetHealthDescriptions ?? raw.InstanceStates),
  exported: {
    command: exportEach(
      [ELB_TYPES.targetGroup, 'describe-target-health --target-group-arn'],
      [ELB_TYPES.classic, 'describe-instance-health --load-balancer-name'],
    ),
  },
};

const attributesSchema = z.object({ Id: z.string().min(1), Attributes: tagList });

export const balancerAttributes: Source<Item & { isProtected: boolean }> = {
  ...detail,
  name: 'aws-load-balancer-attributes',
  parse(raw) {
    const { Id, Attributes: all } = attributesSchema.parse(raw);
    const Attributes = all.filter(({ Key }) => Key === PROTECTION);
    return { Id, Attributes, id: Id, isProtected: Attributes.some(({ Value }) => Value === 'true') };
  },
  recognises: (raw) => 'Id' in raw && Array.isArray(raw.Attributes),
  exported: { command: exportEach([ELB_TYPES.balancer, 'describe-load-balancer-attributes --load-balancer-arn']) },
};

const tagsSchema = z.object({ ResourceArn: optionalText, LoadBalancerName: optionalText, Tags: tagList });

/** The entries of `describe-tags`, which are joined to their resources before any rule sees those. */
export const elbTags: Source<Item & z.output<typeof tagsSchema>> = {
  ...detail,
  name: 'aws-load-balancer-tags',
  parse(raw) {
    const entry = tagsSchema.parse(raw);
    return { ...entry, id: entry.ResourceArn ?? classicId(z.string().parse(entry.LoadBalancerName)) };
  },
  recognises: (raw) => 'Tags' in raw && ('ResourceArn' in raw || ('LoadBalancerName' in raw && !('DNSName' in raw))),
};
