// Kubernetes does not show a cluster's node tag, so the cloud must tell whether a declared one is the reachable context's.

import { Facts } from '../../../engine/model/facts.ts';
import { seenItems } from '../../../engine/model/source.ts';
import type { Target } from '../../../engine/model/target.ts';
import type { Cloud } from '../../cloud.ts';
import { loadBalancerNameOf } from '../../kubernetes/load-balancers.ts';
import { nodes, services } from '../../kubernetes/sources.ts';
import { volumeClaims } from '../../kubernetes/volume-claims.ts';
import { spellingsOf } from '../disk/binding.ts';
import { disks } from '../disk/descriptor.ts';
import { bearsIdOf, originOf } from '../disk/marks.ts';
import { claimsByUid } from '../disk/users.ts';
import { Chains } from '../load-balancer/chains.ts';
import { identityOf, NODE_TAG, vmOf } from '../load-balancer/identity.ts';
import { clusterHash } from '../load-balancer/names.ts';
import { infoOf, PART_TYPES } from '../load-balancer/part-types.ts';
import { idsOf, isMarked, type MarkedPart } from '../load-balancer/part.ts';
import { groupMembers, instances } from '../load-balancer/sources.ts';
import { isProved } from '../load-balancer/unproved.ts';
import { negs } from '../neg/descriptor.ts';

const SOURCES = [
  ...PART_TYPES.map((type) => infoOf(type).source),
  ...[negs, instances, groupMembers, disks, nodes, services, volumeClaims],
];

export const gcpAlias: Cloud['alias'] = {
  sourcesFor: (id) => (NODE_TAG.test(id) ? SOURCES : []),
  isOwn(nodeTag, facts, target) {
    const vms = new Set(seenItems(facts.read(nodes)).flatMap(vmOf));
    const tags = new Set([nodeTag, ...spellingsOf(nodeTag, facts)]);
    return (
      seenItems(facts.read(instances)).some((vm) => vms.has(vm.id) && vm.tags.items.some((tag) => tags.has(tag))) ||
      provesOwnPart(nodeTag, vms, facts, target) ||
      // A claim that is restored elsewhere gets a new UID.
      seenItems(facts.read(disks)).some(
        (disk) => bearsIdOf(nodeTag, disk) && facts.byKey(claimsByUid, originOf(disk).claimUid).state === 'found',
      )
    );
  },
};

/** Whether the tag would prove a part that bears a UID of the context's, or holds one of its Nodes. */
function provesOwnPart(nodeTag: string, vms: ReadonlySet<string>, facts: Facts, { cluster, cloud }: Target): boolean {
  const retired: Target = { mode: 'live', cloud, retiredCluster: nodeTag };
  // As the teardown would see it, which knows nothing of the context.
  const cloudFacts = new Facts(new Map([...facts.bySource].filter(([{ side }]) => side === cloud?.side)));
  const chains = new Chains(cloudFacts, identityOf(cloudFacts, retired, 0), retired);
  const { members, negClusters } = chains.identity;
  const names = new Set(seenItems(facts.read(services)).map(({ metadata }) => loadBalancerNameOf(metadata.uid ?? '')));
  const uid = cluster?.uid;
  const isContexts = ({ id, mark, links, item }: MarkedPart): boolean =>
    names.has(mark.stem) ||
    (uid !== undefined && (mark.cluster === clusterHash(uid) || links.some((neg) => negClusters.get(neg) === uid))) ||
    (members.get(id) ?? idsOf(item.instances ?? [])).some((vm) => vms.has(vm));
  return chains.graph.parts.filter(isMarked).some((part) => isContexts(part) && isProved(part, chains));
}
