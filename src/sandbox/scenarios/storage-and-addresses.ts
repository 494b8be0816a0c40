import { csiDisk, plainDisk, publicIp, servicePublicIpName } from '../azure/builders.ts';
import {
  frontendId,
  loadBalancer,
  networkSecurityGroup,
  privateLinkService,
  serviceFrontendName,
} from '../azure/load-balancers.ts';
import { AKS, azureId, type ArmResource } from '../azure/resources.ts';
import { persistentVolume, service, type VolumeOptions } from '../kubernetes/builders.ts';
import { uuidFor } from '../names.ts';
import type { Sandbox } from '../sandbox.ts';
import { days } from '../time.ts';

export interface StorageAndAddresses {
  /** None is attached, and a sweep deletes none. */
  disks: Record<'bound' | 'retained' | 'withoutVolume' | 'exporting' | 'siteRecovery', string>;
  /** Addresses that a sweep must leave, by the reason. */
  publicIps: Record<'serving' | 'egress' | 'usersOwn', string>;
  /** Addresses that a sweep deletes. */
  leakedPublicIps: string[];
}

/** Disks and public addresses that look alike from the cloud's side alone. */
export function plantStorageAndAddresses(sandbox: Sandbox): StorageAndAddresses {
  return { disks: plantDisks(sandbox), ...plantAddresses(sandbox) };
}

function plantDisks({ azure, cluster, seed }: Sandbox): StorageAndAddresses['disks'] {
  const add = (
    claim: { namespace: string; name: string },
    disk: Parameters<typeof csiDisk>[1],
    volume?: Omit<VolumeOptions, 'volumeHandle'>,
  ): string => {
    const resource = csiDisk(`pvc-${uuidFor(`${seed}/${claim.name}`)}`, { claim, ageMs: days(40), ...disk });
    azure.put(resource);
    // The driver writes the group in lower case.
    const volumeHandle = resource.id.replace(/MC_[^/]+/, (group) => group.toLowerCase());
    if (volume) cluster.put(persistentVolume(resource.name, { volumeHandle, claim, ageMs: days(40), ...volume }));
    return resource.name;
  };
  const siteRecovery = 'ledger-db-ASRReplica';
  azure.put(plainDisk(siteRecovery, { ageMs: days(70), tags: { 'ASR-ReplicaDisk': 'This is a replica disk.' } }));
  return {
    bound: add({ namespace: 'shop', name: 'data-orders-db-0' }, {}, {}),
    retained: add(
      { namespace: 'shop', name: 'data-invoices-0' },
      {},
      { phase: 'Released', phaseForMs: days(12), reclaimPolicy: 'Retain' },
    ),
    withoutVolume: add(
      { namespace: 'analytics', name: 'data-kafka-2' },
      { sizeGB: 1024, sku: 'StandardSSD_LRS', ownershipChangedAgoMs: days(16) },
    ),
    exporting: add({ namespace: 'analytics', name: 'data-warehouse-0' }, { diskState: 'ActiveSAS' }),
    siteRecovery,
  };
}

function plantAddresses({ azure, cluster, seed }: Sandbox): Omit<StorageAndAddresses, 'disks'> {
  const exposed = { namespace: 'shop', ageMs: days(50), finalizers: ['service.kubernetes.io/load-balancer-cleanup'] };
  const storefront = service('storefront', { ...exposed, address: '203.0.113.20' });
  const annotations = { 'service.beta.kubernetes.io/azure-load-balancer-internal': 'true' };
  const ordersApi = service('orders-api', { ...exposed, address: '10.224.255.10', annotations });
  cluster.put(storefront, ordersApi);
  const publicIps = {
    serving: servicePublicIpName(storefront.metadata.uid ?? ''),
    egress: uuidFor(`${seed}/egress`),
    usersOwn: 'partner-allow-listed',
  };
  const leaked = ['shop/checkout-canary', 'analytics/grafana'].map((name, index) =>
    publicIp(servicePublicIpName(uuidFor(`${seed}/${name}`)), {
      services: [name],
      address: `203.0.113.${30 + index}`,
      // The group holds another cluster's NICs too, so the default name would prove nothing.
      tags: { 'k8s-azure-cluster-name': AKS.clusterName },
      ageMs: days(23),
    }),
  );
  azure.put(
    publicIp(publicIps.serving, {
      services: ['shop/storefront'],
      address: '203.0.113.20',
      attached: true,
      ageMs: days(50),
    }),
    publicIp(publicIps.egress, {
      tags: { 'aks-managed-type': 'aks-slb-managed-outbound-ip' },
      address: '203.0.113.21',
      attached: true,
      ageMs: days(90),
    }),
    publicIp(publicIps.usersOwn, { address: '203.0.113.22', ageMs: days(80) }),
    ...leaked,
  );
  azure.put(...loadBalancers(seed, publicIps, ordersApi.metadata.uid ?? ''));
  return { publicIps, leakedPublicIps: leaked.map(({ name }) => name).sort() };
}

/** The internal one still has all that `analytics/ledger-feed` had when its finalizer was stripped. */
function loadBalancers(
  seed: string,
  { serving, egress }: StorageAndAddresses['publicIps'],
  internalUid: string,
): ArmResource[] {
  const storefront = serving.replace('kubernetes-', '');
  const live = serviceFrontendName(internalUid);
  const dead = serviceFrontendName(uuidFor(`${seed}/analytics/ledger-feed`));
  return [
    loadBalancer('kubernetes', {
      frontends: [
        { name: egress, publicIpId: azureId('publicIp', egress), outboundRule: 'aksOutboundRule' },
        { name: storefront, publicIpId: azureId('publicIp', serving), rules: [`${storefront}-TCP-80`] },
      ],
    }),
    loadBalancer('kubernetes-internal', {
      frontends: [
        { name: live, privateAddress: '10.224.255.10', rules: [`${live}-TCP-80`] },
        { name: dead, privateAddress: '10.224.255.11', rules: [`${dead}-TCP-9092`] },
      ],
    }),
    networkSecurityGroup('aks-agentpool-31415926-nsg', {
      rules: { 'k8s-azure-lb_allow_IPv4_556f7044ec033071ec0dfcf7cd85bc93': ['203.0.113.20'] },
    }),
    privateLinkService(`pls-${dead}`, {
      frontendId: frontendId('kubernetes-internal', dead),
      service: 'analytics/ledger-feed',
      connections: { 'ledger-reader': 'Approved' },
    }),
  ];
}
