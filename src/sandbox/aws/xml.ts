import type { Reply } from '../http/messages.ts';

export const REQUEST_ID = '7a62c49f-347e-4fc4-9331-6e8eexample';

/** An element is named like its field with a small first letter, except for these. */
const ELEMENTS: Record<string, string | undefined> = {
  Attachments: 'attachmentSet',
  BlockDeviceMappings: 'blockDeviceMapping',
  Groups: 'groupSet',
  Instances: 'instancesSet',
  Ipv4Prefixes: 'ipv4PrefixSet',
  NetworkInterfaces: 'networkInterfaceSet',
  NetworkLoadBalancerArns: 'networkLoadBalancerArnSet',
  PrivateIpAddresses: 'privateIpAddressesSet',
  Reservations: 'reservationSet',
  SecurityGroupRules: 'securityGroupRuleSet',
  SecurityGroups: 'securityGroupInfo',
  ServiceConfigurations: 'serviceConfigurationSet',
  Snapshots: 'snapshotSet',
  StateTransitionReason: 'reason',
  SubnetIpv4CidrReservations: 'subnetIpv4CidrReservationSet',
  Subnets: 'subnetSet',
  Tags: 'tagSet',
  UserIdGroupPairs: 'groups',
  Volumes: 'volumeSet',
};

const ERRORS = {
  AuthFailure: [401, 'AWS was not able to validate the provided access credentials'],
  DependencyViolation: [400, 'The security group has a dependent object'],
  DryRunOperation: [412, 'Request would have succeeded, but DryRun flag is set.'],
  InternalError: [500, 'An internal error has occurred'],
  InvalidAction: [400, 'The action is not valid for this web service.'],
  'InvalidGroup.NotFound': [400, 'The security group does not exist'],
  'InvalidInstanceID.NotFound': [400, 'The instance ID does not exist'],
  'InvalidNetworkInterface.InUse': [400, 'The network interface is currently in use.'],
  'InvalidNetworkInterfaceID.NotFound': [400, 'The networkInterface ID does not exist'],
  InvalidParameterCombination: [400, 'A list of ids cannot be used with the parameter maxResults'],
  InvalidParameterValue: [400, 'Network interface is currently in use.'],
  'InvalidVolume.NotFound': [400, 'The volume does not exist.'],
  OperationNotPermitted: [400, "The instance may not be terminated. Modify its 'disableApiTermination' attribute."],
  RequestExpired: [400, 'Request has expired.'],
  RequestLimitExceeded: [503, 'Request limit exceeded.'],
  SnapshotCreationPerVolumeRateExceeded: [400, 'The maximum per volume CreateSnapshot request rate has been exceeded.'],
  UnauthorizedOperation: [
    403,
    'You are not authorized to perform this operation. Encoded authorization failure message: c2FuZGJveA',
  ],
  VolumeInUse: [400, 'The volume is currently attached'],
} as const;

export type Ec2ErrorCode = keyof typeof ERRORS;

export function ec2Error(code: Ec2ErrorCode, message: string = ERRORS[code][1]): Reply {
  const error = `<Error><Code>${code}</Code><Message>${escape(message)}</Message></Error>`;
  return xml(ERRORS[code][0], `<Response><Errors>${error}</Errors><RequestID>${REQUEST_ID}</RequestID></Response>`);
}

export function ec2Reply(action: string, fields: object): Reply {
  const content = contentOf({ RequestId: REQUEST_ID, ...fields });
  return xml(200, `<${action}Response xmlns="http://ec2.amazonaws.com/doc/2016-11-15/">${content}</${action}Response>`);
}

export function xml(status: number, root: string): Reply {
  const headers = { 'content-type': 'text/xml;charset=UTF-8' };
  return { status, headers, body: `<?xml version="1.0" encoding="UTF-8"?>\n${root}` };
}

function contentOf(value: unknown): string {
  if (Array.isArray(value)) return value.map((item) => `<item>${contentOf(item)}</item>`).join('');
  if (!(value instanceof Object)) return escape(String(value));
  return Object.entries(value)
    .filter(([, inner]) => inner !== undefined)
    .map(([field, inner]) => `<${elementOf(field, value)}>${contentOf(inner)}</${elementOf(field, value)}>`)
    .join('');
}

function elementOf(field: string, parent: { State?: unknown; GroupName?: unknown }): string {
  if (field === 'Description' && parent.GroupName) return 'groupDescription';
  if (field === 'State') return typeof parent.State === 'string' ? 'status' : 'instanceState';
  return ELEMENTS[field] ?? field.charAt(0).toLowerCase() + field.slice(1);
}

export function escape(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
