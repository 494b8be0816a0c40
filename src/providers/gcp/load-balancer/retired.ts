// A cluster that the user declared gone, by its kube-system UID or by its node tag.
import { lastSegment } from '../../../common/text.ts';
import type { Facts } from '../../../engine/model/facts.ts';
import { gapOf, seenItems } from '../../../engine/model/source.ts';
import { objection, type Check } from '../../../engine/model/verdict.ts';
import { firewalls, instances } from './sources.ts';

const CHECK = 'Cluster';
/** What follows `gke-CLUSTER-ID-` in the rules that GKE makes with a cluster, and deletes with it. */
const GKE_RULES = ['all', 'vms', 'master', 'inkubelet', 'exkubelet'];

export function gkeRuleNames(nodeTag: string): string[] {
  return GKE_RULES.map((suffix) => nodeTag.replace(/node$/, suffix));
}

export function isGkeRule(name: string): boolean {
  const suffix = /^gke-.+-[0-9a-f]{8}-(\w+)$/.exec(name)?.[1];
  return suffix !== undefined && GKE_RULES.includes(suffix);
}

/** A declared tag may be the connected cluster's own, which nothing but its VMs would show. */
export function checkIsGone(nodeTag: string, isDeclared: boolean, facts: Facts): Check[] {
  const vm = seenItems(facts.read(instances)).find(({ tags }) => tags.items.includes(nodeTag));
  const found = vm && `The cluster is not gone: VM ${lastSegment(vm.id)} has its node tag ${nodeTag}.`;
  if (found) return [{ check: CHECK, source: instances.name, ...objection('in-use', found) }];

  // A live cluster can have no nodes.
  const rule = seenItems(facts.read(firewalls)).find(({ address }) => gkeRuleNames(nodeTag).includes(address.name));
  const stands =
    rule &&
    `The cluster may not be gone: GKE's own firewall rule ${rule.address.name} exists. If GKE no longer lists the cluster, delete that rule.`;
  if (stands) return [{ check: CHECK, source: firewalls.name, ...objection('in-use', stands) }];
  const unread = `The project's VMs could not be listed, so whether any has the tag ${nodeTag} cannot be told. Grant compute.instances.list.`;
  return isDeclared && gapOf(facts.read(instances))
    ? [{ check: CHECK, source: instances.name, ...objection('unknown', unread) }]
    : [];
}
