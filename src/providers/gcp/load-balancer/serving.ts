// Why a load balancer that has lost its owner may still be serving traffic: somebody pointed it elsewhere, or its pods run on.
import { counted } from '../../../common/text.ts';
import { valueOf, type Facts } from '../../../engine/model/facts.ts';
import { objection, type Check } from '../../../engine/model/verdict.ts';
import { parseAddress } from '../address.ts';
import { negs } from '../neg/descriptor.ts';
import { describedOrigin } from '../neg/ownership.ts';
import { DEFAULT_BACKEND, serviceNamed } from '../neg/wants.ts';
import { graphOf } from './graph.ts';
import type { Owner } from './names.ts';
import { infoOf, PART_TYPES } from './part-types.ts';
import { isMarked, titleOf, type MarkedPart, type Part } from './part.ts';
import { forwardingRules } from './sources.ts';
import { isDefaultBackend, type Wants } from './wants.ts';

export function checkServing(parts: readonly MarkedPart[], facts: Facts, wants: Wants): Check[] {
  const rules = parts.filter(({ type }) => type === 'rule');
  const [front] = rules;
  if (!front) return [];
  const reached = facts.derive(graphOf).reachedFrom(rules);
  const ofOthers = reached
    .filter(isMarked)
    .filter(({ mark }) => mark.key !== front.mark.key && !isDefaultBackend(mark));
  return [
    ...addedByHand(rules, facts).map(describeAdded),
    ...[
      ...ofOthers.flatMap((part) => wantedByAnother(part, front, wants) ?? []),
      ...reached.flatMap(({ links }) => links.flatMap((id) => liveNeg(id, front, facts) ?? [])),
    ].map((what) => `It still reaches ${what}, so it may be serving traffic.`),
  ].map((found) => ({ check: 'Other uses', source: forwardingRules.name, ...objection('review', found) }));
}

/** What these rules send traffic to, and no controller of Services or Ingresses made. Each as in a sentence. */
export function addedByHand(rules: readonly Part[], facts: Facts): string[] {
  const graph = facts.derive(graphOf);
  const made = graph.reachedFrom(rules).filter(isMarked);
  const titles = made.flatMap(({ links, item }) =>
    links.flatMap((id) => {
      const part = graph.part(id);
      if (!part) return isOutsideLists(id, item.address.project) ? id : [];
      return part.mark || part.type === 'certificate' || part.type === 'check' ? [] : titleOf(part);
    }),
  );
  return [...new Set(titles)];
}

export function describeAdded(title: string): string {
  return `It leads to ${title}, which no Service or Ingress made, so it may be serving traffic.`;
}

/** Such as a bucket, a serverless NEG or another project's backend service. Any other that is not listed is gone. */
function isOutsideLists(id: string, project: string): boolean {
  const address = parseAddress(id);
  if (address?.project !== project) return true;
  if (negs.recognises({ selfLink: id })) return address.zone === undefined;
  return !PART_TYPES.some((type) => infoOf(type).source.recognises({ selfLink: id }));
}

function wantedByAnother(part: MarkedPart, front: MarkedPart, wants: Wants): string | undefined {
  const { mark, type } = part;
  if (type === 'certificate' || type === 'check' || isSameService(front, mark.owner)) return undefined;
  const claimant = mark.scheme === 'backend' ? wants.routingTo(mark) : wants.ownersOf(mark)[0];
  return claimant && `${titleOf(part)}, which ${claimant.title} wants`;
}

/** Nothing empties the NEG of a Service that is gone, so its endpoints count only while that exists, or is not known. */
function liveNeg(id: string, front: MarkedPart, facts: Facts): string | undefined {
  const neg = valueOf(facts.byId(negs, id));
  if (!neg?.size) return undefined;
  const title = `NEG ${neg.address.name}, which has ${counted(neg.size, 'endpoint')}`;
  const origin = describedOrigin(neg);
  if (!origin) return title;
  const { namespace, service } = origin;
  const isDefault = namespace === DEFAULT_BACKEND.namespace && service === DEFAULT_BACKEND.service;
  if (isDefault || isSameService(front, { namespace, name: service })) return undefined;
  return serviceNamed(facts, origin) && `${title} of Service ${namespace}/${service}`;
}

/** A Service that is made again takes over the backend of its old rule, and has a rule of its own. */
function isSameService({ mark }: MarkedPart, other: Owner | undefined): boolean {
  const { scheme, owner } = mark;
  return !scheme.startsWith('ingress') && owner?.namespace === other?.namespace && owner?.name === other?.name;
}
