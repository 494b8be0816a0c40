// Which cluster a load balancer is of. A part's proof often sits on a sibling, or on what it leads to.
import { capitalised, lastSegment } from '../../../common/text.ts';
import { NODE_TAG, type Identity } from './identity.ts';
import type { Graph } from './graph.ts';
import { clusterHash, v2Stem } from './names.ts';
import { idsOf, isMarked, titleOf, type MarkedPart, type Part } from './part.ts';

/** Strongest first. Anybody can edit or copy the ConfigMap that holds the `ingress-uid`. */
export const PROOFS = ['cluster-uid', 'node-tag', 'members', 'ingress-uid'] as const;

export type Proof = (typeof PROOFS)[number];

export interface Evidence {
  /** `contrary` shows it to be another cluster's. */
  shows: Proof | 'contrary';
  found: string;
  part: Part;
}

/** All that these parts and whatever they lead to show. */
export function gatherEvidence(
  parts: readonly MarkedPart[],
  graph: Graph,
  identity: Identity,
  isRetired: boolean,
): Evidence[] {
  const reached = new Set<Part>(parts);
  for (const { links } of reached) {
    for (const next of links.flatMap((id) => graph.part(id) ?? [])) {
      // Clusters that share an id overwrite each other's shared firewall rules, so those speak only for themselves.
      for (const part of isMarked(next) && next.mark.scheme !== 'shared' ? graph.siblings(next) : [next])
        reached.add(part);
    }
  }
  return [...reached].flatMap((part) =>
    [
      byCluster(part, identity),
      byUid(part, identity, isRetired),
      byTags(part, identity),
      byMembers(part, identity),
      ...byNegs(part, identity),
    ].flatMap((shown) =>
      shown ? [{ part, shows: shown[0], found: `${capitalised(titleOf(part))} ${shown[1]}.` }] : [],
    ),
  );
}

/** What it shows, and the rest of a sentence about the part. */
type Shown = [Evidence['shows'], string] | undefined;

function byCluster({ mark }: Part, { cluster, clusterUid }: Identity): Shown {
  if (mark?.cluster === undefined || cluster === undefined) return undefined;
  if (mark.cluster !== cluster)
    return ['contrary', `is named after another cluster (${mark.cluster}), which may be alive`];
  if (mark.scheme === 'ingress-v2' && mark.owner && clusterUid && v2Stem(clusterUid, mark.owner) !== mark.stem) {
    return ['contrary', 'does not have the name that this cluster gives to the Ingress in its description'];
  }
  return ['cluster-uid', `is named after this cluster's kube-system UID (${cluster})`];
}

function byUid({ mark }: Part, { uids, isUidShared }: Identity, isRetired: boolean): Shown {
  const { uid, isCut } = mark ?? {};
  if (!uid || uids.length === 0) return undefined;
  const agrees = (own: string): boolean =>
    own === uid ||
    ((isCut === true || uid.length === 8) && own.startsWith(uid)) ||
    (own.length === 8 && uid.startsWith(own));
  if (uids.some(agrees))
    return isCut || isUidShared ? undefined : ['ingress-uid', `has this cluster's ingress-uid (${uid}) in its name`];
  // Not all of a retired cluster's ids are known.
  return isRetired ? undefined : ['contrary', `has the ingress-uid of another cluster (${uid}), which may be alive`];
}

function byTags({ item: { targetTags = [] }, mark }: Part, { nodeTag, tags }: Identity): Shown {
  if (nodeTag === undefined || !mark) return undefined;
  const isOurs = targetTags.includes(nodeTag);
  const other = targetTags.find((tag) => tag !== nodeTag && (NODE_TAG.test(tag) || !(isOurs || tags.has(tag))));
  if (other) return ['contrary', `targets the nodes of another cluster (${other}), which may be alive`];
  return isOurs ? ['node-tag', `targets this cluster's nodes (${nodeTag})`] : undefined;
}

/** Nothing updates a leaked pool, so its members vanish one by one. Those prove nothing. */
function byMembers({ id, item }: Part, { members, nodes, vms, nodeTag }: Identity): Shown {
  const all = members.get(id) ?? idsOf(item.instances ?? []);
  const others = all.filter((vm) => !nodes.has(vm));
  const stranger = others.find((vm) => vms?.get(vm)?.includes(nodeTag ?? '') === false);
  if (stranger) return ['contrary', `holds VM ${lastSegment(stranger)}, which exists and is not this cluster's`];
  const live = all.find((vm) => nodes.get(vm));
  return live && (vms || others.length === 0)
    ? ['members', `holds this cluster's Node ${lastSegment(live)}`]
    : undefined;
}

function byNegs({ links }: Part, { negClusters, cluster }: Identity): Shown[] {
  if (cluster === undefined) return [];
  return [...new Set(links.flatMap((id) => negClusters.get(id) ?? []))].map((uid) =>
    clusterHash(uid) === cluster
      ? ['cluster-uid', 'has a NEG whose description names this cluster']
      : ['contrary', `has a NEG of another cluster, ${uid}, which may be alive`],
  );
}
