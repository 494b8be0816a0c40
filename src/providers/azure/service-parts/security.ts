import { groupBy } from '../../../common/collections.ts';
import { namespacedName } from '../../../common/ids.ts';
import { listed } from '../../../common/text.ts';
import { ask, checkGaps, type Facts, type Index } from '../../../engine/model/facts.ts';
import type { Assessment } from '../../../engine/model/kind.ts';
import { innerSource, seenItems } from '../../../engine/model/source.ts';
import { clear, objection, type Check } from '../../../engine/model/verdict.ts';
import { nodes, services, type KubeNode } from '../../kubernetes/sources.ts';
import { checkMarks, checkProvisioning } from '../checks.ts';
import { publicIps } from '../descriptors/public-ip.ts';
import {
  frontends,
  loadBalancers,
  securityGroups,
  type Frontend,
  type SecurityGroup,
} from '../descriptors/service-networking.ts';
import { azChild, removeSecurityRule } from '../frontend.ts';
import { sameName } from '../id.ts';
import { isPending, servicesUsing, tieKey, uidInPart } from '../service-ties.ts';
import { assessAsPartOf, publicIpOf } from './frontend.ts';
import {
  assessOwnUid,
  checkBalancer,
  checkOwner,
  checkUsers,
  describePart,
  isLeftOver,
  linkToUser,
  PART_KINDS,
  partKind,
  type PartContext,
} from './kind.ts';

const SHARED_RULE = /^(shared-|k8s-azure-lb_(allow|deny-all)_)/i;
/** Not a range, and not a service tag such as `Internet`. */
const ONE_ADDRESS = /^(\d+(\.\d+){3}|[0-9a-f]*:[0-9a-f:.]*)$/i;

/** A rule of one Service, or one destination address of the rules that Services share. Such a rule itself never leaks. */
interface SecurityEntry {
  id: string;
  name: string;
  outer: SecurityGroup;
  /** Set for an address: the rules that list it. */
  listedBy?: readonly [string, ...string[]];
}

const securityEntries = innerSource(securityGroups, (outer): SecurityEntry[] => {
  const rules = outer.properties.securityRules;
  const destinations = rules
    .filter(({ name }) => SHARED_RULE.test(name))
    .flatMap(({ name, properties }) =>
      [properties.destinationAddressPrefix ?? '', ...properties.destinationAddressPrefixes]
        .filter((address) => ONE_ADDRESS.test(address))
        .map((address) => ({ address, rule: name })),
    );
  return [
    ...rules.filter(({ name }) => !SHARED_RULE.test(name)).map(({ id, name }) => ({ id, name, outer })),
    ...[...groupBy(destinations, ({ address }) => tieKey(address)).values()].map(([{ address, rule }, ...others]) => ({
      id: `${outer.id}/destinations/${address}`,
      name: address,
      outer,
      listedBy: [rule, ...others.map((each) => each.rule)] as const,
    })),
  ];
});

const nodesByAddress: Index<KubeNode> = {
  source: nodes,
  keysOf: ({ status }) => status.addresses?.map(({ address }) => tieKey(address)),
};

export const azureSecurityEntry = partKind({
  name: PART_KINDS.securityEntry,
  singular: 'NSG entry',
  plural: 'NSG entries',
  candidates: securityEntries,
  describe: (entry, target) => describePart(PART_KINDS.securityEntry, entry, target),
  judge: (entry, context) =>
    entry.listedBy ? assessAddress(entry, entry.listedBy, context) : assessRule(entry, context),
});

function assessRule(rule: SecurityEntry, context: PartContext): Assessment {
  const tied = context.facts.derive(frontendsByTie).get(uidInPart(rule) ?? '') ?? [];
  const own = assessOwnUid(rule, checkGroup(rule.outer, tied, context), context.facts);
  const whole = isLeftOver(own) ? tied.map((each) => assessAsPartOf(each, context)).find(isLeftOver) : undefined;
  return whole ? { ...whole, checks: own.checks, reason: own.reason } : { ...own, release: [removeSecurityRule(rule)] };
}

function assessAddress(
  { name, outer }: SecurityEntry,
  rules: readonly [string, ...string[]],
  context: PartContext,
): Assessment {
  const { facts } = context;
  const users = servicesUsing(facts, name);
  const tied = facts.derive(frontendsByTie).get(tieKey(name) ?? '') ?? [];
  const wholes = tied.map((frontend) => ({ frontend, ...assessAsPartOf(frontend, context) }));
  const live = wholes.find((each) => !isLeftOver(each));
  return {
    checks: [
      checkMarks(clear(`It is a destination of ${listed(rules)}, which Kubernetes shares between Services.`)),
      ...checkGroup(outer, tied, context),
      checkUsers(facts, users, 'No Service shows or selects the address.'),
      ask('Node', facts.byKey(nodesByAddress, tieKey(name)), {
        found: ([{ metadata }]) => objection('in-use', `Node ${metadata.name} has the address.`),
        missing: () => clear('No Node has the address.'),
      }),
      ...(live?.checks.filter(({ verdict }) => verdict).map((check) => ({ ...check, check: 'Frontend' })) ?? []),
      ...(tied.length === 0 ? checkUntied(facts) : []),
    ],
    reason: `The shared rules of ${outer.name} still list this address, which no Service or Node has.`,
    namespace: wholes[0]?.namespace,
    chain: wholes[0]?.chain ?? [linkToUser(users, `with the address ${name}`)],
    release: [
      azChild(
        `Delete no rule for it: other Services share ${listed(rules)}. A current cloud provider drops the address when it next syncs any LoadBalancer Service. If it stays, take just this address out of their destinations.`,
        'securityRule',
        'show',
        { id: outer.id, name: rules[0] },
      ),
    ],
  };
}

/** Clusters that share a group can share its NSG too, so there only a frontend of this cluster's proves an entry. */
function checkGroup(group: SecurityGroup, tied: readonly Frontend[], context: PartContext): Check[] {
  const ours = tied.find(({ outer }) => isLeftOver({ checks: checkBalancer(outer, context) }));
  return [
    ...checkOwner(
      group,
      context.binding,
      ours && `It belongs with frontend ${ours.name} of this cluster's load balancer.`,
    ),
    ...checkProvisioning(securityGroups.name, group.properties.provisioningState),
  ];
}

/** The provider writes the security group before the Service's status. */
function checkUntied(facts: Facts): Check[] {
  const pending = seenItems(facts.read(services)).find(isPending);
  if (!pending) return checkGaps('Frontend', facts, [loadBalancers, publicIps]);
  const found = `Service ${namespacedName(pending.metadata)} has no address yet, and this may become its own: look again once it has one.`;
  return [{ check: 'Service', source: services.name, ...objection('in-flight', found) }];
}

/** Under its address, and the UIDs in its name and its rules'. */
function frontendsByTie(facts: Facts): Map<string, Frontend[]> {
  return groupBy(seenItems(facts.read(frontends)), (frontend) => {
    const rules = frontend.outer.properties.loadBalancingRules.filter((rule) =>
      sameName(rule.properties.frontendIPConfiguration?.id, frontend.id),
    );
    const address = frontend.properties.privateIPAddress ?? publicIpOf(frontend, facts)?.properties.ipAddress;
    return [...new Set([tieKey(address), ...[frontend, ...rules].map(uidInPart)])];
  });
}
