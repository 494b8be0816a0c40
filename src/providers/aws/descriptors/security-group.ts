import * as z from 'zod';
import { READ_STAGE } from '../../../engine/model/source.ts';
import { listOf, optional, optionalNumber, optionalText, type ItemOf } from '../../kubernetes/object.ts';
import { LOST_PART } from '../balancing/leaks.ts';
import { CONTROLLER_CLUSTER_TAG } from '../balancing/marks.ts';
import { ec2Descriptor, ec2List, plainDescribeCommand } from './descriptor.ts';
import { flag, tagList, tagsFrom } from './fields.ts';

/** Only the rules that name a group are kept. */
const permissions = z
  .object({
    IpProtocol: z.string(),
    FromPort: optionalNumber,
    ToPort: optionalNumber,
    UserIdGroupPairs: listOf(z.object({ GroupId: optionalText, Description: optionalText })),
  })
  .array()
  .transform((rules) => rules.filter(({ UserIdGroupPairs }) => UserIdGroupPairs.length > 0));

const schema = z.object({
  GroupId: z.string().min(1),
  GroupName: z.string(),
  Description: optionalText,
  OwnerId: optionalText,
  VpcId: optionalText,
  IpPermissions: permissions,
  IpPermissionsEgress: permissions,
  Tags: tagList,
});

export const securityGroups = ec2Descriptor({
  name: 'aws-security-groups',
  stage: READ_STAGE.cloudPart,
  parse(raw) {
    const group = schema.parse(raw);
    return { ...group, id: group.GroupId, tags: tagsFrom(group.Tags), account: group.OwnerId, isGone: false };
  },
  recognises: (raw) => 'GroupId' in raw && 'IpPermissions' in raw,
  list: {
    action: 'DescribeSecurityGroups',
    pageSize: 1000,
    idFilter: 'group-id',
    itemsOf: (reply) => reply.SecurityGroups,
  },
  remove: { action: 'DeleteSecurityGroup', summary: 'Delete security group', inputFor: (id) => ({ GroupId: id }) },
  errorCodes: { notFound: 'InvalidGroup.NotFound', inUse: ['DependencyViolation'] },
  probe: {
    // Only a VPC's default group cannot be deleted.
    harmless: { Name: 'group-name', Values: ['default'] },
    madeUpId: 'sg-00000000000000000',
    isControllers: (tags) => CONTROLLER_CLUSTER_TAG in tags,
  },
  consolePage: 'SecurityGroup:groupId',
  exported: { command: plainDescribeCommand('security-groups'), listKey: 'SecurityGroups' },
  explainLeak: () => LOST_PART,
});

export type SecurityGroup = ItemOf<typeof securityGroups>;

const ruleSchema = z.object({
  SecurityGroupRuleId: z.string().min(1),
  GroupId: z.string(),
  IsEgress: flag,
  ReferencedGroupInfo: optional(z.object({ GroupId: optionalText })),
});

/** Only this list gives a rule's id. It is asked for one group's rules. */
export const securityGroupRules = ec2List({
  name: 'aws-security-group-rules',
  stage: READ_STAGE.cloudOwner,
  parse(raw) {
    const rule = ruleSchema.parse(raw);
    return { ...rule, id: rule.SecurityGroupRuleId };
  },
  recognises: (raw) => 'SecurityGroupRuleId' in raw,
  list: {
    action: 'DescribeSecurityGroupRules',
    pageSize: 1000,
    queryForKey: (group) => ({ Filters: [{ Name: 'group-id', Values: [group] }] }),
    itemsOf: (reply) => reply.SecurityGroupRules,
  },
  exported: { command: plainDescribeCommand('security-group-rules'), listKey: 'SecurityGroupRules' },
});

const referenceSchema = z.object({ GroupId: z.string(), ReferencingVpcId: z.string() });

/** The peered VPCs whose rules name a group. It is asked for one group's. */
export const securityGroupReferences = ec2List({
  name: 'aws-security-group-references',
  stage: READ_STAGE.cloudOwner,
  parse(raw) {
    const reference = referenceSchema.parse(raw);
    return { ...reference, id: `${reference.GroupId}/${reference.ReferencingVpcId}` };
  },
  recognises: (raw) => 'ReferencingVpcId' in raw,
  list: {
    action: 'DescribeSecurityGroupReferences',
    pageSize: 1000,
    queryForKey: (group) => ({ GroupId: [group] }),
    itemsOf: (reply) => reply.SecurityGroupReferenceSet,
  },
});
