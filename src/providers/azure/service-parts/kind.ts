// What the kinds of a Service's parts have in common. The cloud provider rewrites a whole load balancer or security
// group at once, so an edit of Flotsam's would race with it.
import { namespacedName } from '../../../common/ids.ts';
import { ask, valueOf, type Facts } from '../../../engine/model/facts.ts';
import { linkTo, type Assessment, type Kind, type Link, type RuleContext } from '../../../engine/model/kind.ts';
import { reportOnly } from '../../../engine/model/report-only.ts';
import type { Resource } from '../../../engine/model/resource.ts';
import { seenItems, type Item } from '../../../engine/model/source.ts';
import type { Target } from '../../../engine/model/target.ts';
import { clear, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import { services } from '../../kubernetes/sources.ts';
import { azureBinding, checkClusterName, checkScope, type AzureBinding } from '../binding.ts';
import { checkMarks, checkProvisioning } from '../checks.ts';
import type { ArmResource } from '../descriptors/fields.ts';
import { publicIps } from '../descriptors/public-ip.ts';
import {
  loadBalancers,
  privateLinkServices,
  securityGroups,
  type LoadBalancer,
} from '../descriptors/service-networking.ts';
import { AZURE_SIDE } from '../id.ts';
import { resourceOf } from '../resource.ts';
import { hasUid, servicesUsing, uidInPart, type Services } from '../service-ties.ts';

export type PartContext = RuleContext<AzureBinding>;

export const PART_KINDS = {
  frontend: 'azure-lb-frontend',
  rule: 'azure-lb-rule',
  probe: 'azure-lb-probe',
  securityEntry: 'azure-nsg-entry',
  link: 'azure-private-link-service',
} as const;

export function partKind<T extends Item>(
  kind: Pick<Kind<T, AzureBinding>, 'name' | 'singular' | 'plural' | 'candidates' | 'describe' | 'judge'>,
): Kind<T, AzureBinding> {
  return reportOnly('Flotsam only reports it.', {
    ...kind,
    side: AZURE_SIDE,
    partOfKind: kind.name === PART_KINDS.frontend ? undefined : PART_KINDS.frontend,
    binding: azureBinding,
    witnesses: [
      ...[loadBalancers, securityGroups, privateLinkServices, publicIps].map((source) => ({ source })),
      { source: services, isAskedByName: true },
    ],
  });
}

/** It has no tags or portal page of its own, so those of the resource that it lies in count. */
export function describePart(
  kind: string,
  { id, name, outer }: Item & { name: string; outer: ArmResource },
  target: Target,
): Resource {
  return { ...resourceOf(kind, outer, {}, target), id, name, createdAt: undefined };
}

export function checkName(part: { name: string }): Check {
  return checkMarks(
    uidInPart(part)
      ? clear("Kubernetes named it after a Service's UID.")
      : objection('foreign', 'Kubernetes did not name it after a Service.'),
  );
}

/** A neighbour's live Service looks just like a dead one of ours, so any doubt about whose it is makes it `foreign`. */
export function checkOwner(resource: ArmResource, binding: AzureBinding, proof: string | undefined): Check[] {
  const scope = checkScope(resource, binding);
  if (scope.verdict) return [scope.verdict === 'review' ? { ...scope, verdict: 'foreign' } : scope];
  const neighbours = checkClusterName(resource, undefined, binding);
  if (neighbours.verdict !== 'review') return [scope, neighbours];
  const doubt = `Another cluster has resources in the group too, and nothing shows ${resource.name} to be this cluster's.`;
  return [
    scope,
    { check: 'Cluster', source: neighbours.source, ...(proof ? clear(proof) : objection('foreign', doubt)) },
  ];
}

export function checkBalancer(balancer: LoadBalancer, { facts, binding }: PartContext): Check[] {
  const { frontendIPConfigurations, loadBalancingRules, provisioningState } = balancer.properties;
  const [user] =
    valueOf(servicesUsing(facts, ...[...frontendIPConfigurations, ...loadBalancingRules].map(uidInPart))) ?? [];
  const proof =
    user && `Load balancer ${balancer.name} also serves this cluster's Service ${namespacedName(user.metadata)}.`;
  return [...checkOwner(balancer, binding, proof), ...checkProvisioning(loadBalancers.name, provisioningState)];
}

export function checkUsers(facts: Facts, users: Services, ifNone: string): Check {
  return ask('Service', users, {
    found: ([{ metadata }]) => objection('in-use', `Service ${namespacedName(metadata)} uses it.`),
    missing: () => facts.derive(answerMasked) ?? clear(ifNone),
  });
}

/** For a part that lives as long as the Service whose UID is in its name. `ownership` is that of what it lies in. */
export function assessOwnUid(part: { name: string; outer: ArmResource }, ownership: Check[], facts: Facts): Assessment {
  const uid = uidInPart(part);
  const reason = `It is still in ${part.outer.name}, and the Service that it was made for is gone.`;
  if (!uid) return { checks: [checkName(part)], reason };
  const users = servicesUsing(facts, uid);
  return {
    checks: [checkName(part), ...ownership, checkUsers(facts, users, 'No Service has the UID in its name.')],
    reason,
    namespace: valueOf(users)?.[0].metadata.namespace,
    chain: [linkToUser(users, `with the UID ${uid.slice(1, 9)}-…`)],
  };
}

/** `ifNone` stands for the name of a Service that is gone, which nothing records. */
export function linkToUser(users: Services, ifNone: string): Link {
  return linkTo('Service', users.state === 'found' ? namespacedName(users.value[0].metadata) : ifNone, users);
}

function answerMasked(facts: Facts): Answer | undefined {
  const masked = seenItems(facts.read(services)).find((each) => each.spec.type === 'LoadBalancer' && !hasUid(each));
  return (
    masked && objection('unknown', `Service ${namespacedName(masked.metadata)} shows no UID, so it may be its owner.`)
  );
}

export function isLeftOver({ checks }: { checks: readonly Check[] }): boolean {
  return checks.every(({ verdict }) => verdict === undefined);
}
