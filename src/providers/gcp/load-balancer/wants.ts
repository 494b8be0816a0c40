// What the cluster's Services, Ingresses and Gateways ask of Compute Engine.
import { groupBy } from '../../../common/collections.ts';
import { ipBlockKey } from '../../../common/ip.ts';
import { lastSegment } from '../../../common/text.ts';
import type { Facts } from '../../../engine/model/facts.ts';
import { seenItems } from '../../../engine/model/source.ts';
import { loadBalancerNameOf, requestedAddresses, servedAddresses } from '../../kubernetes/load-balancers.ts';
import type { KubeObject, KubeSource } from '../../kubernetes/object.ts';
import { gateways, ingresses, services, type Gateway, type Ingress, type Service } from '../../kubernetes/sources.ts';
import { familyOf, l7Name } from '../neg/names.ts';
import { DEFAULT_BACKEND, qualifiedName, serviceNamed } from '../neg/wants.ts';
import type { Identity } from './identity.ts';
import { serviceKey, type Mark } from './marks.ts';
import { v1CertificateStem, v2CertificateStem, v2Stem, type Owner } from './names.ts';

/** As much of `namespace-name` as every v1 name keeps. */
const V1_OWNER_LENGTH = 50;
const NAMING_ANNOTATION =
  /^((service|ingress)\.kubernetes\.io\/|ingress\.gcp\.kubernetes\.io\/pre-shared-cert$|networking\.gke\.io\/(custom-forwarding-rule|addresses|backend-services|firewalls|forwarding-rules|health-checks|ssl-certificates|target-proxies|url-maps)$)/;
const L4_FINALIZER = /^(gke\.networking\.io\/l4-|service\.kubernetes\.io\/load-balancer-cleanup$)/;

export type Claimant = { source: KubeSource; title: string } & (
  { kind: 'Service'; object: Service } | { kind: 'Ingress'; object: Ingress } | { kind: 'Gateway'; object: Gateway }
);

/** A Service port that an Ingress routes to. */
interface Route {
  ingress: Claimant;
  service: Owner;
  /** Left out where the Ingress names a port that the Service lacks. */
  port?: number;
  nodePort?: number;
}

export function hasLoadBalancer({ spec, metadata }: Service): boolean {
  return spec.type === 'LoadBalancer' || metadata.finalizers.some((each) => L4_FINALIZER.test(each));
}

export function ownerOf({ metadata: { namespace = '', name } }: KubeObject): Owner {
  return { namespace, name };
}

export class Wants {
  readonly claimants: readonly Claimant[];
  private readonly byStem: ReadonlyMap<string, readonly Claimant[]>;
  private readonly byAnnotation: ReadonlyMap<string, readonly Claimant[]>;
  private readonly byShownIp: ReadonlyMap<string, readonly Claimant[]>;
  private readonly byRequest: ReadonlyMap<string, readonly Claimant[]>;
  private readonly byCertificate: ReadonlyMap<string, readonly Claimant[]>;
  private readonly routes: readonly Route[];
  private readonly routesByUid = new Map<string, ReadonlyMap<string, readonly Route[]>>();

  constructor(facts: Facts, identity: Identity) {
    const titled = (source: KubeSource, object: KubeObject): Pick<Claimant, 'source' | 'title'> => ({
      source,
      title: `${source.type.kind} ${qualifiedName(object)}`,
    });
    this.claimants = [
      ...seenItems(facts.read(services)).map((object) => ({
        kind: 'Service' as const,
        object,
        ...titled(services, object),
      })),
      ...seenItems(facts.read(ingresses)).map((object) => ({
        kind: 'Ingress' as const,
        object,
        ...titled(ingresses, object),
      })),
      ...seenItems(facts.read(gateways)).map((object) => ({
        kind: 'Gateway' as const,
        object,
        ...titled(gateways, object),
      })),
    ];
    this.byStem = groupBy(this.claimants, (claimant) => stemsOf(claimant, identity));
    this.byAnnotation = groupBy(this.claimants, ({ object }) => namesInAnnotations(object));
    this.byShownIp = groupBy(this.claimants, ({ object }) => servedAddresses(object).map(ipBlockKey));
    this.byRequest = groupBy(this.claimants, ({ object }) =>
      requestedAddresses(object).map((each) => each && ipBlockKey(each)),
    );
    this.byCertificate = groupBy(this.claimants, (each) =>
      each.kind === 'Gateway' ? certificatesOf(each.object) : [],
    );
    this.routes = this.claimants.flatMap((claimant) => routesOf(claimant, facts));
  }

  /** The Services or Ingresses that a name was computed from. A Service made again has a new UID, whatever its name. */
  ownersOf({ scheme, stem }: Mark): readonly Claimant[] {
    const isV1 = scheme === 'ingress-v1' || scheme === 'certificate-v1';
    // Where the uid was cut off, a `--` can only be the owner's own.
    const stems = isV1 ? [stem.replace(/--[0-9a-z]*$/, ''), stem].map(v1Key) : [stem];
    return [...new Set(stems.flatMap((each) => this.byStem.get(each) ?? []))];
  }

  naming(name: string): readonly Claimant[] {
    return this.byAnnotation.get(name) ?? [];
  }

  /** The Gateways whose listeners name this certificate. */
  presenting(name: string): readonly Claimant[] {
    return this.byCertificate.get(name) ?? [];
  }

  showing(ip: string | undefined): readonly Claimant[] {
    return this.byShownIp.get(ipBlockKey(ip ?? '')) ?? [];
  }

  requesting(namesAndIps: readonly (string | undefined)[]): Claimant[] {
    return [...new Set(namesAndIps.flatMap((each) => this.byRequest.get(ipBlockKey(each ?? '')) ?? []))];
  }

  /** An Ingress of any class that routes to a backend's Service port, whatever the cloud's links say. */
  routingTo({ stem, uid = '', owner }: Mark): Claimant | undefined {
    const byName = this.routesByUid.get(uid) ?? groupBy(this.routes, (route) => backendKeys(route, uid));
    this.routesByUid.set(uid, byName);
    return (byName.get(familyOf(stem)) ?? (owner && byName.get(`${owner.namespace}/${owner.name}`)))?.[0]?.ingress;
  }

  anyIngress(): Claimant | undefined {
    return this.claimants.find(({ kind }) => kind === 'Ingress');
  }

  anyLoadBalancer(): Claimant | undefined {
    return this.claimants.find(
      (each) => each.kind === 'Ingress' || (each.kind === 'Service' && hasLoadBalancer(each.object)),
    );
  }
}

/** No Ingress names it. Its lone health check has no description to tell it by. */
export function isDefaultBackend({ scheme, stem, owner }: Mark): boolean {
  const { namespace, service } = DEFAULT_BACKEND;
  return (
    scheme === 'backend' &&
    (owner ? owner.namespace === namespace && owner.name === service : stem.includes(`-${namespace}-${service}-`))
  );
}

function stemsOf({ kind, object }: Claimant, { cluster, clusterUid, uids }: Identity): (string | undefined)[] {
  const owner = ownerOf(object);
  const { uid } = object.metadata;
  if (kind === 'Service') return [uid && loadBalancerNameOf(uid), cluster && serviceKey(cluster, owner)];
  if (kind === 'Gateway') return [];
  const stem = clusterUid && v2Stem(clusterUid, owner);
  const v1 = [`${owner.namespace}-${owner.name}`, ...uids.map((each) => v1CertificateStem(each, owner))];
  return [stem, stem && v2CertificateStem(stem), ...v1.map(v1Key)];
}

function v1Key(stem: string): string {
  return `v1 ${stem.slice(0, V1_OWNER_LENGTH)}`;
}

/** Their values are names, lists of names or paths, and in one case JSON with names for keys. */
function namesInAnnotations({ metadata }: KubeObject): string[] {
  return Object.entries(metadata.annotations).flatMap(
    ([key, value]) => (NAMING_ANNOTATION.test(key) && value.match(/[a-z][-a-z0-9]*/g)) || [],
  );
}

function certificatesOf({ spec }: Gateway): string[] {
  const names = spec.listeners.flatMap(
    ({ tls }) => tls.options['networking.gke.io/pre-shared-certs']?.split(',') ?? [],
  );
  return names.map((name) => lastSegment(name.trim()));
}

function routesOf(ingress: Claimant, facts: Facts): Route[] {
  if (ingress.kind !== 'Ingress') return [];
  const { namespace } = ownerOf(ingress.object);
  const { defaultBackend, rules } = ingress.object.spec;
  const named = [defaultBackend, ...rules.flatMap(({ http }) => http.paths.map(({ backend }) => backend))].flatMap(
    ({ service }) => (service ? [{ namespace, service: service.name, port: service.port }] : []),
  );
  return [...named, { ...DEFAULT_BACKEND, port: { name: 'http', number: 80 } }].map(({ port, ...owner }) => {
    const found = serviceNamed(facts, owner)?.spec.ports.find((each) =>
      port.number === undefined ? each.name === port.name : each.port === port.number,
    );
    return {
      ingress,
      service: { namespace: owner.namespace, name: owner.service },
      port: port.number ?? found?.port,
      nodePort: found?.nodePort,
    };
  });
}

function backendKeys({ service: { namespace, name }, port, nodePort }: Route, uid: string): (string | undefined)[] {
  if (port === undefined) return [`${namespace}/${name}`];
  return [
    familyOf(l7Name(uid, { namespace, service: name, port: String(port) })),
    nodePort === undefined ? undefined : `k8s-be-${nodePort}--${uid}`,
  ];
}
