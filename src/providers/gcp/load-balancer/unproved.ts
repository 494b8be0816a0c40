// What bears a retired cluster's `ingress-uid`, yet is not proved to be its own by the id that the user gave.
import { nextStep, type Notice } from '../../../common/next-step.ts';
import { counted, listed } from '../../../common/text.ts';
import type { Chain, Chains } from './chains.ts';
import { NODE_TAG } from './identity.ts';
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

  if (parts.length === 0) {
    const uid = [...identity.negClusters.values()].find((each) => clusterHash(each) === identity.cluster);
    const sentence = `A node tag proves no NEG. For those, name the cluster by its kube-system UID, ${uid ?? ''}.`;
    return byTag && uid ? [naming(sentence, uid)] : [];
  }
  const found = `Flotsam leaves ${counted(parts.length, 'load balancer part')} that only an ingress-uid ties to the retired cluster: ${listed(parts.map(({ name }) => name))}.`;
  const [id, another] = ids;
  if (id === undefined) return [`${found} Review them yourself.`];
  const [givers, noun] = byTag ? ['NEGs', 'kube-system UID'] : ['firewall rules', 'node tag'];
  const sentence = `${found} Their ${givers} give ${listed(ids)}. If that is the retired cluster's ${noun}, name the cluster by it.`;
  return [another === undefined ? naming(sentence, id) : sentence];
}

function naming(sentence: string, retiredCluster: string): Notice {
  return nextStep(sentence, { type: 'set-options', options: { retiredCluster } });
}
