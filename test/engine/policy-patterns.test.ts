import fc from 'fast-check';
import { expect, test } from 'vitest';
import { protectionOf, protectionsCovering } from '../../src/engine/model/policy.ts';
import type { Resource } from '../../src/engine/model/resource.ts';
import { parsePolicy } from '../../src/files/policy-format.ts';

const GROUP = '/subscriptions/1/resourceGroups/MC_shop_prod_westeurope';
const nic = (name: string, more: Partial<Resource>): Resource => ({
  kind: 'azure-nic',
  id: `${GROUP}/providers/Microsoft.Network/networkInterfaces/${name}`,
  name,
  group: 'MC_shop_prod_westeurope',
  marks: {},
  ...more,
});
const kept = nic('aks-gpu-x7k2p', {
  namespace: 'shop',
  otherNamespaces: ['billing'],
  holds: [{ subnet: 'nodes-a', addresses: 1 }],
  marks: { team: 'payments', owner: 'Ops (SRE) Berlin', 'karpenter.sh_nodepool': 'gpu', 'Cost Center': "Bob's [EU]" },
});
/** Much like it, and meant by none of the entries. */
const other = nic('aks-general-x7k2q', {
  namespace: 'shopping',
  holds: [{ subnet: 'nodes-b', addresses: 1 }],
  marks: { team: 'search', owner: 'Ops', 'karpenter.sh_nodepool': 'general', 'Cost Center': 'Bob' },
});

function covered(line: string) {
  const { entries, problems } = parsePolicy(`protect:\n  - ${line}\n`, ['azure-nic', 'azure-vm']);
  expect(problems).toEqual([]);
  const protections = entries.map(({ entry }) => protectionOf(entry, ''));
  return [kept, other].filter((each) => protectionsCovering(each, protections).length > 0);
}

test.each([
  'tag: team=payments',
  'tag: team = payments',
  'tag: team:payments',
  'tag: "team: payments"',
  'tag: team==payments',
  'tag: Team=PAYMENTS',
  'tag: team="payments"',
  'tag: “team”=“payments”',
  'tag: team＝payments',
  'tag: team payments',
  'tag: payments',
  'tag: team in (ml, payments)',
  'tag: team=ml,payments',
  'tag: team=ml|payments',
  'tag: team=ml or payments',
  'tag: team={ml, payments}',
  'tag: env=prod, team=payments',
  'tag: env=prod team=payments',
  'tag: Key=team,Values=payments',
  'tag: {team: payments}',
  'tag: {key: team, value: payments}',
  'tag: [env=prod, team=payments]',
  'tag: team = pay*',
  'tag: team:pay.*',
  'tag: owner=Ops (SRE)*',
  'tag: owner = ops (sre) berlin',
  'tag: owner=*(SRE)*',
  'tag: Cost Center=Bob’s [EU]',
  'tag: karpenter.sh/nodepool=gpu',
  'name: a, aks-gpu-x7k2p',
  'name: aks-gpu-x7k2p,b',
  'name: a; aks-gpu-x7k2p',
  'name: a aks-gpu-x7k2p',
  'name: a | aks-gpu-*',
  'name: "{a, aks-gpu-x7k2p}"',
  'name: "{a, aks-gpu-*, b}"',
  'name: {a, aks-gpu-x7k2p}',
  'name: aks-{spot, gpu}-*',
  'name: [a, aks-gpu-x7k2p]',
  'name: "[a, aks-gpu-x7k2p]"',
  'name: |\n      a\n      aks-gpu-x7k2p',
  'name: aks-gpu-.*',
  'name: .*gpu.*',
  'name: ^aks-gpu',
  'name: ^aks-(spot|gpu)-\\w+$',
  'name: aks-gpu-[a-z0-9]{5}',
  'name: aks-gpu-[a-z0-9]+',
  'name: /gpu/',
  'name: aks-gpu-%',
  'name: aks-gpu-',
  'name: aks-gpu…',
  'name: aks–gpu–x7k2p',
  'name: aks‑gpu‑*',
  'name: aks−gpu—x7k2p',
  'name: aks-gpu-\u00adx7k2p\u200b',
  'name: "\u00a0aks-gpu-x7k2p "',
  'name: ‘aks-gpu-x7k2p’',
  'name: "`aks-gpu-x7k2p`"',
  'name: AKS-GPU-X7K2P',
  'name: <aks-gpu-x7k2p>',
  'name: aks-gpu-x7k2p.',
  'name: azure-nic/aks-gpu-x7k2p',
  `name: ${kept.id}`,
  'id: aks-gpu-x7k2p',
  `id: ${kept.id.toLowerCase()}/`,
  `id: ${kept.id.slice(1)}`,
  `id: ${kept.id}/ipConfigurations/primary`,
  `id: https://portal.azure.com/#@shop/resource${kept.id}/overview`,
  'id: "*/aks-gpu-x7k2p"',
  'namespace: shop',
  'namespace: billing',
  'namespace: a, Billing',
  'namespace: namespace/shop',
  'subnet: nodes–a',
  `subnet: ${GROUP}/providers/Microsoft.Network/virtualNetworks/aks/subnets/nodes-a`,
  'kind: azure-vm, azure-nic\n    name: "*gpu*"',
])('%s protects what was meant, and not its look-alike', (line) => {
  expect(covered(line)).toEqual([kept]);
});

test.each([
  'name: aks-gpu',
  'name: "*prod*"',
  'name: "!aks-gpu-*"',
  'tag: team=pay',
  'tag: owner=payments',
  'namespace: sho',
  'name: aks-gpu-x7k2p\n    kind: azure-vm',
  'name: ^(a+)+b(',
])('%s protects neither', (line) => {
  expect(covered(line)).toEqual([]);
});

test.each(['group: mc_shop_*', `group: ${GROUP}`, 'group: westeurope', 'tag: team', 'name: .*', 'name: "*"'])(
  '%s protects both',
  (line) => {
    expect(covered(line)).toEqual([kept, other]);
  },
);

const odd = fc.string({ unit: fc.constantFrom(...'ab-/*.,=: ()[]{}|\\^$+?!"–%É'), minLength: 1, maxLength: 12 });

test('whatever a name or a tag holds, an entry that repeats it protects it', () => {
  fc.assert(
    fc.property(odd, odd, (name, value) => {
      const resource = nic(name, { marks: { [name]: value } });
      for (const entry of [{ name }, { id: resource.id }, { tag: name }, { tag: `${name}=${value}` }])
        expect(protectionsCovering(resource, [protectionOf(entry, '')]), JSON.stringify(entry)).toHaveLength(1);
    }),
    { seed: 12, numRuns: 300 },
  );
});

test('the index finds just what trying every entry finds', () => {
  const short = fc.string({ unit: fc.constantFrom(...'ab/*,{}|.'), minLength: 1, maxLength: 5 });
  fc.assert(
    fc.property(fc.array(short), short, (patterns, name) => {
      const protections = patterns.flatMap((text) => [
        protectionOf({ name: text }, ''),
        protectionOf({ id: text }, ''),
      ]);
      const resource = nic(name, {});
      expect(protectionsCovering(resource, protections)).toEqual(protections.filter((each) => each.covers(resource)));
    }),
    { seed: 12, numRuns: 300 },
  );
});
