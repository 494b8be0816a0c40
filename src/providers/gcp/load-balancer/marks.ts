// What a part's name and description say of who made it, and for what. None of it proves whose it is.
import * as z from 'zod';
import { parseJsonText } from '../../../common/json.ts';
import { isCut, l4Names, v2CertificateStem, type Owner } from './names.ts';
import type { PartType } from './part-types.ts';

export interface Mark {
  /**
   * `service-uid`: named after a Service's UID. `service`: after its namespace and name. `backend`: after a Service port
   * that Ingresses share. `shared`: made once for the whole cluster.
   */
  scheme: 'service-uid' | 'service' | 'ingress-v2' | 'ingress-v1' | 'certificate-v1' | 'backend' | 'shared';
  /** The same for all parts that were made for one owner. */
  key: string;
  /** The piece of the name that the owner is found by. */
  stem: string;
  /** As described. */
  owner?: Owner;
  /** The hash of a kube-system UID. */
  cluster?: string;
  /** An id from an `ingress-uid` ConfigMap, or its first 8 characters. */
  uid?: string;
  /** `uid` is whatever was left of it. */
  isCut?: boolean;
  /** A firewall rule that lets clients in, and not health checks. */
  isTraffic?: boolean;
}

interface Named {
  type: PartType;
  name: string;
  /** `global`, `regions/R` or `zones/Z`. */
  location: string;
  collection?: string;
  description?: string;
}

/** What the longest prefix of a v1 name leaves of it, so that all of one Ingress's names agree on it. */
const V1_COMMON_LENGTH = 54;

const FRONT_END: readonly PartType[] = ['rule', 'proxy', 'url-map', 'address'];
const LAYER_4: readonly PartType[] = ['rule', 'backend-service', 'pool', 'check', 'address', 'firewall'];

const SHARED: readonly (readonly [PartType, RegExp])[] = [
  ['check', /^(?<key>k8s2-(?<cluster>[0-9a-z]{8})-l4-shared-hc)$/],
  ['firewall', /^(?<key>k8s2-(?<cluster>[0-9a-z]{8})-l4-shared-hc)-fw(-ipv6)?$/],
  ['check', /^(?<key>k8s-(?<uid>[0-9a-z]+)-node)$/],
  ['firewall', /^(?<key>k8s-(?<uid>[0-9a-z]+)-node)-(http-)?hc$/],
  ['backend-service', /^(?<key>k8s-(?<uid>[0-9a-z]+)-internal-(tcp|udp)-nmv1-[0-9a-f]{16})$/],
  ['firewall', /^(?<key>k8s-fw-l7--(?<uid>[0-9a-z]+))$/],
  ['group', /^(?<key>k8s-ig--(?<uid>[0-9a-z]+))$/],
];

const descriptionSchema = z.record(z.string(), z.unknown());

/** Nothing for what no controller of Services or Ingresses made, however much its name looks like it. */
export function markOf(part: Named): Mark | undefined {
  return (
    sharedMark(part) ?? serviceUidMark(part) ?? serviceMark(part) ?? v2Mark(part) ?? v1Mark(part) ?? backendMark(part)
  );
}

export function serviceKey(cluster: string, { namespace, name }: Owner): string {
  return `${cluster} ${namespace}/${name}`;
}

function sharedMark({ type, name, location, collection }: Named): Mark | undefined {
  const { key, cluster, uid } =
    SHARED.find(([only, pattern]) => only === type && pattern.test(name))?.[1].exec(name)?.groups ?? {};
  if (key === undefined) return undefined;
  // The check of target pools has the name of internal load balancers' one, and a firewall rule of its own.
  const isOfPools = collection === 'httpHealthChecks' || name.endsWith('-http-hc');
  const variant = type === 'group' ? ` ${location}` : isOfPools ? ' http' : '';
  return { scheme: 'shared', key: key + variant, stem: key, cluster, uid };
}

function serviceUidMark({ type, name, description }: Named): Mark | undefined {
  const pattern =
    type === 'firewall' ? /^(?:k8s-fw-|k8s-)?(a[0-9a-f]{31})(-deny|-http-hc|-hc)?$/ : /^(a[0-9a-f]{31})(-ipv6)?$/;
  const [, stem, suffix] = pattern.exec(name) ?? [];
  if (!stem || !LAYER_4.includes(type)) return undefined;
  const owner = describedService(description);
  // A legacy health check is described by its own name, and an internal one's firewall rule not at all.
  const isDescribed =
    owner !== undefined ||
    (suffix === '-hc' && !description) ||
    (type === 'check' && fieldOf(description, 'kubernetes.io/service-name') === stem);
  return isDescribed
    ? { scheme: 'service-uid', key: stem, stem, owner, isTraffic: type === 'firewall' && !suffix }
    : undefined;
}

function serviceMark({ type, name, description }: Named): Mark | undefined {
  const [, cluster] = /^k8s2-(?:(?:tcp|udp|l3)-)?([0-9a-z]{8})-/.exec(name) ?? [];
  const owner = cluster && LAYER_4.includes(type) ? describedService(description) : undefined;
  if (!cluster || !owner) return undefined;
  const { all, traffic } = l4Names(cluster, owner);
  const key = serviceKey(cluster, owner);
  const isTraffic = type === 'firewall' && traffic.includes(name);
  return all.includes(name) ? { scheme: 'service', key, stem: key, owner, cluster, isTraffic } : undefined;
}

function v2Mark({ type, name, location, description }: Named): Mark | undefined {
  const isCertificate = type === 'certificate';
  const pattern = isCertificate
    ? /^k8s2-cr-(([0-9a-z]{8})-[0-9a-z]{16})-[0-9a-f]{16}$/
    : /^k8s2-(?:fr|fs|tp|ts|um|rm)-(([0-9a-z]{8})-.*-[0-9a-z]{8})$/;
  const [, stem, cluster] = pattern.exec(name) ?? [];
  if (!stem || !(isCertificate || FRONT_END.includes(type))) return undefined;
  const owner = describedIngress(description);
  if (!owner && (type === 'rule' || type === 'proxy')) return undefined;
  const key = `${isCertificate ? stem : v2CertificateStem(stem)} ${location}`;
  return { scheme: 'ingress-v2', key, stem, owner, cluster };
}

function v1Mark({ type, name, location, description }: Named): Mark | undefined {
  const kept = isCut(name) ? name.slice(0, -1) : name;
  const uid = /--([0-9a-z]*)$/.exec(kept)?.[1];
  if (type === 'certificate') {
    const [, hash, stem = hash] =
      /^k8s-ssl-(?:([0-9a-f]{16})-[0-9a-f]{16}(?:--[0-9a-z]*)?|(?:1-)?(.+))$/.exec(kept) ?? [];
    return stem === undefined
      ? undefined
      : { scheme: 'certificate-v1', key: `${name} ${location}`, stem, uid, isCut: isCut(name) };
  }
  const [, stem] = /^k8s-(?:fws?|tps?|um|rm)-(.+)$/.exec(kept) ?? [];
  const owner = describedIngress(description);
  // The oldest have no description.
  if (!stem || !FRONT_END.includes(type) || (description && !owner)) return undefined;
  if (
    owner &&
    !`${owner.namespace}-${owner.name}`.startsWith(stem.slice(0, owner.namespace.length + owner.name.length + 1))
  )
    return undefined;
  const key = `v1 ${stem.slice(0, V1_COMMON_LENGTH)} ${location}`;
  return { scheme: 'ingress-v1', key, stem, owner, uid, isCut: isCut(name) };
}

/** Terraform and autoneg name theirs after the NEG too, so only the description tells the controller's. */
function backendMark({ type, name, location, description = '' }: Named): Mark | undefined {
  const [, ofNeg, uid = ofNeg] = /^(?:k8s1-([0-9a-z]+)-.*-[0-9a-f]{8}|k8s-be-\d+--([0-9a-z]+))$/.exec(name) ?? [];
  if (uid === undefined) return undefined;
  const owner = type === 'backend-service' ? ownerIn(description, 'kubernetes.io/service-name') : undefined;
  const isCheck =
    type === 'check' && (/kubernetes L7/i.test(description) || fieldOf(description, 'k8sResource') !== undefined);
  return owner || isCheck ? { scheme: 'backend', key: `${name} ${location}`, stem: name, owner, uid } : undefined;
}

function describedService(description: string | undefined): Owner | undefined {
  return ownerIn(description, 'kubernetes.io/service-name') ?? ownerIn(description, 'networking.gke.io/service-name');
}

function describedIngress(description: string | undefined): Owner | undefined {
  return ownerIn(description, 'kubernetes.io/ingress-name');
}

function ownerIn(description: string | undefined, key: string): Owner | undefined {
  const [, namespace, name] =
    /^([a-z0-9][-a-z0-9]*)\/([a-z0-9][-.a-z0-9]*)$/.exec(fieldOf(description, key) ?? '') ?? [];
  return namespace && name ? { namespace, name } : undefined;
}

function fieldOf(description: string | undefined, key: string): string | undefined {
  const value = parseJsonText(descriptionSchema, description)?.[key];
  return typeof value === 'string' ? value : undefined;
}
