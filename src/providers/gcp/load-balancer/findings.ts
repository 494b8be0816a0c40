import { idKey } from '../../../common/ids.ts';
import { nextStep, type NextStep } from '../../../common/next-step.ts';
import { capitalised } from '../../../common/text.ts';
import { parseTime } from '../../../common/time.ts';
import type { Finding } from '../../../engine/model/finding.ts';
import { GRACE } from '../../../engine/model/kind.ts';
import { forHowLong } from '../../../engine/model/moment.ts';
import { isDeletable } from '../../../engine/model/verdict.ts';
import type { Scan } from '../../../engine/scan/scan.ts';
import { refTo } from '../../kubernetes/object.ts';
import { isAbout } from '../neg/findings/subject.ts';
import { chainsOf, type Chain, type Chains } from './chains.ts';
import { outsideHolds } from './holds.ts';
import type { Identity } from './identity.ts';
import { loadBalancerBinding } from './kinds.ts';
import { isMarked, titleOf, type MarkedPart } from './part.ts';
import { requestersOf } from './wanted.ts';
import type { Claimant } from './wants.ts';

/** With a subject, only the findings on that object or in that namespace. Nothing unless the scan read load balancers. */
export function loadBalancerFindings(scan: Scan, subject?: string): Finding[] {
  const [, identity] = [...scan.bindings].find(([kind]) => kind.binding === loadBalancerBinding) ?? [];
  if (!identity) return [];
  const chains = chainsOf(scan.facts, identity as Identity, scan.target);
  const heads = chains.graph.parts
    .filter(isMarked)
    .filter((part) => part.type === 'rule' && chains.chainOf(part).head.id === part.id);
  const findings = heads.flatMap((rule) => [...addressHeld(rule, chains, scan), ...deletionHeld(rule, chains, scan)]);
  return subject === undefined ? findings : findings.filter(({ object }) => isAbout(subject, object));
}

/** https://github.com/kubernetes/ingress-gce/issues/2971 */
function addressHeld(rule: MarkedPart, chains: Chains, { judgements }: Scan): Finding[] {
  const chain = chains.chainOf(rule);
  const contrary = chain.evidence.find(({ shows }) => shows === 'contrary');
  if (!contrary && chains.wants.ownersOf(rule.mark).length > 0) return [];
  // Services can share an address, each on its own ports. One that shows it has not been kept from it.
  const waiting = requestersOf(rule, chains.graph, chains.wants).filter(
    (each) => !each.object.metadata.deletionTimestamp && !chains.wants.showing(rule.ip).includes(each),
  );
  const judgement = judgements.get(idKey(rule.id));
  const madeFor = chain.owner ? `, made for ${chain.owner.namespace}/${chain.owner.name},` : '';
  return waiting.map(({ source, object, title }) => ({
    code: 'load-balancer-holds-address',
    severity: 'error',
    confidence: 'likely',
    object: refTo(source, object),
    summary: `${title} asks for the address ${rule.ip ?? ''}, which another load balancer holds.`,
    cause: `${capitalised(titleOf(rule))}${madeFor} has it. ${contrary?.found ?? 'Nothing in this cluster owns that rule.'}`,
    remedy: contrary
      ? remedyForAnothers(chain, chains)
      : judgement && isDeletable(judgement)
        ? nextStep('Delete that load balancer. An address that was reserved by hand stays.', {
            type: 'delete',
            id: rule.id,
            confirm: rule.name,
          })
        : `Delete that load balancer once it can go. ${judgement?.reason ?? ''}`,
    evidence: judgement?.checks ?? [],
  }));
}

function remedyForAnothers({ evidence }: Chain, { identity }: Chains): NextStep {
  const links = evidence.flatMap(({ part }) => part.links);
  const uid = links.flatMap((id) => identity.negClusters.get(id) ?? []).find((each) => each !== identity.clusterUid);
  const sentence =
    'If that cluster was deleted, declare it retired and delete its load balancer. An address that was reserved by hand stays.';
  return nextStep(sentence, { type: 'set-options', options: { retiredCluster: uid ?? true } });
}

function deletionHeld(rule: MarkedPart, chains: Chains, scan: Scan): Finding[] {
  const chain = chains.chainOf(rule);
  const holds = outsideHolds({ graph: chains.graph, chain });
  const [first] = holds;
  if (!first || chain.evidence.some(({ shows }) => shows === 'contrary')) return [];
  return chains.wants.ownersOf(rule.mark).flatMap(({ source, object, title }: Claimant): Finding[] => {
    const deletedAt = parseTime(object.metadata.deletionTimestamp);
    if (deletedAt === undefined || scan.now < deletedAt + GRACE.loadBalancerPart.ms) return [];
    return [
      {
        code: 'load-balancer-held',
        severity: 'error',
        confidence: 'likely',
        object: refTo(source, object),
        summary: `The load balancer of ${title} has held up its deletion${forHowLong(scan, deletedAt)}.`,
        cause: `${first.check.found} The controller cannot delete that, and stripping the finalizer would leak the load balancer.`,
        remedy: first.release,
        evidence: holds.map(({ check }) => check),
      },
    ];
  });
}
