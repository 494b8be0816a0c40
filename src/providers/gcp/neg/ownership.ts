import * as z from 'zod';
import { groupBy } from '../../../common/collections.ts';
import { parseJsonText } from '../../../common/json.ts';
import { ask, valueOf, type Facts, type Lookup } from '../../../engine/model/facts.ts';
import type { RuleContext } from '../../../engine/model/kind.ts';
import { seenItems } from '../../../engine/model/source.ts';
import type { Target } from '../../../engine/model/target.ts';
import { clear, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import { objectId, type ItemOf } from '../../kubernetes/object.ts';
import { ingressUid } from './cluster-sources.ts';
import { negs, type Neg } from './descriptor.ts';
import { shortUid, verifiedOrigin, type ServicePort } from './names.ts';
import { subnetOf } from './record.ts';

const CHECK = 'Ownership';

const clusterMark = z.object({ 'cluster-uid': z.string().min(1) });
const originMarks = z
  .object({ namespace: z.string().min(1), 'service-name': z.string().min(1), port: z.string().min(1) })
  .transform(({ namespace, 'service-name': service, port }): ServicePort => ({ namespace, service, port }));

export interface Ownership {
  check: Check;
  /** Set when the NEG is proven to have been made by this cluster for that port. */
  origin?: ServicePort;
  /** Its description names another cluster. */
  isAnotherClusters?: boolean;
}

/** The kube-system UID that a NEG's description names. */
export function describedCluster(neg: Neg): string | undefined {
  return parseJsonText(clusterMark, neg.description)?.['cluster-uid'];
}

export function describedOrigin(neg: Neg): ServicePort | undefined {
  return parseJsonText(originMarks, neg.description);
}

export function clusterUidOf({ retiredCluster, cluster }: Target): string | undefined {
  return retiredCluster?.toLowerCase() ?? cluster?.uid;
}

/** The id in this cluster's generated names, if it is known. */
export function uid8Of(facts: Facts): string | undefined {
  return shortUid(valueOf(ingressUidMap(facts))?.data.uid);
}

export function isSamePort(left: ServicePort | undefined, right: ServicePort): boolean {
  return left?.namespace === right.namespace && left.service === right.service && left.port === right.port;
}

export function describePort({ namespace, service, port }: ServicePort): string {
  return `port ${port} of Service ${namespace}/${service}`;
}

/** Whose a NEG is. `guesses` are ports that a name without a description may have been computed from. */
export function ownershipOf(neg: Neg, { facts, target }: RuleContext, guesses: readonly ServicePort[]): Ownership {
  const answer = (found: Answer): Ownership => ({ check: { check: CHECK, source: negs.name, ...found } });
  if (neg.address.project !== target.cloud?.account) {
    return answer(objection('foreign', `It is in project ${neg.address.project}, outside the one that was listed.`));
  }
  if (!neg.description) return ownershipByName(neg, { facts, target }, guesses);

  const described = describedCluster(neg);
  const clusterUid = clusterUidOf(target);
  if (described === undefined) return answer(objection('foreign', 'Its description names no cluster.'));
  if (clusterUid === undefined) {
    const found = `It belongs to cluster ${described}, and this cluster's UID is not known. Make the kube-system Namespace readable.`;
    return { check: { check: CHECK, source: 'kube-system', ...objection('unknown', found) } };
  }
  if (described !== clusterUid) {
    const found = `It belongs to another cluster, ${described}, which may be alive.`;
    return { ...answer(objection('foreign', found)), isAnotherClusters: true };
  }

  const origin = describedOrigin(neg);
  if (!origin) return answer(objection('foreign', 'Its description is not one that the NEG controller writes.'));
  return { ...answer(clear(`Its description names this cluster and ${describePort(origin)}.`)), origin };
}

/** NEGs made before July 2020 have no description. */
function ownershipByName(
  neg: Neg,
  { facts, target }: Pick<RuleContext, 'facts' | 'target'>,
  guesses: readonly ServicePort[],
): Ownership {
  const { name } = neg.address;
  const notOurs = objection('foreign', 'It has no description, and its name is not one that this cluster generates.');
  if (!name.startsWith('k8s1-')) return { check: { check: CHECK, source: negs.name, ...notOurs } };

  const uid8 = uid8Of(facts);
  if (uid8 === undefined || !name.startsWith(`k8s1-${uid8}-`)) {
    return { check: ask(CHECK, ingressUidMap(facts), { found: () => notOurs, missing: () => notOurs }) };
  }
  // The id is kept in a ConfigMap, which a restore can bring from another cluster.
  const sharer = facts
    .derive(describedByPrefix)
    .get(uid8)
    ?.map(describedCluster)
    .find((uid) => uid !== clusterUidOf(target));
  if (sharer) {
    const found = `It has no description, and cluster ${sharer} generates names with the same prefix as this one.`;
    return { check: { check: CHECK, source: negs.name, ...objection('review', found) } };
  }
  const origin = verifiedOrigin(uid8, name, subnetOf(neg), guesses);
  const answer = origin
    ? clear(`It has no description, but its name is the one that this cluster computes for ${describePort(origin)}.`)
    : objection('review', "It has no description, and its name has this cluster's prefix but cannot be verified.");
  return { check: { check: CHECK, source: ingressUid.name, ...answer }, origin };
}

function describedByPrefix(facts: Facts): ReadonlyMap<string, Neg[]> {
  const described = seenItems(facts.read(negs)).filter(describedCluster);
  return groupBy(described, ({ address }) => /^k8s1-([^-]+)-/.exec(address.name)?.[1]);
}

function ingressUidMap(facts: Facts): Lookup<ItemOf<typeof ingressUid>> {
  return facts.byId(ingressUid, objectId(ingressUid.type, { namespace: 'kube-system', name: 'ingress-uid' }));
}
