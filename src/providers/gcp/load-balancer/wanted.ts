// Whether the cluster still wants a load balancer, or one of its parts.
import { clear, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import type { Ingress, Service } from '../../kubernetes/sources.ts';
import { shownAddresses } from '../../kubernetes/load-balancers.ts';
import type { Graph } from './graph.ts';
import { isInternal, titleOf, type MarkedPart, type Part } from './part.ts';
import { hasLoadBalancer, isDefaultBackend, type Claimant, type Wants } from './wants.ts';

const CHECK = 'Wanted';
const REGIONAL_CLASSES = ['gce-internal', 'gce-regional-external'];
const TYPE_ANNOTATIONS = ['networking.gke.io/load-balancer-type', 'cloud.google.com/load-balancer-type'];

/** Certificates and addresses can be wanted by others, and then stay while the rest goes. */
export function isDetachable({ type }: Part): boolean {
  return type === 'certificate' || type === 'address';
}

/** On instance groups, only the backend service's description tells that its health check is the default backend's. */
export function isOfDefaultBackend(part: MarkedPart, graph: Graph): boolean {
  return graph.siblings(part).some(({ mark }) => isDefaultBackend(mark));
}

/** Every objection to deleting the parts that were made for one owner. */
export function checkOwners(parts: readonly MarkedPart[], wants: Wants): Check[] {
  const owners = new Map(parts.flatMap((part) => wants.ownersOf(part.mark).map((owner) => [owner, part] as const)));
  return [
    ...[...owners].map(([owner, part]) => checkOf(owner, answerOfOwner(owner, part, parts))),
    ...parts.filter((part) => !isDetachable(part)).flatMap((part) => checkNamed(part, wants)),
    ...parts.flatMap((part) => checkCommonUse(part, wants)).slice(0, 1),
  ];
}

/** What speaks for this part alone: an annotation or a listener that names it, or a status that shows its address. */
export function checkNamed(part: Part, wants: Wants): Check[] {
  // An Ingress that moved between global and regional keeps its names.
  const naming = wants.naming(part.name).filter((each) => each.kind !== 'Ingress' || !hasMoved(each.object, part));
  const requesting = [
    ...(part.type === 'address' ? wants.requesting([part.name, part.ip]) : []),
    ...(part.type === 'certificate' ? wants.presenting(part.name) : []),
  ];
  return [
    ...wants.showing(part.ip).map((each) => inUse(each, `${each.title} has the address ${part.ip ?? ''}.`)),
    ...naming.map((each) => inUse(each, `An annotation of ${each.title} names ${titleOf(part)}.`)),
    ...requesting.map((each) => inUse(each, `${each.title} asks for ${titleOf(part)}.`)),
  ];
}

/** Who asks for the IP that a forwarding rule has, by itself or by the name of its address. */
export function requestersOf(rule: Part, graph: Graph, wants: Wants): Claimant[] {
  const reserved = graph.withIp(rule.ip).filter(({ type }) => type === 'address');
  return wants.requesting([rule.ip, ...reserved.map(({ name }) => name)]);
}

/** Another owner may be waiting for the address of a load balancer that has lost its own. */
export function checkRequested(parts: readonly MarkedPart[], graph: Graph, wants: Wants): Check[] {
  const rules = parts.filter(({ type }) => type === 'rule');
  return rules.flatMap((rule) =>
    requestersOf(rule, graph, wants).map((each) =>
      checkOf(
        each,
        objection(
          'review',
          `${each.title} asks for its address ${rule.ip ?? ''}, and cannot have it while ${titleOf(rule)} exists.`,
        ),
      ),
    ),
  );
}

export function unwanted(found: string): Check {
  return { check: CHECK, source: 'services', ...clear(found) };
}

function checkCommonUse({ mark }: MarkedPart, wants: Wants): Check[] {
  const check = (claimant: Claimant | undefined, found: (title: string) => string): Check[] =>
    claimant ? [checkOf(claimant, objection('in-use', found(claimant.title)))] : [];
  if (mark.scheme === 'shared')
    return check(
      wants.anyLoadBalancer(),
      (title) => `All of the cluster's load balancers share it, and ${title} may need it.`,
    );
  if (isDefaultBackend(mark))
    return check(wants.anyIngress(), (title) => `It is the default backend, which ${title} may use without naming it.`);
  return mark.scheme === 'backend'
    ? check(wants.routingTo(mark), (title) => `${title} routes to its Service port.`)
    : [];
}

function answerOfOwner(owner: Claimant, part: Part, parts: readonly Part[]): Answer {
  if (owner.object.metadata.deletionTimestamp !== undefined) return beingDeleted(owner);
  const change =
    owner.kind === 'Service'
      ? changeOfService(owner.object, parts)
      : owner.kind === 'Ingress'
        ? changeOfIngress(owner.object, part)
        : undefined;
  return change
    ? objection('review', `${owner.title} still exists, but ${change}. Nothing records when that changed.`)
    : objection('in-use', `It is part of the load balancer of ${owner.title}.`);
}

function changeOfService(service: Service, parts: readonly Part[]): string | undefined {
  const { type = 'ClusterIP', loadBalancerClass: className } = service.spec;
  if (!hasLoadBalancer(service)) return `is now of type ${type}`;
  const isOthers = className !== undefined && !className.startsWith('networking.gke.io/');
  if (isOthers && !service.metadata.finalizers.some((each) => each.startsWith('gke.networking.io/')))
    return `is now of class ${className}`;

  const wantsInternal = className
    ? className.endsWith('-internal')
    : TYPE_ANNOTATIONS.some((key) => service.metadata.annotations[key]?.toLowerCase() === 'internal');
  const rules = parts.filter((part) => part.type === 'rule');
  // Until the Service has another address, the controller is still to rebuild these very parts.
  const isReplaced =
    rules.length > 0 &&
    shownAddresses(service).length > 0 &&
    rules.every(({ item }) => isInternal(item) !== wantsInternal);
  return isReplaced ? `now has an ${wantsInternal ? 'internal' : 'external'} load balancer` : undefined;
}

function changeOfIngress(ingress: Ingress, part: Part): string | undefined {
  const className = classOf(ingress);
  // A flag can make any class the controller's, and then it sets its finalizer.
  const isOthers =
    !className.startsWith('gce') &&
    !ingress.metadata.finalizers.some((each) => each.startsWith('networking.gke.io/ingress-finalizer'));
  return isOthers || hasMoved(ingress, part) ? `is now of class ${className}` : undefined;
}

/** Whether its class has its load balancer in the other scope than this part's. */
function hasMoved(ingress: Ingress, { item, mark }: Part): boolean {
  const isGlobal = item.address.location === 'global';
  const className = classOf(ingress);
  return mark?.scheme !== 'shared' && (isGlobal ? REGIONAL_CLASSES.includes(className) : className === 'gce');
}

/** GKE goes by the annotation, and leaves an Ingress that has only a class name to others. */
function classOf({ metadata, spec }: Ingress): string {
  return metadata.annotations['kubernetes.io/ingress.class'] ?? spec.ingressClassName ?? 'gce';
}

function inUse(claimant: Claimant, found: string): Check {
  const isDeleting = claimant.object.metadata.deletionTimestamp !== undefined;
  return checkOf(claimant, isDeleting ? beingDeleted(claimant) : objection('in-use', found));
}

function beingDeleted({ title }: Claimant): Answer {
  return objection(
    'in-flight',
    `${title} is being deleted, and its controller removes the load balancer. If that lasts, diagnose it.`,
  );
}

function checkOf({ source }: Claimant, answer: Answer): Check {
  return { check: CHECK, source: source.name, ...answer };
}
