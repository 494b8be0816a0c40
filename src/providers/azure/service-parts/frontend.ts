import { namespacedName } from '../../../common/ids.ts';
import { lastSegment, listed } from '../../../common/text.ts';
import { ask, checkGaps, valueOf, type Facts } from '../../../engine/model/facts.ts';
import { linkTo, type Assessment, type Link } from '../../../engine/model/kind.ts';
import type { Resource } from '../../../engine/model/resource.ts';
import { seenItems } from '../../../engine/model/source.ts';
import type { Target } from '../../../engine/model/target.ts';
import { clear, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import { absenceNamed } from '../../kubernetes/lookups.ts';
import { services } from '../../kubernetes/sources.ts';
import { publicIps, type PublicIp } from '../descriptors/public-ip.ts';
import {
  frontends,
  inside,
  loadBalancers,
  privateLinkServices,
  securityGroups,
  type BalancingRule,
  type Frontend,
  type PrivateLinkService,
  type Probe,
} from '../descriptors/service-networking.ts';
import { releaseFrontend } from '../frontend.ts';
import { isInScope, sameName } from '../id.ts';
import { tagOf } from '../marks.ts';
import { warnOfPending } from '../namesakes.ts';
import { azureTime, resourceOf } from '../resource.ts';
import {
  splitServiceName,
  isPending,
  selectsAddress,
  serviceNamed,
  servicesOf,
  servicesUsing,
  tiesOf,
  uidInPart,
  type Services,
} from '../service-ties.ts';
import {
  checkBalancer,
  checkName,
  checkUsers,
  describePart,
  isLeftOver,
  linkToUser,
  PART_KINDS,
  partKind,
  type PartContext,
} from './kind.ts';

export const azureFrontend = partKind({
  name: PART_KINDS.frontend,
  singular: 'frontend',
  plural: 'frontends',
  candidates: frontends,
  describe: describeFrontend,
  judge: assessFrontend,
});

function describeFrontend(frontend: Frontend, target: Target): Resource {
  const { subnet, privateIPAddress } = frontend.properties;
  return {
    ...describePart(PART_KINDS.frontend, frontend, target),
    otherNames: [privateIPAddress ?? undefined],
    holds: subnet?.id ? [{ subnet: lastSegment(subnet.id), addresses: 1 }] : undefined,
    subnets: subnet?.id ? [subnet.id] : undefined,
  };
}

/** Its steps remove all that is on it, so the rules of those parts give the same. */
export function assessFrontend(frontend: Frontend, context: PartContext): Assessment {
  const { facts, target } = context;
  const { id, name, outer, properties } = frontend;
  const uid = uidInPart(frontend);
  if (!uid) return { checks: [checkName(frontend)], reason: '' };

  const rules = inside(outer, outer.properties.loadBalancingRules).filter((rule) =>
    isOn(frontend, rule.properties.frontendIPConfiguration),
  );
  const links = seenItems(facts.read(privateLinkServices)).filter((link) =>
    isOn(frontend, ...(link.properties.loadBalancerFrontendIpConfigurations ?? [])),
  );
  const address = publicIpOf(frontend, facts);
  const ties = address && tiesOf(address, uid, { facts, createdAt: azureTime(address.createdTime) });
  const direct = servicesUsing(
    facts,
    uid,
    ...rules.map(uidInPart),
    properties.privateIPAddress,
    lastSegment(properties.publicIPAddress?.id ?? ''),
  );
  const users = direct.state === 'found' ? direct : (ties?.users ?? direct);
  const named = [
    ...new Set([...(address ? servicesOf(address) : []), ...links.flatMap((link) => ownerOfLink(link) ?? [])]),
  ];

  const uids = new Set([uid, ...rules.map(uidInPart)]);
  const probes = probesOnlyOf(rules, facts);
  const securityRules = seenItems(facts.read(securityGroups))
    .filter((group) => isInScope(group.id, context.binding.scope))
    .flatMap((group) => inside(group, group.properties.securityRules))
    .filter((rule) => uids.has(uidInPart(rule) ?? ''));
  const isLast = outer.properties.frontendIPConfigurations.length === 1;
  return {
    checks: [
      checkName(frontend),
      ...checkBalancer(outer, context),
      checkUsers(
        facts,
        users,
        'No Service has the UID in its name or in that of a rule on it, and none shows or selects its address.',
      ),
      ...checkUnseenAddress(frontend, address, context),
      { check: 'Rules', source: loadBalancers.name, ...answerOtherRules(frontend, rules) },
      ask('Private link', facts.all(privateLinkServices), {
        found: () => answerLinks(links),
        missing: () => answerLinks([]),
      }),
    ],
    reason: `It is still on load balancer ${outer.name}. The Service that it was made for${named.length > 0 ? ` (${listed(named)})` : ''} is gone, and no other uses it.`,
    absences: named.map(splitServiceName).flatMap((each) => absenceNamed(facts, services, each.name, each.namespace)),
    namespace: valueOf(users)?.[0].metadata.namespace ?? named.map(splitServiceName)[0]?.namespace,
    chain: chainOf(named, uid, users, facts),
    protectedWith: [
      describeFrontend(frontend, target),
      ...rules.map((rule) => describePart(PART_KINDS.rule, rule, target)),
      ...probes.map((probe) => describePart(PART_KINDS.probe, probe, target)),
      ...securityRules.map((rule) => describePart(PART_KINDS.securityEntry, rule, target)),
      ...links.map((link) => resourceOf(PART_KINDS.link, link, {}, target)),
      ...(address ? [resourceOf('azure-public-ip', address, { otherNames: named }, target)] : []),
    ],
    release: [
      ...(address ? warnOfPending(address, ties?.namesakes ?? []) : []),
      ...releaseFrontend({ id, name, uid }, { links, rules, probes, securityRules, isLast }),
    ],
  };
}

/** For what is on a frontend: once that is left over, it is removed by the frontend's steps. */
export function assessAsPartOf(frontend: Frontend, context: PartContext): Assessment {
  const whole = assessFrontend(frontend, context);
  const { id, name } = frontend;
  return isLeftOver(whole) ? { ...whole, partOf: { kind: PART_KINDS.frontend, id, name } } : whole;
}

export function publicIpOf({ properties }: Frontend, facts: Facts): PublicIp | undefined {
  return valueOf(facts.byId(publicIps, properties.publicIPAddress?.id ?? ''));
}

/** `namespace/name`. */
export function ownerOfLink(link: PrivateLinkService): string | undefined {
  return tagOf(link, 'k8s-azure-owner-service');
}

/** The probes of these rules that no other rule and no live Service has. */
export function probesOnlyOf(rules: readonly BalancingRule[], facts: Facts): Probe[] {
  const outer = rules[0]?.outer;
  if (!outer) return [];
  return inside(outer, outer.properties.probes).filter((probe) => {
    const using = outer.properties.loadBalancingRules.filter((rule) => sameName(rule.properties.probe?.id, probe.id));
    const uid = uidInPart(probe);
    const isTheirs = using.length > 0 && using.every((each) => rules.some((rule) => rule.id === each.id));
    return isTheirs && uid !== undefined && servicesUsing(facts, uid).state === 'missing';
  });
}

function isOn({ id }: Frontend, ...references: ({ id?: string | null } | null | undefined)[]): boolean {
  return references.some((reference) => sameName(reference?.id, id));
}

function chainOf(named: readonly string[], uid: string, users: Services, facts: Facts): Link[] {
  if (users.state === 'found' || named.length === 0) return [linkToUser(users, `with the UID ${uid.slice(1, 9)}-…`)];
  return named.map((name) => {
    const service = serviceNamed(facts, name);
    return linkTo(valueOf(service) ? 'Namesake Service' : 'Service', name, service);
  });
}

/** A Service can select a public IP by its address, which is known only for one in the bound group. */
function checkUnseenAddress({ properties }: Frontend, address: PublicIp | undefined, { facts }: PartContext): Check[] {
  const id = properties.publicIPAddress?.id;
  if (!id || address) return [];
  const waiting = seenItems(facts.read(services)).find((each) => isPending(each) && selectsAddress(each));
  if (!waiting) return checkGaps('Address', facts, [publicIps]);
  const found = `Service ${namespacedName(waiting.metadata)} waits for an address that it selects, which may be that of ${lastSegment(id)}.`;
  return [{ check: 'Address', source: services.name, ...objection('in-use', found) }];
}

function answerOtherRules(frontend: Frontend, rules: readonly BalancingRule[]): Answer {
  const { inboundNatRules, inboundNatPools, outboundRules } = frontend.outer.properties;
  const [other] = [
    ...outboundRules.filter((rule) => isOn(frontend, ...(rule.properties.frontendIPConfigurations ?? []))),
    ...[...inboundNatRules, ...inboundNatPools].filter((rule) =>
      isOn(frontend, rule.properties.frontendIPConfiguration),
    ),
    ...rules.filter((rule) => !uidInPart(rule)),
  ];
  return other
    ? objection('in-use', `Rule ${other.name}, which is no Service's, is on it.`)
    : clear('It has no outbound, NAT or hand-made rule.');
}

function answerLinks(links: readonly PrivateLinkService[]): Answer {
  const other = links.find((link) => ownerOfLink(link) === undefined);
  if (other) return objection('in-use', `Private link service ${other.name}, which Kubernetes did not make, is on it.`);
  return clear(
    links.length > 0
      ? 'Kubernetes made the private link service on it.'
      : 'No private link service of the group is on it.',
  );
}
