/** Where kubectl, Resource Graph, Resource Manager and the AWS CLI put their lists. */
export const LIST_KEYS = [
  'items',
  'data',
  'value',
  'Reservations',
  'NetworkInterfaces',
  'Volumes',
  'Subnets',
  'SecurityGroups',
  'SecurityGroupRules',
  'ServiceConfigurations',
  'LoadBalancers',
  'LoadBalancerDescriptions',
  'TargetGroups',
  'TagDescriptions',
] as const;

export type ListKey = (typeof LIST_KEYS)[number];
