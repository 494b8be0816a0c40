// The rules of other security groups that name a group. Flotsam never edits those: it says how to.
import { withCommand, type NextStep } from '../../../common/next-step.ts';
import { listed, shell } from '../../../common/text.ts';
import { checkGaps, valueOf, type Index, type Question } from '../../../engine/model/facts.ts';
import { seenItems, type Item, type Reading, type Source } from '../../../engine/model/source.ts';
import { clear, heldBy, objection } from '../../../engine/model/verdict.ts';
import {
  securityGroupReferences,
  securityGroupRules,
  securityGroups,
  type SecurityGroup,
} from '../descriptors/security-group.ts';
import { combined, type Context, type Findings } from './findings.ts';
import { marksOfGroup } from './marks.ts';

const CHECK = 'Rules';

type Permission = SecurityGroup['IpPermissions'][number];

/** A group may name itself. */
const groupsNaming: Index<SecurityGroup> = {
  source: securityGroups,
  keysOf: ({ id, IpPermissions, IpPermissionsEgress }) =>
    [...IpPermissions, ...IpPermissionsEgress]
      .flatMap(({ UserIdGroupPairs }) => UserIdGroupPairs.map(({ GroupId }) => GroupId))
      .filter((named) => named !== id),
};

export function checkRules({ id }: SecurityGroup, context: Context): Findings {
  const { facts } = context;
  const unread = checkGaps(CHECK, facts, [securityGroups]);
  if (unread.length > 0) return { checks: unread };
  const others = valueOf(facts.byKey(groupsNaming, id)) ?? [];
  const free = { check: CHECK, source: securityGroups.name, ...clear("No other security group's rule names it.") };
  return combined([
    ...(others.length > 0 ? others.map((other) => checkRulesOf(other, id, context)) : [{ checks: [free] }]),
    checkPeers(id, context),
  ]);
}

function checkRulesOf(other: SecurityGroup, id: string, context: Context): Findings {
  const { facts, binding } = context;
  const { question, reading } = askByKey(securityGroupRules, other.id, context);
  const rules = seenItems(reading).filter(
    (rule) => rule.GroupId === other.id && rule.ReferencedGroupInfo?.GroupId === id,
  );
  const title = `${other.GroupName} (${other.id})`;

  const release = (['ingress', 'egress'] as const).flatMap((direction): NextStep[] => {
    const isEgress = direction === 'egress';
    const permissions = naming(id, isEgress ? other.IpPermissionsEgress : other.IpPermissions);
    if (permissions.length === 0) return [];
    const ids = rules.filter(({ IsEgress = false }) => IsEgress === isEgress).map((rule) => shell`${rule.id}`);
    // Without its id, a rule is named by what it allows.
    const which =
      ids.length > 0
        ? `--security-group-rule-ids ${ids.join(' ')}`
        : shell`--ip-permissions ${JSON.stringify(permissions)}`;
    const command = `aws ec2 revoke-security-group-${direction} ${shell`--region ${binding.region} --group-id ${other.id}`} ${which}`;
    return [
      withCommand(`Revoke the ${direction} rule (${listed(permissions.map(describePorts))}) from ${title}.`, command),
    ];
  });

  const named = rules.length > 0 ? `Rule ${listed(rules.map((rule) => rule.id))}` : 'A rule';
  const found = `${named} of security group ${title} names it. Revoke that first.`;
  // A group that nothing names in turn can go first, and no cycle can come of that.
  const canGoFirst = marksOfGroup(other) !== undefined && facts.byKey(groupsNaming, other.id).state === 'missing';
  const answer = canGoFirst ? heldBy(other.id, found) : objection('blocked', found);
  return { checks: [{ check: CHECK, source: securityGroups.name, ...answer }], questions: [question], release };
}

/** Such a rule admits nothing while no interface has the group, so not knowing of one is no reason to keep it. */
function checkPeers(id: string, context: Context): Findings {
  const { question, reading } = askByKey(securityGroupReferences, id, context);
  const vpcs = seenItems(reading).flatMap(({ GroupId, ReferencingVpcId }) => (GroupId === id ? ReferencingVpcId : []));
  const heading = { check: 'Peered VPCs', source: securityGroupReferences.name };
  const questions = [question];
  if (vpcs.length > 0) {
    const found = `A rule in the peered VPC ${listed(vpcs)} names it. Revoke that first.`;
    return { checks: [{ ...heading, ...objection('blocked', found) }], questions };
  }
  // No export has them.
  if (reading.status === 'ok' || context.target.mode === 'files') return { checks: [], questions };
  const found =
    'Not checked: rules in the peered VPCs of other accounts, which a group without interfaces does not affect.';
  return { checks: [{ ...heading, ...clear(found) }], questions };
}

function askByKey<T extends Item>(
  source: Source<T>,
  value: string,
  { facts }: Context,
): { question: Question; reading: Reading<T> } {
  const question: Question = { source, by: 'key', value };
  return { question, reading: facts.answering(question).read(source) };
}

/** These permissions, each narrowed to the one group. */
function naming(id: string, permissions: readonly Permission[]): Permission[] {
  return permissions
    .filter(({ UserIdGroupPairs }) => UserIdGroupPairs.some(({ GroupId }) => GroupId === id))
    .map((permission) => ({ ...permission, UserIdGroupPairs: [{ GroupId: id, Description: undefined }] }));
}

function describePorts({ IpProtocol: protocol, FromPort: from, ToPort: to }: Permission): string {
  if (protocol === '-1') return 'all traffic';
  return from === undefined ? protocol : `${protocol} ${[...new Set([from, to ?? from])].join('-')}`;
}
