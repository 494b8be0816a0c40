// Nothing maps a kube-system UID to a GKE cluster, so its VMs are found by way of what its controllers made.

import { withCommand } from '../../../common/next-step.ts';
import { counted, lastSegment, listed, shell } from '../../../common/text.ts';
import type { Facts } from '../../../engine/model/facts.ts';
import { seenItems } from '../../../engine/model/source.ts';
import type { CloudTeardown, SignOfLife } from '../../teardown.ts';
import { backendServices } from '../backend-service/descriptor.ts';
import { spellingsOf } from '../disk/binding.ts';
import { graphOf } from '../load-balancer/graph.ts';
import { NODE_TAG } from '../load-balancer/identity.ts';
import { idsOf, titleOf } from '../load-balancer/part.ts';
import { gkeRuleNames } from '../load-balancer/retired.ts';
import {
  firewalls,
  forwardingRules,
  groupMembers,
  instanceGroups,
  instances,
  targetPools,
  targetProxies,
  urlMaps,
} from '../load-balancer/sources.ts';
import { negs } from '../neg/descriptor.ts';
import { ownOf, type Own } from './own.ts';

export const gcpLife: CloudTeardown['life'] = {
  // An Ingress's rule leads to its instance groups only through its proxy and URL map.
  sources: [
    negs,
    forwardingRules,
    targetProxies,
    urlMaps,
    backendServices,
    targetPools,
    firewalls,
    instanceGroups,
    groupMembers,
    instances,
  ],
  questions: () => [],
  signs(cluster, facts) {
    const own = ownOf(cluster, facts);
    return [signsInTags, signsInMembers, signsInNegs].flatMap((find) => find(own, facts));
  },
  // With Shared VPC, GKE's own rules are in the host project. The list has a notice only where one could not be read.
  unseen(facts) {
    const reading = facts.read(firewalls);
    const fix =
      'Without that permission, check that GKE no longer lists the cluster, and delete each load balancer by its name.';
    return reading.status === 'ok' && reading.notice !== undefined ? { error: reading.notice, fix } : undefined;
  },
};

/** Where its rules target several clusters' nodes, any of them may be its own. */
function signsInTags({ parts, nodeTag }: Own, facts: Facts): SignOfLife[] {
  const tags = new Set(
    [nodeTag ?? '', ...parts.flatMap(({ item }) => item.targetTags ?? [])].filter((tag) => NODE_TAG.test(tag)),
  );
  const spellings = new Set([...tags].flatMap((tag) => spellingsOf(tag, facts)));
  return [...spellings].flatMap((tag) => {
    const vms = seenItems(facts.read(instances)).filter((vm) => vm.tags.items.includes(tag));
    if (vms.length > 0) return { found: `Its nodes run, with the tag ${tag}: ${namesOf(vms.map(({ id }) => id))}.` };
    // A live cluster can have no nodes.
    const names = gkeRuleNames(tag);
    const rules = seenItems(facts.read(firewalls)).filter(({ address }) => names.includes(address.name));
    const [rule] = rules;
    if (!rule) return [];
    return {
      found: `GKE's own firewall rules for it exist: ${namesOf(rules.map(({ id }) => id))}, in project ${rule.address.project}.`,
      fix: 'If GKE no longer lists the cluster, delete those rules.',
    };
  });
}

/** Nothing updates a leaked pool or group, so only a member that exists counts. */
function signsInMembers({ parts }: Own, facts: Facts): SignOfLife[] {
  const existing = new Set(seenItems(facts.read(instances)).map(({ id }) => id));
  const members = new Map(seenItems(facts.read(groupMembers)).map((group) => [group.id, group.instances]));
  return facts
    .derive(graphOf)
    .reachedFrom(parts)
    .flatMap((part) => {
      const vms = idsOf(members.get(part.id) ?? part.item.instances ?? []).filter((id) => existing.has(id));
      return vms.length > 0 ? { found: `Its ${titleOf(part)} has VMs that exist: ${namesOf(vms)}.` } : [];
    });
}

/** Any endpoint counts: the VMs of Autopilot may be in no list that the user can read. */
function signsInNegs(own: Own): SignOfLife[] {
  return own.negs.flatMap(({ size, address: { name, zone = '', project } }) => {
    if (!size) return [];
    const command = shell`gcloud compute network-endpoint-groups list-network-endpoints ${name} --zone ${zone} --project ${project}`;
    return {
      found: `Its NEG ${zone}/${name} has ${counted(size, 'endpoint')}.`,
      fix: withCommand('If the VMs of those endpoints are gone, detach them.', command),
    };
  });
}

function namesOf(ids: readonly string[]): string {
  return listed(ids.map(lastSegment));
}
