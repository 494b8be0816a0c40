import { describe, expect, it } from 'vitest';
import { canonicalIp, ipBlockKey } from '../../src/common/ip.ts';
import { l4Names, clusterHash } from '../../src/providers/gcp/load-balancer/names.ts';
import { computeResource } from '../../src/sandbox/gcp/builders.ts';
import { l4Chain } from '../../src/sandbox/gcp/load-balancers.ts';
import { GKE, pathOf } from '../../src/sandbox/gcp/resources.ts';
import { service } from '../../src/sandbox/kubernetes/builders.ts';
import { ALL, balanced, one, OTHER_UID, SHOP } from './load-balancer-world.ts';

const FIRST = '2600:1900:4000:2:8000:0:0:0';
const NEXT_BLOCK = '2600:1900:4000:2:8000:1::';
const IN_BLOCK = [FIRST, '2600:1900:4000:2:8000::', '2600:1900:4000:0002:8000::A:1'];

it('spells an IPv6 address one way, and leaves other text alone', () => {
  const others = ['', '10.0.0.1', 'shop-ip', 'lb.example.com:443', 'https://example.com/rules/1'];
  expect([FIRST, ...others].map(canonicalIp)).toEqual(['2600:1900:4000:2:8000::', ...others]);
  expect(others.map(ipBlockKey)).toEqual(others);
  expect(ipBlockKey('fd20::1:0:5')).toBe(ipBlockKey('fd20:0:0:0:0:1:0:0/96'));
});

describe.each([...IN_BLOCK, NEXT_BLOCK])(`beside a rule with ${FIRST}/96, %s`, (ip) => {
  const ifInBlock = (verdict: string, otherwise = 'orphan') => (ip === NEXT_BLOCK ? otherwise : verdict);
  const withSpec = (spec: object) => service('edge', { overrides: { spec: { ...spec } } });

  it.each([
    ['externalIPs', withSpec({ externalIPs: [ip] }), 'in-use'],
    ['a status', service('edge', { address: ip }), 'in-use'],
    ['loadBalancerIP', withSpec({ loadBalancerIP: ip }), 'review'],
  ])('is judged in %s', async (_, user, verdict) => {
    const world = await balanced();
    const { parts } = world.leak(l4Chain(world.ours, SHOP));
    world.edit(parts[0]!, { IPAddress: `${FIRST}/96` });
    world.cluster.put(user);
    expect((await world.judged()).verdicts(parts)).toEqual([ifInBlock(verdict)]);
  });

  it.each([
    ['a route', { ...computeResource('routes', 'via'), nextHopIlb: ip }, 'blocked'],
    [
      'a protected address',
      { ...computeResource('addresses', 'mine'), address: ip, labels: { 'flotsam-keep': '1' } },
      'protected',
    ],
  ])('is judged in %s', async (_, other, verdict) => {
    const world = await balanced();
    const { parts } = world.leak(l4Chain(world.ours, SHOP));
    world.edit(parts[0]!, { IPAddress: `${FIRST}/96` });
    world.gcp.put(other);
    expect((await world.judged()).of(parts[0]!).verdict).toBe(ifInBlock(verdict));
  });

  it("is judged in a retired cluster's successor", async () => {
    const world = await balanced();
    world.drop(world.theirs.vms);
    const address = one(world.leak(l4Chain(world.theirs, { ...SHOP, hasAddress: true })).parts, 'address');
    world.edit(address, { address: FIRST });
    world.cluster.put(withSpec({ externalIPs: [ip] }));
    const { of } = await world.scanned({ retiredCluster: OTHER_UID, project: GKE.project });
    expect(of(address).verdict).toBe(ifInBlock('in-use', 'review'));
  });
});

it("deletes a dual-stack Service's load balancer by its IPv4 rule, whose name the other's was cut from", async () => {
  const world = await balanced();
  const owner = { namespace: 'payments-production-europe', name: 'checkout-frontend-internal' };
  const rules = l4Names(clusterHash(world.ours.uid), owner)
    .all.filter((name) => name.startsWith('k8s2-tcp-'))
    .map((name) => ({
      ...computeResource('forwardingRules', name, { scope: `regions/${GKE.region}` }),
      description: JSON.stringify({ 'networking.gke.io/service-name': `${owner.namespace}/${owner.name}` }),
    }));
  expect(rules[1]!.name < rules[0]!.name).toBe(true);
  world.gcp.put(...rules);
  await world.deleteByName(rules[0]!.name, ALL);
  expect(world.deletes()).toEqual(rules.map(pathOf));
});
