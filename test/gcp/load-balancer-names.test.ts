import { describe, expect, it } from 'vitest';
import { markOf } from '../../src/providers/gcp/load-balancer/marks.ts';
import {
  clusterHash,
  l4Names,
  v1CertificateStem,
  v2CertificateStem,
  v2Stem,
  verifiedIngress,
} from '../../src/providers/gcp/load-balancer/names.ts';
import type { PartType } from '../../src/providers/gcp/load-balancer/part-types.ts';
import { loadBalancerNameOf } from '../../src/providers/kubernetes/load-balancers.ts';

const CLUSTER = 'kubesystem-uid1';
const UID = '0123456789abcdef';
const SHORT = { namespace: 'namespace', name: 'name' };
const LONG = { namespace: 'payments-production-europe', name: 'checkout-frontend-canary' };
const A = 'ad362ac9ef5dd48eea16791abf6c1be0';

const mark = (type: PartType, name: string, description?: object | string) =>
  markOf({
    type,
    name,
    location: 'global',
    description: typeof description === 'object' ? JSON.stringify(description, null, 1) : description,
  });

describe('names', () => {
  it("of an Ingress are ingress-gce's", () => {
    expect(v2Stem(CLUSTER, SHORT)).toBe('7kpbhpki-namespace-name-uhmwf5xi');
    expect(v2Stem(CLUSTER, LONG)).toBe('7kpbhpki-payments-production-checkout-frontend-yszvzccy');
    expect(v2CertificateStem(v2Stem(CLUSTER, SHORT))).toBe('7kpbhpki-fvix6gj3ge1emsdj');
    expect(v1CertificateStem(UID, SHORT)).toBe('df90e96d0f97b3fa');
  });

  it.each([
    [SHORT, 'k8s2-tcp-7kpbhpki-namespace-name-956p2p7x'],
    [SHORT, 'k8s2-7kpbhpki-namespace-name-956p2p7x-deny'],
    [LONG, 'k8s2-tcp-7kpbhpki-payments-production-checkout-fronten-h8g54tex'],
    [LONG, 'k8s2-7kpbhpki-payments-production-e-checkout-frontend---fw-ipv6'],
  ])('of Service %j include %s', (owner, name) => {
    expect(l4Names(clusterHash(CLUSTER), owner).all).toContain(name);
  });

  it("follow from a Service's UID", () => {
    expect(loadBalancerNameOf('d362ac9e-f5dd-48ee-a167-91abf6c1be0a')).toBe(A);
  });

  it('give their Ingress back only where the hash confirms it', () => {
    const owner = { namespace: 'a-b', name: 'c-d' };
    expect(verifiedIngress(CLUSTER, v2Stem(CLUSTER, owner))).toEqual(owner);
    expect(verifiedIngress(CLUSTER, v2Stem(CLUSTER, LONG))).toBeUndefined();
  });
});

describe('marks', () => {
  const service = { 'kubernetes.io/service-name': 'shop/web' };

  it.each<[PartType, string, object | string | undefined]>([
    ['rule', A, service],
    ['rule', `${A}-ipv6`, { 'networking.gke.io/service-name': 'shop/web' }],
    ['check', A, { 'kubernetes.io/service-name': A }],
    ['firewall', A, service],
    ['firewall', `k8s-fw-${A}`, service],
    ['firewall', `k8s-fw-${A}-deny`, service],
    ['firewall', `k8s-${A}-http-hc`, service],
    ['firewall', `${A}-hc`, undefined],
  ])("tie %s %s to a Service's UID", (type, name, description) => {
    expect(mark(type, name, description)).toMatchObject({ scheme: 'service-uid', key: A });
  });

  it('tie a name that lost its hash to its Service by the description', () => {
    const name = 'k8s2-7kpbhpki-payments-production-e-checkout-frontend---fw-ipv6';
    const described = (service: string) => mark('firewall', name, { 'networking.gke.io/service-name': service });
    expect(described(`${LONG.namespace}/${LONG.name}`)).toMatchObject({ owner: LONG, cluster: '7kpbhpki' });
    expect(described('shop/web')).toBeUndefined();
  });

  it('tie the parts of a v1 Ingress together, however each was cut', () => {
    const stem = `${LONG.namespace}-${LONG.name}--${UID}`;
    const marks = (['um', 'fws'] as const).map((type) =>
      mark(type === 'um' ? 'url-map' : 'rule', `${`k8s-${type}-${stem}`.slice(0, 62)}0`),
    );
    expect(marks).toMatchObject([
      { uid: '01', isCut: true },
      { uid: '0', key: marks[0]?.key },
    ]);
  });

  it.each<[PartType, string, object | string | undefined]>([
    ['rule', A, undefined],
    ['pool', A, 'Made by Terraform'],
    ['rule', 'k8s2-fr-7kpbhpki-namespace-name-uhmwf5xi', undefined],
    ['backend-service', 'k8s2-7kpbhpki-namespace-name-956p2p7x', undefined],
    ['backend-service', 'k8s1-6b097e81-test-test-marianh-80-1330420d', undefined],
    ['check', 'k8s1-6b097e81-test-test-marianh-80-1330420d', 'Managed by autoneg'],
    ['rule', `k8s-fw-shop-web--${UID}`, { 'kubernetes.io/ingress-name': 'other/one' }],
    ['certificate', 'mcrt-6a1f2c3d-1111-2222-3333-444455556666', undefined],
  ])('are not seen in %s %s described as %j', (type, name, description) => {
    expect(mark(type, name, description)).toBeUndefined();
  });
});
