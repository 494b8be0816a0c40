// How much proof each sort of part needs before it counts as this cluster's.
import type { Predecessor } from '../../../engine/model/kind.ts';
import { clear, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import type { Chain, Chains } from './chains.ts';
import { PROOFS, type Evidence, type Proof } from './evidence.ts';
import { infoOf, PARTS } from './part-types.ts';
import { isInternal, type MarkedPart, type Part } from './part.ts';

const CHECK = 'Ownership';
const STRONG: readonly Proof[] = ['cluster-uid', 'node-tag', 'members'];

const OTHER_MAKERS: readonly (readonly [RegExp, string])[] = [
  [/^gke(gw1?|mcg1)-/, "GKE's Gateway controller made it, and its names prove no cluster."],
  [/^mci-/, 'Multi Cluster Ingress made it, for an owner in its config cluster.'],
  [/^mcrt-/, 'It was made for a ManagedCertificate, and names no cluster.'],
  [/^(k8s[12]?-|a[0-9a-f]{31})/, "It is named as GKE's controllers name theirs, but is not described as they do."],
];

export function checkUnmarked({ type, name }: Part): Check {
  const [, found = 'No controller of Services or Ingresses gives such a name.'] =
    OTHER_MAKERS.find(([pattern]) => pattern.test(name)) ?? [];
  return { check: CHECK, source: infoOf(type).source.name, ...objection('foreign', found) };
}

/** No forwarding rule reaches it, and none did when this sweep began. */
export function isLone({ head }: Chain, predecessors: readonly Predecessor[]): boolean {
  return head.type !== 'rule' && !predecessors.some(({ kind }) => kind === PARTS.rule.kind);
}

export function checkOwnership(
  part: MarkedPart,
  chain: Chain,
  { identity, target }: Chains,
  predecessors: readonly Predecessor[],
): Check[] {
  const checkOf = (answer: Answer, on: Part = part): Check => ({
    check: CHECK,
    source: infoOf(on.type).source.name,
    ...answer,
  });
  const contrary = chain.evidence.find(({ shows }) => shows === 'contrary');
  if (contrary) return [checkOf(objection('foreign', contrary.found), contrary.part)];
  if (identity.cluster === undefined && target.retiredCluster === undefined) {
    const found = "This cluster's UID is not known. Make the kube-system Namespace readable.";
    return [{ check: CHECK, source: 'kube-system', ...objection('unknown', found) }];
  }

  const lone = isLone(chain, predecessors);
  // A retired cluster's parts need review whatever the proof, and its node tag has been checked for signs of life.
  const isTagged = target.retiredCluster !== undefined && identity.nodeTag !== undefined;
  const proof = strongest(chain.evidence, isTagged ? PROOFS : acceptedProofs(part, chain, lone));
  const ofProject = proof?.shows === 'cluster-uid' || target.retiredCluster !== undefined ? [] : [identity.project];
  const rest = [...ofProject, ...identity.gaps];
  if (proof) return [checkOf(clear(proof.found), proof.part), ...rest];
  if (predecessors.length > 0 && part.mark.scheme !== 'shared' && !(lone && part.type === 'firewall')) {
    return [checkOf(clear('It belongs with the parts that this sweep has just judged and deleted.')), ...rest];
  }
  if (target.retiredCluster !== undefined) {
    return [checkOf(objection('foreign', "Nothing shows that it is the retired cluster's.")), ...identity.gaps];
  }
  const weak = strongest(chain.evidence, PROOFS);
  const found = weak
    ? `${weak.found} That is too little to prove it this cluster's, so check that no other cluster uses it.`
    : "Nothing shows which cluster made it, so it may be another cluster's live load balancer.";
  return [checkOf(objection('review', found)), ...rest];
}

/** Why a part that is this cluster's, and unwanted, still needs a person's word. */
export function checkCaution(part: MarkedPart, chain: Chain, predecessors: readonly Predecessor[]): Check[] {
  const found = isLone(chain, predecessors) || part.mark.scheme === 'shared' ? cautionWhenLone(part, chain) : undefined;
  return found ? [{ check: 'Other uses', source: infoOf(part.type).source.name, ...objection('review', found) }] : [];
}

function cautionWhenLone({ type, mark, item }: MarkedPart, { evidence }: Chain): string | undefined {
  if (type === 'firewall' && mark.scheme === 'shared') {
    return 'A load balancer that was made by hand may need this rule for its health checks.';
  }
  if (mark.isTraffic && !item.destinationRanges?.length) {
    return 'Its forwarding rule is gone, but it opens its ports on every node, which something else may rely on.';
  }
  if (mark.scheme === 'certificate-v1')
    return 'No forwarding rule reaches it, its name does not prove the cluster, and its key cannot be read back.';
  if (type !== 'address') return undefined;
  if (!isInternal(item))
    return 'A public address that outlives its forwarding rule may be kept on purpose, and cannot be had back.';
  return strongest(evidence, ['cluster-uid'])
    ? undefined
    : 'Its forwarding rule is gone, and its name does not prove the cluster.';
}

function acceptedProofs({ type, mark }: MarkedPart, { head, parts, evidence }: Chain, lone: boolean): readonly Proof[] {
  // Compute Engine refuses to delete the others while anything refers to them. Nothing guards a firewall rule.
  if (lone) return type === 'firewall' && mark.scheme !== 'shared' ? ['cluster-uid', 'node-tag'] : PROOFS;
  if (head.type !== 'rule' && (mark.scheme === 'backend' || mark.scheme === 'shared')) return PROOFS;
  if (head.mark.scheme !== 'ingress-v1') return STRONG;
  const fronts = parts.filter((part) => part.mark.scheme === 'ingress-v1');
  const hasWholeUid = fronts.every((front) =>
    evidence.some(({ part, shows }) => part === front && shows === 'ingress-uid'),
  );
  return hasWholeUid ? STRONG : [];
}

function strongest(evidence: readonly Evidence[], accepted: readonly Proof[]): Evidence | undefined {
  return accepted.map((proof) => evidence.find(({ shows }) => shows === proof)).find((each) => each !== undefined);
}
