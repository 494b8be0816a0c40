import { groupBy } from '../../../common/collections.ts';
import { checkGaps, type Facts } from '../../../engine/model/facts.ts';
import { seenItems, type Source } from '../../../engine/model/source.ts';
import { clear, objection, type Check } from '../../../engine/model/verdict.ts';
import { routeSources } from '../../kubernetes/routes.ts';
import { ingresses, kubeSystem, services } from '../../kubernetes/sources.ts';
import { ingressUid, negBindings } from './cluster-sources.ts';
import type { Neg } from './descriptor.ts';
import { familyOf, L4_PORT, l4Name, l7Name, type ServicePort } from './names.ts';
import { describePort, uid8Of } from './ownership.ts';
import { familiesOfNeg } from './record.ts';
import { allWants, serviceId, serviceNamed, type Want } from './wants.ts';

const CHECK = 'Wanted';

/** Nothing is unwanted unless every one of these was read whole. */
export const WANT_SOURCES: readonly Source[] = [services, ingresses, ...routeSources, negBindings];

/** What generated names are computed from. */
export const NAME_SOURCES: readonly Source[] = [kubeSystem, ingressUid];

export function wantsOfPort(facts: Facts, origin: ServicePort): Want[] {
  const ofService = facts.derive(desiredSet).byService.get(serviceId(origin)) ?? [];
  return ofService.filter(({ port }) => port === undefined || port === origin.port);
}

export function wantsOfName(facts: Facts, name: string): readonly Want[] {
  return facts.derive(desiredSet).byFamily.get(familyOf(name)) ?? [];
}

/** Whoever asks for a NEG's name keeps it, in whichever namespace, as with the controller. */
export function wantsOfNegName(facts: Facts, neg: Neg): Want[] {
  return familiesOfNeg(neg).flatMap((family) => facts.derive(desiredSet).byFamily.get(family) ?? []);
}

/** The evidence for whether anything wants it. It objects unless nothing does and nothing is unreadable. */
export function checkWanted(facts: Facts, wants: readonly Want[], origin: ServicePort | undefined): Check[] {
  const want = wants.find(({ isDoubt }) => !isDoubt) ?? wants[0];
  if (want) return [{ check: CHECK, source: want.source, ...objection(want.isDoubt ? 'unknown' : 'in-use', want.why) }];

  const gaps = checkWantSources(facts);
  return gaps.length > 0 ? gaps : [{ check: CHECK, source: services.name, ...clear(whyUnwanted(facts, origin)) }];
}

export function checkWantSources(facts: Facts): Check[] {
  return checkGaps(CHECK, facts, WANT_SOURCES);
}

export function whyUnwanted(facts: Facts, origin: ServicePort | undefined): string {
  if (!origin) return 'No Service, Ingress, route or binding asks for its name.';
  if (serviceNamed(facts, origin)) return `Nothing asks for NEGs on ${describePort(origin)} any more.`;
  return `Service ${origin.namespace}/${origin.service} is gone, and nothing else asks for its NEGs.`;
}

function desiredSet(facts: Facts): Record<'byService' | 'byFamily', ReadonlyMap<string, readonly Want[]>> {
  const wants = allWants(facts);
  return {
    byService: groupBy(wants, ({ namespace, service }) => service && serviceId({ namespace, service })),
    byFamily: groupBy(wants, (want) => [want.name ?? [], generatedNames(want, facts)].flat().map(familyOf)),
  };
}

/** A computed name leads back to its Service where a description is missing or says something else. */
function generatedNames({ namespace, service, port }: Want, facts: Facts): string[] {
  if (service === undefined) return [];
  if (port === L4_PORT) {
    const clusterUid = seenItems(facts.read(kubeSystem))[0]?.metadata.uid;
    return clusterUid === undefined ? [] : [l4Name(clusterUid, { namespace, service })];
  }
  const uid8 = uid8Of(facts);
  if (uid8 === undefined) return [];
  const ports = port ?? serviceNamed(facts, { namespace, service })?.spec.ports.map((each) => String(each.port));
  return [ports ?? []].flat().map((each) => l7Name(uid8, { namespace, service, port: each }));
}
