// What the lists of Elastic Load Balancing share. Objects have the shape that `aws elbv2` and `aws elb` print.
import * as z from 'zod';
import type { ExportCommand } from '../../../engine/model/source.ts';
import { optional, optionalText } from '../../kubernetes/object.ts';
import type { Ec2Resource } from './descriptor.ts';
import { tagsFrom } from './fields.ts';

const CLASSIC_PREFIX = 'elb/';

/** No list of ELB's has tags, so they are joined to it. Where they were not, they are unknown rather than none. */
export const joinedTags = optional(z.object({ Key: z.string(), Value: optionalText }).array());

/** A Classic load balancer has no ARN, and its bare name could be any other resource's id. */
export function classicId(name: string): string {
  return CLASSIC_PREFIX + name;
}

/** Nothing for an ARN. */
export function classicNameOf(id: string): string | undefined {
  return id.startsWith(CLASSIC_PREFIX) ? id.slice(CLASSIC_PREFIX.length) : undefined;
}

/** `zone` is only the region, which is all that an ARN tells. */
export function elbResource(id: string, tags: z.output<typeof joinedTags> = []): Ec2Resource {
  const [, , , zone, account] = id.split(':');
  return { id, tags: tagsFrom(tags), zone, account, isGone: false };
}

/** What each type is called on the command line. */
export const ELB_TYPES = {
  balancer: { api: 'elbv2', plural: 'load-balancers', id: 'LoadBalancers[].[LoadBalancerArn]', ids: '--resource-arns' },
  classic: {
    api: 'elb',
    plural: 'load-balancers',
    id: 'LoadBalancerDescriptions[].[LoadBalancerName]',
    ids: '--load-balancer-names',
  },
  targetGroup: { api: 'elbv2', plural: 'target-groups', id: 'TargetGroups[].[TargetGroupArn]', ids: '--resource-arns' },
} as const;

type ElbType = (typeof ELB_TYPES)[keyof typeof ELB_TYPES];

/** Prints the lists of these types, and their tags. */
export function exportWithTags(...types: ElbType[]): ExportCommand['command'] {
  return inRegion(
    types.flatMap((type) => [
      `aws ${type.api} describe-${type.plural}`,
      `${printIds(type)} | xargs -rn20 aws ${type.api} describe-tags ${type.ids}`,
    ]),
  );
}

/** Prints a reply about each resource. No such reply names its resource, so `Id` is added. */
export function exportEach(...calls: [type: ElbType, call: string][]): ExportCommand['command'] {
  return inRegion(
    calls.map(
      ([type, call]) =>
        `${printIds(type)} | while read -r id; do aws ${type.api} ${call} "$id" | jq --arg Id "$id" '.+{$Id}'; done`,
    ),
  );
}

function printIds({ api, plural, id }: ElbType): string {
  return `aws ${api} describe-${plural} --query '${id}' --output text`;
}

/** Version 1 of the AWS CLI reads only the second variable, and version 2 prefers the first. */
function inRegion(commands: readonly string[]): ExportCommand['command'] {
  return ({ group = 'REGION' }) =>
    `(export AWS_REGION=${group} AWS_DEFAULT_REGION=${group} AWS_DEFAULT_OUTPUT=json; ${commands.join('; ')})`;
}
