// What to delete before destroying a cluster. A cloud's load balancers outlive the controllers that would remove them.
import { groupBy } from '../common/collections.ts';
import { describeObject } from '../common/ids.ts';
import { withKubectl, type NextStep } from '../common/next-step.ts';
import { counted, joined, listed } from '../common/text.ts';
import type { Facts } from '../engine/model/facts.ts';
import type { ObjectRef } from '../engine/model/finding.ts';
import { gapOf, seenItems } from '../engine/model/source.ts';
import { shownAddresses } from '../providers/kubernetes/load-balancers.ts';
import { refTo, type KubeObject, type KubeSource } from '../providers/kubernetes/object.ts';
import { gateways, ingresses, nodes, services, type Ingress, type Service } from '../providers/kubernetes/sources.ts';
import type { BeforeDestroy } from './diagnosis.ts';
import { holdsLoadBalancer } from './holders/known-finalizers.ts';
import { protectingAnnotation } from './holders/load-balancers.ts';

const AKS_LABEL = 'kubernetes.azure.com/cluster';
const AZURE_ANNOTATION = 'service.beta.kubernetes.io/azure-';
/** Their controllers once set no finalizer. Any other class is served from inside the cluster, through a Service. */
const CLOUD_CLASS = /^(alb|gce|gce-internal|gce-regional-external)$/;
/** Istio has a Gateway of its own, so kubectl needs the group. */
const KUBECTL_TYPES: Readonly<Record<string, string | undefined>> = { Gateway: `gateway.${gateways.type.group}` };

const LOAD_BALANCER = 'load balancer';
const STANDALONE_NEGS = 'network endpoint groups';

interface Owner {
  ref: ObjectRef;
  /** Whose annotations and finalizers count. For a Gateway that is served through a Service, that Service. */
  object: KubeObject;
  has: string;
}

/** `side` is the cluster's cloud. Nothing for a cluster that shows no load balancer. */
export function beforeDestroy(facts: Facts, side: string): BeforeDestroy | undefined {
  const all = ownersIn(facts, side);
  if (all.length === 0) return undefined;
  const isAks = side === 'azure' && seenItems(facts.read(nodes)).some(({ metadata }) => AKS_LABEL in metadata.labels);
  const owners = isAks ? all.flatMap(outsideNodeGroup) : all;
  const objects = [...groupBy(owners, ({ ref }) => describeObject(ref)).values()].map(([{ ref, has }]) => ({
    ...ref,
    has,
  }));
  const unread = (isAks ? [services] : [services, ingresses, gateways]).filter((source) =>
    gapOf(facts.read<KubeObject>(source)),
  );
  const caveat =
    unread.length > 0 ? ` There may be more: ${joined(unread.map(({ name }) => name))} could not be read.` : '';
  return {
    summary: (isAks ? describeAks(objects) : describeLeaks(objects)) + caveat,
    objects,
    steps: stepsFor(owners),
  };
}

function ownersIn(facts: Facts, side: string): Owner[] {
  const among = <T extends KubeObject>(source: KubeSource<T>, hasOf: (object: T) => string | undefined): Owner[] =>
    seenItems(facts.read(source)).flatMap((object) => {
      const has = object.metadata.finalizers.some(holdsLoadBalancer) ? LOAD_BALANCER : hasOf(object);
      return has ? [{ ref: gatewayBehind(object) ?? refTo(source, object), object, has }] : [];
    });
  return [
    ...among(gateways, () => undefined),
    ...among(ingresses, (ingress) => (isCloudIngress(ingress) ? LOAD_BALANCER : undefined)),
    ...among(services, (service) => {
      if (isCloudService(service)) return LOAD_BALANCER;
      return side === 'gcp' && hasStandaloneNegs(service) ? STANDALONE_NEGS : undefined;
    }),
  ];
}

/** Its controller would make the Service again. */
function gatewayBehind({ metadata }: KubeObject): ObjectRef | undefined {
  const owner = metadata.ownerReferences.find(
    ({ kind, apiVersion }) => kind === gateways.type.kind && apiVersion?.startsWith(`${gateways.type.group}/`),
  );
  return owner && { kind: owner.kind, name: owner.name, namespace: metadata.namespace };
}

function isCloudIngress(ingress: Ingress): boolean {
  const name = ingress.metadata.annotations['kubernetes.io/ingress.class'] ?? ingress.spec.ingressClassName;
  return CLOUD_CLASS.test(name ?? '') && shownAddresses(ingress).length > 0;
}

/** A class hands it to another controller, such as MetalLB's. Those of the clouds set a finalizer. */
function isCloudService(service: Service): boolean {
  const { type, loadBalancerClass } = service.spec;
  return type === 'LoadBalancer' && loadBalancerClass === undefined && shownAddresses(service).length > 0;
}

function hasStandaloneNegs({ metadata }: KubeObject): boolean {
  return /"exposed_ports"\s*:\s*\{\s*"/i.test(metadata.annotations['cloud.google.com/neg'] ?? '');
}

/** Only what does not simply go with the node resource group. */
function outsideNodeGroup(owner: Owner): Owner[] {
  const { annotations } = owner.object.metadata;
  const { spec } = owner.object as Partial<Service>;
  if (annotations[`${AZURE_ANNOTATION}pls-create`]?.trim().toLowerCase() === 'true')
    return [{ ...owner, has: 'private link service' }];
  // An address that it selects is the user's own, and stays either way.
  const selects =
    spec?.loadBalancerIP ?? Object.keys(annotations).find((key) => /\/azure-load-balancer-ipv[46]$/.test(key));
  const isElsewhere = annotations[`${AZURE_ANNOTATION}load-balancer-resource-group`] && !selects;
  return isElsewhere ? [{ ...owner, has: 'public IP in a resource group that it names' }] : [];
}

function describeAks(objects: BeforeDestroy['objects']): string {
  const lead = 'AKS deletes the node resource group with the cluster, and the load balancers in it';
  if (objects.length === 0) return `${lead}, so no Service needs to be deleted first.`;
  const things = [...new Set(objects.map(({ has }) => `a ${has}`))].join(' or ');
  return `${lead}. Delete ${tally(objects)} first, since ${things} may not go with that group.`;
}

function describeLeaks(objects: BeforeDestroy['objects']): string {
  const things = joined([...new Set(objects.map(({ has }) => (has === LOAD_BALANCER ? 'load balancers' : has)))]);
  return `Delete ${tally(objects)} first. Destroying a cluster can leave its ${things} behind, where they hold the network and may go on billing.`;
}

function tally(objects: readonly ObjectRef[]): string {
  return joined(
    [...groupBy(objects, ({ kind }) => kind)].map(([kind, { length }]) =>
      counted(length, kind, kind === 'Ingress' ? 'Ingresses' : `${kind}s`),
    ),
  );
}

function stepsFor(owners: readonly Owner[]): NextStep[] {
  if (owners.length === 0) return [];
  const named = (some: readonly Owner[]): string =>
    listed(
      some.map(({ ref }) => describeObject(ref)),
      10,
    );
  const guarded = owners.filter(({ object }) => protectingAnnotation(object.metadata));
  const withNegs = owners.filter(({ object }) => hasStandaloneNegs(object));
  const deletes = [...groupBy(owners, ({ ref }) => ref.namespace ?? 'default')].map(([namespace, here]) => {
    const words = new Set(here.map(({ ref }) => `${KUBECTL_TYPES[ref.kind] ?? ref.kind.toLowerCase()}/${ref.name}`));
    return withKubectl(`Delete those in ${namespace}.`, 'delete', '-n', namespace, ...words);
  });
  const isGrouped = owners.some(({ object }) =>
    object.metadata.finalizers.some((name) => name.startsWith('group.ingress.')),
  );
  const wait = [
    'Keep the nodes and controllers running until all are gone, and strip no finalizer.',
    ...(isGrouped ? ['The ALB of a group goes with the last of its Ingresses.'] : []),
  ].join(' ');
  const hasRecords =
    withNegs.length > 0 ||
    owners.some(({ object }) => object.metadata.finalizers.some((name) => name.includes('gke.')));
  return [
    'This ends their traffic, so do it only for a cluster that is to go. Stop whatever would create them again, such as Argo CD or Flux.',
    ...(guarded.length > 0 ? [`Set deletion_protection.enabled=false on ${named(guarded)}.`] : []),
    ...(withNegs.length > 0 ? [`Take the NEGs of ${named(withNegs)} out of your own backend services.`] : []),
    ...deletes,
    hasRecords ? withKubectl(`${wait} Their NEGs follow, until this lists none.`, 'get', 'svcneg', '-A') : wait,
  ];
}
