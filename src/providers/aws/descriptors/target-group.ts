import * as z from 'zod';
import { READ_STAGE, type Source } from '../../../engine/model/source.ts';
import { optionalText } from '../../kubernetes/object.ts';
import { LOST_PART } from '../balancing/leaks.ts';
import { AWS_SIDE, type Ec2Resource } from './descriptor.ts';
import { ELB_TYPES, elbResource, exportWithTags, joinedTags } from './elb.ts';

const schema = z.object({
  TargetGroupArn: z.string().min(1),
  TargetGroupName: z.string().min(1),
  TargetType: optionalText,
  VpcId: optionalText,
  // Never left out by AWS, so a query that drops it does not make the group look unused.
  LoadBalancerArns: z.string().array(),
  Tags: joinedTags,
});

export type TargetGroup = z.output<typeof schema> & Ec2Resource;

export const targetGroups: Source<TargetGroup> = {
  name: 'aws-target-groups',
  side: AWS_SIDE,
  stage: READ_STAGE.cloudPart,
  parse(raw) {
    const group = schema.parse(raw);
    return { ...group, ...elbResource(group.TargetGroupArn, group.Tags) };
  },
  recognises: (raw) => 'TargetGroupArn' in raw && 'TargetGroupName' in raw,
  exported: { command: exportWithTags(ELB_TYPES.targetGroup), listKey: 'TargetGroups' },
  explainLeak: () => LOST_PART,
};
