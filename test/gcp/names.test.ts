import { describe, expect, it } from 'vitest';
import { familiesOf, familyOf, l4Name, l7Name, shortUid, verifiedOrigin } from '../../src/providers/gcp/neg/names.ts';

const UID8 = '01234567';
const DIGITS = '0123456789'.repeat(5);
const port = (namespace: string, service: string, port: string) => ({ namespace, service, port });

describe('generated names', () => {
  it.each([
    [l7Name(UID8, port('namespace', 'name', '80')), 'k8s1-01234567-namespace-name-80-5104b449'],
    [l7Name(UID8, port(DIGITS, '0', '0')), 'k8s1-01234567-0123456789012345678901234567890123456-0--72142e04'],
    [
      l7Name(UID8, port(DIGITS, DIGITS.slice(0, 40), '2147483647')),
      'k8s1-01234567-0123456789012345678-0123456789012345-214-ed1f2a2f',
    ],
    [
      l7Name(UID8, port('long-namespace', 'long-service-name', '80'), 'long-subnet-name'),
      'k8s1-01234567-long-namespace-long-service-nam-8-b3be80-5d10aaf3',
    ],
    [l4Name('kubesystem-uid1', port('namespace', 'name', '0')), 'k8s2-7kpbhpki-namespace-name-956p2p7x'],
    [
      l4Name('kubesystem-uid1', port('namespace', 'name', '0'), 'subnet'),
      'k8s2-7kpbhpki-namespace-name-185075-956p2p7x',
    ],
    [l7Name('6b097e81', port('test', 'test-marianh', '80')), 'k8s1-6b097e81-test-test-marianh-80-1330420d'],
    [
      l7Name(UID8, port('payments-production-europe', 'checkout-frontend-canary', '8080')),
      'k8s1-01234567-payments-production-checkout-frontend-80-6b66b77e',
    ],
  ])('computes %s', (computed, expected) => {
    expect(computed).toBe(expected);
  });

  it('takes the last piece of the ingress uid, and refuses an empty one', () => {
    expect(['0123456789abcdef', 'old--0123456789abcdef', '', 'old--'].map(shortUid)).toEqual([
      UID8,
      UID8,
      undefined,
      undefined,
    ]);
  });

  it('finds the port behind a name only when the hash agrees', () => {
    expect(verifiedOrigin('6b097e81', 'k8s1-6b097e81-test-test-marianh-80-1330420d', 'nodes', [])).toEqual(
      port('test', 'test-marianh', '80'),
    );
    const readsAsPort80 = 'k8s1-01234567-payments-production-checkout-frontend-80-6b66b77e';
    const truth = port('payments-production-europe', 'checkout-frontend-canary', '8080');
    expect(verifiedOrigin(UID8, readsAsPort80, 'nodes', [])).toBeUndefined();
    expect(verifiedOrigin(UID8, readsAsPort80, 'nodes', [truth])).toBe(truth);
  });

  it('puts a name and its variant in an extra subnet in one family', () => {
    const long = port('long-namespace', 'long-service-name', '80');
    expect(familiesOf(l7Name(UID8, long, 'extra'), 'extra')).toContain(familyOf(l7Name(UID8, long)));
    expect(familiesOf('web-185075', 'subnet')).toContain('web');
    expect(familiesOf('web-185075', 'another')).not.toContain('web');
  });
});
