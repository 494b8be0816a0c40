// What refers to a security group, which EC2 both reports and enforces.
import { uuidFor } from '../names.ts';
import { EKS, idOf, type Ec2Resource, type Ec2SecurityGroup } from './resources.ts';
import type { Ec2State } from './state.ts';

const RULE_ID_DIGITS = 17;

/** By an interface, a load balancer or another group's rule. */
export function isGroupHeld(group: Ec2Resource, { store, elb }: Ec2State): boolean {
  const id = idOf(group);
  return (
    store.list('eni').some(({ Groups = [] }) => Groups.some(({ GroupId }) => GroupId === id)) ||
    elb.listBalancers().some(({ SecurityGroups }) => SecurityGroups.includes(id)) ||
    store
      .list('securityGroup')
      .flatMap(rulesOf)
      .some(({ GroupId, ReferencedGroupInfo }) => GroupId !== id && ReferencedGroupInfo.GroupId === id)
  );
}

/** With no ids, those of every group. */
export function describeRules(groupIds: readonly string[], { store }: Ec2State): object {
  const groups = store
    .list('securityGroup')
    .filter(({ GroupId }) => groupIds.length === 0 || groupIds.includes(GroupId));
  return { SecurityGroupRules: groups.flatMap(rulesOf) };
}

/** A group's `ReferencedFrom` lists the peered VPCs whose rules name it. */
export function describeReferences(groupIds: readonly string[], { store }: Ec2State): object {
  const references = groupIds.flatMap((GroupId) => {
    const vpcs = (store.resources.get(GroupId)?.ReferencedFrom ?? []) as string[];
    return vpcs.map((ReferencingVpcId) => ({ GroupId, ReferencingVpcId }));
  });
  return { SecurityGroupReferenceSet: references };
}

interface Rule {
  [field: string]: unknown;
  SecurityGroupRuleId: string;
  GroupId: string;
  ReferencedGroupInfo: { GroupId: string };
}

/** As `describe-security-group-rules` prints them. */
export function rulesOf({ GroupId, IpPermissions, IpPermissionsEgress }: Ec2SecurityGroup): Rule[] {
  return [IpPermissions, IpPermissionsEgress].flatMap((permissions, direction) =>
    permissions.flatMap(({ UserIdGroupPairs, ...ports }) =>
      UserIdGroupPairs.map(({ GroupId: named, Description }) => {
        const digits = uuidFor(JSON.stringify([GroupId, direction, ports, named])).replaceAll('-', '');
        return {
          SecurityGroupRuleId: `sgr-${digits.slice(-RULE_ID_DIGITS)}`,
          GroupId,
          IsEgress: direction === 1,
          ...ports,
          ReferencedGroupInfo: { GroupId: named, UserId: EKS.account },
          Description,
        };
      }),
    ),
  );
}
