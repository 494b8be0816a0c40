import * as z from 'zod';
import type { Facts } from '../../../engine/model/facts.ts';
import { parseJsonText } from '../../../common/json.ts';
import type { Resource } from '../../../engine/model/resource.ts';
import { seenItems } from '../../../engine/model/source.ts';
import { lastSegment } from '../../../common/text.ts';
import { objectId, resourceOf, type KubeObject } from '../../kubernetes/object.ts';
import { routeSources, type Route } from '../../kubernetes/routes.ts';
import { ingresses, services, type Ingress, type Service } from '../../kubernetes/sources.ts';
import { negBindings } from './cluster-sources.ts';
import { L4_PORT, type ServicePort } from './names.ts';
import { NEG_ANNOTATION, readNegAnnotation, type NegAnnotation } from './annotation.ts';

const NEG_STATUS_ANNOTATION = 'cloud.google.com/neg-status';
const L4_FINALIZER_PREFIX = 'gke.networking.io/l4-';
export const DEFAULT_BACKEND = { namespace: 'kube-system', service: 'default-http-backend' };

const negStatus = z.object({ network_endpoint_groups: z.record(z.string(), z.string()) });

/** One reason to keep NEGs: those of a Service's port, those of a name, or both. */
export interface Want {
  source: string;
  /** A whole sentence. */
  why: string;
  namespace: string;
  service?: string;
  /** Left out for every port of the Service. */
  port?: string;
  name?: string;
  /** What the controller wants for this Service cannot be told from outside. */
  isDoubt?: boolean;
}

/** Everything in the cluster that may want a NEG. Where the controller's flags would decide, it counts as wanted. */
export function allWants(facts: Facts): Want[] {
  const allIngresses = seenItems(facts.read(ingresses));
  return [
    ...allIngresses.flatMap((ingress) => wantsOfIngress(ingress, facts)),
    ...allIngresses.slice(0, 1).map(wantOfDefaultBackend),
    ...seenItems(facts.read(services)).flatMap(wantsOfService),
    ...routeSources.flatMap((source) =>
      seenItems(facts.read(source)).flatMap((route) => wantsOfRoute(route, source.type.kind, source.name)),
    ),
    ...wantsOfBindings(facts),
  ];
}

export function annotationOf({ metadata, spec }: Service): NegAnnotation | undefined {
  const text = metadata.annotations[NEG_ANNOTATION];
  const ports = spec.ports.map(({ port }) => port);
  return text === undefined ? undefined : readNegAnnotation(text, ports);
}

export function serviceId({ namespace, service }: { namespace: string; service: string }): string {
  return objectId(services.type, { namespace, name: service });
}

export function serviceNamed(facts: Facts, owner: { namespace: string; service: string }): Service | undefined {
  const lookup = facts.byId(services, serviceId(owner));
  return lookup.state === 'found' ? lookup.value : undefined;
}

export function qualifiedName({ metadata }: KubeObject): string {
  return `${metadata.namespace ?? ''}/${metadata.name}`;
}

function wantsOfService(service: Service): Want[] {
  const { name, namespace = '', annotations, finalizers } = service.metadata;
  const owner = { source: services.name, namespace, service: name };
  const title = `Service ${qualifiedName(service)}`;
  const wants: Want[] = [];

  if (service.spec.type === 'LoadBalancer' || finalizers.some((each) => each.startsWith(L4_FINALIZER_PREFIX))) {
    wants.push({ ...owner, port: L4_PORT, why: `${title} has a load balancer.` });
  }

  const annotation = annotationOf(service);
  const isDoubt = annotation?.valid === false;
  if (annotation?.valid) {
    for (const { port, name } of annotation.exposedPorts) {
      wants.push({ ...owner, port: String(port), name, why: `${title} exposes port ${port}.` });
    }
  } else if (annotation) {
    const why = `${title} has an invalid NEG annotation, so what it wants cannot be told. ${annotation.problems[0].message} Fix ${NEG_ANNOTATION}.`;
    wants.push({ ...owner, isDoubt, why });
  }

  const status = parseJsonText(negStatus, annotations[NEG_STATUS_ANNOTATION]);
  const doubt = wants.find((want) => want.isDoubt);
  for (const [port, name] of Object.entries(status?.network_endpoint_groups ?? {})) {
    // Behind an invalid annotation the status is frozen, so it keeps a NEG without showing that it is in use.
    wants.push({ ...owner, port, name, isDoubt, why: doubt?.why ?? `The neg-status of ${title} lists port ${port}.` });
  }
  return wants;
}

/** Ingresses of every class count, because a flag can make any class the controller's. */
function wantsOfIngress(ingress: Ingress, facts: Facts): Want[] {
  const { namespace = '' } = ingress.metadata;
  const { defaultBackend, rules } = ingress.spec;
  const backends = [defaultBackend, ...rules.flatMap((rule) => rule.http.paths.map((path) => path.backend))];
  return backends.flatMap(({ service: backend }) => {
    const service = backend && serviceNamed(facts, { namespace, service: backend.name });
    const annotation = service && annotationOf(service);
    if (!backend || !service || !annotation?.valid || !annotation.ingress) return [];
    const port = backend.port.number ?? service.spec.ports.find(({ name }) => name === backend.port.name)?.port;
    const why = `Ingress ${qualifiedName(ingress)} routes to Service ${backend.name}.`;
    return [{ source: ingresses.name, namespace, service: backend.name, port: port?.toString(), why }];
  });
}

function wantOfDefaultBackend(ingress: Ingress): Want {
  const why = `It is the default backend, which Ingress ${qualifiedName(ingress)} may use without naming it.`;
  return { source: ingresses.name, ...DEFAULT_BACKEND, why };
}

function wantsOfRoute(route: Route, kind: string, source: string): Want[] {
  const { rules } = route.spec;
  const direct = rules.flatMap((rule) => rule.backendRefs);
  const mirrors = [...rules, ...direct].flatMap(({ filters }) =>
    filters.flatMap((filter) => filter.requestMirror?.backendRef ?? []),
  );
  return [...direct, ...mirrors]
    .filter((reference) => (reference.kind ?? 'Service') === 'Service')
    .map(({ name, namespace = route.metadata.namespace ?? '', port }) => ({
      source,
      namespace,
      service: name,
      port: port?.toString(),
      why: `${kind} ${qualifiedName(route)} routes to Service ${name}.`,
    }));
}

function wantsOfBindings(facts: Facts): Want[] {
  return seenItems(facts.read(negBindings)).flatMap((binding) =>
    [
      ...binding.spec.networkEndpointGroups.map(({ name }) => name),
      ...binding.status.networkEndpointGroups.map(({ resourceURL }) => resourceURL && lastSegment(resourceURL)),
    ].map((name) => ({
      source: negBindings.name,
      namespace: binding.metadata.namespace ?? '',
      name,
      why: `NEG binding ${qualifiedName(binding)} names it.`,
    })),
  );
}

/** What a policy may call a NEG or its record. */
export function serviceNamesOf(origin: ServicePort | undefined): string[] {
  return origin ? [`${origin.namespace}/${origin.service}`, origin.service] : [];
}

/** The Service, if it exists. Whoever marks it to be kept means its NEGs. */
export function serviceResources(facts: Facts, origin: ServicePort | undefined): Resource[] {
  const service = origin && serviceNamed(facts, origin);
  return service ? [resourceOf('service', service)] : [];
}
