// An interface has no owner field. AWS's services say whose it is in its description.

import { withCommand } from '../../../common/next-step.ts';
import { shell } from '../../../common/text.ts';
import { valueOf, type Facts } from '../../../engine/model/facts.ts';
import type { NetworkHolder } from '../../../engine/model/network.ts';
import { KEEP_MARK } from '../../../engine/model/policy.ts';
import type { Eni } from '../descriptors/eni.ts';
import { instances } from '../descriptors/instance.ts';
import { clusterNamesOf, UNMANAGED_TAG } from '../marks.ts';
import { regionOfZone } from '../regions.ts';
import { creatorOf } from '../rules/eni.ts';
import { describeTags } from './tags.ts';

const CONTROL_PLANE = /^Amazon EKS (\S+)$/;

const DESCRIBED: [description: RegExp, whose: string][] = [
  [CONTROL_PLANE, 'It belongs to the control plane of EKS cluster $1.'],
  [/^ELB (.+)$/, 'It belongs to load balancer $1, and goes some minutes after that.'],
  [/^Interface for NAT Gateway (\S+)$/, 'It belongs to NAT gateway $1.'],
  [/^VPC Endpoint Interface (\S+)$/, 'It belongs to VPC endpoint $1.'],
  [/^EFS mount target for (\S+).*$/, 'It is a mount target of EFS file system $1.'],
  [/^AWS Lambda VPC ENI-(.+?)(?:-[0-9a-f-]{36})?$/, 'It belongs to Lambda function $1.'],
  [/^RDSNetworkInterface$/, 'It belongs to an RDS database.'],
  [/^Network Interface for Transit Gateway Attachment (\S+)$/, 'It belongs to transit gateway attachment $1.'],
  [/^aws-k8s-(trunk|branch)-eni$/, "It is a $1 interface, which EKS makes for pods' security groups."],
];

/** The name of the EKS cluster whose control plane has this interface. */
export function controlPlaneOf({ Description = '' }: Eni): string | undefined {
  return CONTROL_PLANE.exec(Description)?.[1];
}

export function deleteCommand({ id, zone }: Eni): string {
  return shell`aws ec2 delete-network-interface --region ${regionOfZone(zone) ?? 'REGION'} --network-interface-id ${id}`;
}

export function whoseInterface(eni: Eni, cluster: string, facts: Facts): Pick<NetworkHolder, 'whose' | 'fix'> {
  const { Description: description = '', InterfaceType: type = 'interface', Attachment } = eni;
  const [pattern, sentence = ''] = DESCRIBED.find(([each]) => each.test(description)) ?? [];
  if (pattern) return { whose: description.replace(pattern, sentence) };

  const described = description && `Its description is "${description}".`;
  if (eni.RequesterManaged || eni.managedBy !== undefined || type !== 'interface')
    return { whose: `${eni.managedBy ?? 'An AWS service'} manages it, and its type is ${type}. ${described}`.trim() };

  const tagged = describeTags(eni, cluster);
  const attached = Attachment?.InstanceId && `It is attached to instance ${Attachment.InstanceId}.`;
  const creator = creatorOf(eni);
  if (creator === undefined) return { whose: [tagged, attached, described].filter(Boolean).join(' ') };

  const lookup = facts.byId(instances, creator);
  const isGone = lookup.state === 'missing' || valueOf(lookup)?.isGone === true;
  const made = `The VPC CNI made it for instance ${creator}${isGone ? ', which is gone' : ''}.`;
  const isLoose = isGone && eni.Status === 'available' && isUntagged(eni);
  return {
    whose: [made, tagged, attached].filter(Boolean).join(' '),
    fix: isLoose ? withCommand('Delete it once you know that no live cluster made it.', deleteCommand(eni)) : undefined,
  };
}

/** The CNI names its cluster only if it was told the name. */
function isUntagged(eni: Eni): boolean {
  return clusterNamesOf(eni).length === 0 && !(KEEP_MARK in eni.tags) && !(UNMANAGED_TAG in eni.tags);
}
