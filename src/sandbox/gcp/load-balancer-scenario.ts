import type { Cluster } from '../kubernetes/cluster.ts';
import { uuidFor } from '../names.ts';
import type { Sandbox } from '../sandbox.ts';
import { days } from '../time.ts';
import { computeResource } from './builders.ts';
import { negService } from './gke.ts';
import { gkeIdentity } from './identity.ts';
import { ingressChain, l4Chain, legacyChain } from './load-balancers.ts';
import { GKE, type ComputeResource } from './resources.ts';

/** Live, leaked and held load balancers, and a neighbour's of the same name. Returns what a sweep of all kinds deletes. */
export function plantGkeLoadBalancers({ gcp, seed }: Sandbox, cluster: Cluster): ComputeResource[] {
  const ours = gkeIdentity(cluster.uid);
  const neighbour = gkeIdentity(uuidFor(`${seed}/neighbour-gke`), 'staging');
  const shop = { namespace: 'shop', ageMs: days(12) };

  const site = ingressChain(ours, { ...shop, name: 'www', hasTls: true });
  const broker = legacyChain(ours, { ...shop, name: 'mqtt' });
  cluster.put(site.owner, broker.owner, negService({ namespace: 'shop', service: 'www' }, '{"ingress":true}'));

  const sale = ingressChain(ours, { ...shop, name: 'spring-sale' });
  const api = legacyChain(ours, { ...shop, name: 'partner-api', isLocal: true });

  const published = l4Chain(ours, { ...shop, name: 'ledger', isInternal: true });
  const attachment = {
    ...computeResource('serviceAttachments', 'ledger-for-finance', { scope: `regions/${GKE.region}` }),
    targetService: published.parts[0]?.selfLink,
  };

  const theirs = legacyChain(neighbour, { ...shop, name: 'partner-api' });
  gcp.put(
    ...[site, broker, sale, api, published, theirs].flatMap(({ all }) => all),
    attachment,
    ...ours.vms,
    ...neighbour.vms,
  );
  return [...sale.parts, ...sale.negs.slice(0, 1), ...api.parts];
}
