// The names that GKE's controllers compute. A name is trimmed to fit, so it is computed from an owner and never read as one.
import { base36, hex, trim } from '../neg/names.ts';

const MAX_LENGTH = 63;

/** A Service or an Ingress. */
export interface Owner {
  namespace: string;
  name: string;
}

/** What `k8s2-` names carry of the kube-system UID. */
export function clusterHash(clusterUid: string): string {
  return base36(clusterUid);
}

/** Every name that ingress-gce can give to the parts of one Service's load balancer. */
export function l4Names(cluster: string, { namespace, name }: Owner): { traffic: string[]; all: string[] } {
  const hash = base36([cluster, namespace, name].join(';'));
  const named = (prefix: string, room: number): string =>
    [prefix, cluster, ...trim(room, [namespace, name]), hash].join('-');
  const suffixed = (base: string, suffix: string): string => base.slice(0, MAX_LENGTH - suffix.length) + suffix;
  const backend = named('k8s2', 39);
  const rules = [named('k8s2-tcp', 35), named('k8s2-udp', 35), named('k8s2-l3', 36)];
  const traffic = [backend, suffixed(backend, '-ipv6')];
  const others = [
    ...rules.flatMap((rule) => [rule, suffixed(rule, '-ipv6')]),
    ...['-fw', '-fw-ipv6'].map((suffix) => suffixed(backend, suffix)),
    `${named('k8s2', 34)}-deny`,
    `${named('k8s2', 29)}-deny-ipv6`,
  ];
  return { traffic, all: [...traffic, ...others] };
}

/** What follows `k8s2-fr-`, `k8s2-um-` and the like. Unlike a Service's, its hash is of the whole UID. */
export function v2Stem(clusterUid: string, { namespace, name }: Owner): string {
  return [
    clusterHash(clusterUid),
    ...trim(36, [namespace, name]),
    base36([clusterUid, namespace, name].join(';')),
  ].join('-');
}

/** What follows `k8s2-cr-` in the names of an Ingress's certificates, before the certificate's own hash. */
export function v2CertificateStem(stem: string): string {
  return `${stem.slice(0, stem.indexOf('-'))}-${base36(stem, 16)}`;
}

/** What follows `k8s-ssl-` likewise. */
export function v1CertificateStem(uid: string, { namespace, name }: Owner): string {
  const stem = `${namespace}-${name}--${uid}`;
  return hex(stem.length < MAX_LENGTH ? stem : `${stem.slice(0, MAX_LENGTH - 1)}0`, 16);
}

/** A v1 name that was too long keeps 62 characters and gains a zero. */
export function isCut(v1Name: string): boolean {
  return v1Name.length === MAX_LENGTH && v1Name.endsWith('0');
}

/** The Ingress that a v2 stem was computed from, if it was not trimmed. */
export function verifiedIngress(clusterUid: string, stem: string): Owner | undefined {
  const words = stem.split('-').slice(1, -1);
  return words
    .map((_, split) => ({ namespace: words.slice(0, split).join('-'), name: words.slice(split).join('-') }))
    .find((owner) => v2Stem(clusterUid, owner) === stem);
}
