// What bears a retired cluster's `ingress-uid`, yet is not proved to be its own by the id that the user gave.
import { nextStep, type Notice } from '../../../common/next-step.ts';
import { counted, lastSegment, listed } from '../../../common/text.ts';
import type { Chain, Chains } from './chains.ts';
import { NODE_TAG, type Identity } from './identity.ts';
import { clusterHash } from './names.ts';
import { checkOwnership } from './ownership.ts';
import { isMarked, type MarkedPart } from './part.ts';

/** Something ties it to this cluster, however weakly, and nothing to another. */
export function mayBeOurs({ parts, evidence }: Chain, { graph, identity }: Chains): boolean {
  if (evidence.length > 0) return evidence.every(({ shows }) => shows !== 'contrary');
  return graph
    .reachedFrom(parts)
    .some(({ mark }) => identity.uids.some((uid) => uid.slice(0, 8) === mark?.uid?.slice(0, 8)));
}

export function isProved(part: MarkedPart, chains: Chains): boolean {
  return !checkOwnership(part, chains.chainOf(part), chains, []).some(({ verdict }) => verdict === 'foreign');
}

export function unprovedParts(chains: Chains): MarkedPart[] {
  const { graph, target } = chains;
  if (target.retiredCluster === undefined) return [];
  return graph.parts
    .filter(isMarked)
    .filter(({ item }) => item.address.project === target.cloud?.account)
    .filter((part) => !isProved(part, chains) && mayBeOurs(chains.chainOf(part), chains));
}

/** They are `foreign`, which a scan does not list. A cluster has two ids, and the other may prove them. */
export function tellOfUnproved(chains: Chains): Notice[] {
  const { graph, identity, target } = chains;
  const parts = unprovedParts(chains);
  const byTag = NODE_TAG.test(target.retiredCluster ?? '');
  const reached = graph.reachedFrom(parts);
  const shown = byTag
    ? reached.flatMap(({ links }) => links.flatMap((id) => identity.negClusters.get(id) ?? []))
    : reached.filter(isMarked).flatMap((part) => graph.siblings(part).flatMap(({ item }) => item.targetTags ?? []));
  const ids = [...new Set(shown)].filter((id) => byTag || NODE_TAG.test(id));

  // A teardown deletes what ties these to the tag, so they are told now or never.
  const untold = byTag ? uidsBehindTag(identity).filter((uid) => !ids.includes(uid)) : [];
  const ofNegs = untold.map((uid) =>
    naming(
      `A node tag proves no NEG. Those with this cluster's ids name the kube-system UID ${uid}. If that is the retired cluster's, name the cluster by it.`,
      uid,
    ),
  );
  return parts.length === 0 ? ofNegs : [tellOfParts(parts, ids, byTag), ...ofNegs];
}

/** The clusters of the NEGs that have the hash or the `ingress-uid` which the tag's firewall rules have. */
export function uidsBehindTag({ negClusters, cluster, uids }: Identity): string[] {
  const isTied = ([id, uid]: [string, string]): boolean =>
    cluster === undefined
      ? uids.some((each) => lastSegment(id).startsWith(`k8s1-${each.slice(0, 8)}-`))
      : clusterHash(uid) === cluster;
  return [...new Set([...negClusters].filter(isTied).map(([, uid]) => uid))];
}

function tellOfParts(parts: readonly MarkedPart[], ids: readonly string[], byTag: boolean): Notice {
  const found = `Flotsam leaves ${counted(parts.length, 'load balancer part')} that only an ingress-uid ties to the retired cluster: ${listed(parts.map(({ name }) => name))}.`;
  const [id, another] = ids;
  if (id === undefined) return `${found} Review them yourself.`;
  const [givers, noun] = byTag ? ['NEGs', 'kube-system UID'] : ['firewall rules', 'node tag'];
  const sentence = `${found} Their ${givers} give ${listed(ids)}. If that is the retired cluster's ${noun}, name the cluster by it.`;
  return another === undefined ? naming(sentence, id) : sentence;
}

function naming(sentence: string, retiredCluster: string): Notice {
  return nextStep(sentence, { type: 'set-options', options: { retiredCluster } });
}
