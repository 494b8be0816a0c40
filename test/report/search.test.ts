import { expect, test } from 'vitest';
import { resourceSearch, type Searchable } from '../../src/report/search.ts';

const nic: Searchable = {
  id: '/subscriptions/s/resourceGroups/MC_prod/providers/Microsoft.Network/networkInterfaces/aks-a',
  name: 'aks-a',
  kind: 'azure-nic',
  verdict: 'orphan',
  reason: 'Its VM is gone.',
  namespace: 'shop',
  otherNamespaces: ['cart'],
  group: 'MC_prod',
  holds: [{ subnet: 'nodes-b', addresses: 1 }],
};

test.each(['', 'AKS-A', 'azure-nic orphan', 'gone', 'shop cart', 'mc_prod', 'nodes-b', nic.id])(
  '%j finds it',
  (query) => {
    expect(resourceSearch(query)(nic)).toBe(true);
  },
);

test.each(['aks-a review', 'subscriptions', 'aks.a', '(', '.*'])('%j does not', (query) => {
  expect(resourceSearch(query)(nic)).toBe(false);
});
