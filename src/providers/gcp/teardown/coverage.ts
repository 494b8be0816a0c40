// NEGs and `k8s2-` names bear a cluster's kube-system UID, which its node tag does not give.

import { withOptions } from '../../../common/next-step.ts';
import { listed } from '../../../common/text.ts';
import type { Facts } from '../../../engine/model/facts.ts';
import { seenItems } from '../../../engine/model/source.ts';
import type { Unexamined } from '../../../engine/scan/coverage.ts';
import type { Scan } from '../../../engine/scan/scan.ts';
import { GCP_SIDE } from '../descriptor.ts';
import { graphOf } from '../load-balancer/graph.ts';
import { identityOf, NODE_TAG } from '../load-balancer/identity.ts';
import { LOAD_BALANCER_KINDS } from '../load-balancer/kinds.ts';
import { clusterHash } from '../load-balancer/names.ts';
import { isMarked } from '../load-balancer/part.ts';
import { negs } from '../neg/descriptor.ts';
import { describedCluster } from '../neg/ownership.ts';
import { gceNeg } from '../neg/rules/gce-neg.ts';

/** It is a gap only where the scan would otherwise pass for clean, so that a teardown by the tag can succeed. */
export function beyondNodeTag({ target, facts, kinds, judgements, now }: Scan): Unexamined[] {
  if (!NODE_TAG.test(target.retiredCluster ?? '')) return [];
  const { cluster } = identityOf(facts, target, now);
  const asksNegs = kinds.some(({ name }) => name === gceNeg.name);
  const asksParts =
    cluster === undefined && kinds.some(({ name }) => LOAD_BALANCER_KINDS.some((kind) => kind.name === name));
  if (!asksNegs && !asksParts) return [];

  const looksClean = [...judgements.values()].every(({ verdict }) => verdict === 'foreign' || verdict === 'protected');
  const possible = looksClean ? possibleClusters(facts, cluster) : [];
  const seen = possible.length > 0 ? ` Those of ${listed(possible)} may be this cluster's.` : '';
  return [
    {
      type: possible.length > 0 ? 'unjudged' : 'left-out',
      what: `the cluster's ${[asksNegs && 'NEGs', asksParts && 'k8s2- parts'].filter(Boolean).join(' and ')}`,
      why: `A node tag cannot tell them from another cluster's.${seen}`,
      fix: withOptions('Name the cluster by its kube-system UID.', 'retiredCluster'),
      kinds: asksNegs ? [gceNeg.name] : undefined,
      side: GCP_SIDE,
    },
  ];
}

/** Each by its UID, or by its hash where no NEG gives that. One with an endpoint or with another node tag is not it. */
function possibleClusters(facts: Facts, known: string | undefined): string[] {
  const described = seenItems(facts.read(negs)).flatMap((neg) => {
    const uid = describedCluster(neg);
    return uid === undefined ? [] : { uid, hash: clusterHash(uid), size: neg.size };
  });
  const uids = new Map(described.map(({ hash, uid }) => [hash, uid]));
  if (known !== undefined) return [uids.get(known) ?? []].flat();

  const parts = facts.derive(graphOf).parts.filter(isMarked);
  const others = new Set([
    ...described.flatMap(({ hash, size }) => (size ? hash : [])),
    ...parts.filter(({ item }) => item.targetTags?.some((tag) => NODE_TAG.test(tag))).map(({ mark }) => mark.cluster),
  ]);
  const hashes = new Set([...uids.keys(), ...parts.flatMap(({ mark }) => mark.cluster ?? [])]);
  return [...hashes].filter((hash) => !others.has(hash)).map((hash) => uids.get(hash) ?? `k8s2-${hash}`);
}
