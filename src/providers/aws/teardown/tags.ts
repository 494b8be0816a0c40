import { listed } from '../../../common/text.ts';
import { clustersOf } from '../balancing/marks.ts';
import type { Ec2Resource } from '../descriptors/descriptor.ts';

const MAKERS = {
  'eks:nodegroup-name': 'It belongs to managed node group',
  'aws:autoscaling:groupName': 'It belongs to Auto Scaling group',
  'aws:cloudformation:stack-name': 'It belongs to CloudFormation stack',
  Name: 'Its Name tag is',
};

/** Whose its tags say that it is. */
export function describeTags(resource: Ec2Resource, cluster: string): string {
  const names = clustersOf(resource);
  const [maker] = Object.entries(MAKERS).flatMap(([key, words]) => {
    const value = resource.tags[key];
    return value ? `${words} ${value}.` : [];
  });
  if ('GuardDutyManaged' in resource.tags) return 'GuardDuty made it.';
  const isOwn = names.length === 1 && names[0] === cluster;
  const owner = isOwn ? 'the retired cluster' : `cluster ${listed(names)}`;
  const tagged = names.length > 0 ? `It is tagged for ${owner}.` : 'No tag names a cluster.';
  return maker ? `${tagged} ${maker}` : tagged;
}
