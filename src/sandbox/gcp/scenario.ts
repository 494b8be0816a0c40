import { merge } from '../json.ts';
import { namespace } from '../kubernetes/builders.ts';
import { uuidFor } from '../names.ts';
import type { Sandbox } from '../sandbox.ts';
import { ago, days, hours, minutes } from '../time.ts';
import { backendService, neg } from './builders.ts';
import { plantDisks } from './disk-scenario.ts';
import { makeGke, negDescription, negGroup, negService, SVCNEGS, type NegGroup, type NegGroupOptions } from './gke.ts';
import { plantGkeLoadBalancers } from './load-balancer-scenario.ts';
import { GKE, type ComputeResource } from './resources.ts';
import { subnetwork } from './subnetworks.ts';

const STUCK_FOR_MS = hours(26);

export interface PlantedGke {
  context: string;
  /** Terminating until a sweep releases its record. */
  stuckNamespace: string;
  /** The names of the records that a sweep removes with their NEGs. */
  leakedRecords: string[];
  /** The name of the one NEG that leaked without a record. */
  leakedNeg: string;
  /** The parts and NEGs of load balancers that a sweep of all kinds deletes. */
  leakedParts: ComputeResource[];
  /** A cluster that left a NEG behind, for `--retired-cluster`. */
  retiredCluster: string;
}

/** A GKE cluster with some of every verdict. */
export async function plantGke(sandbox: Sandbox): Promise<PlantedGke> {
  const cluster = await sandbox.addCluster(GKE.context);
  const { gcp } = sandbox;
  makeGke(cluster);
  // Its primary range is all but empty, and the range that it shares with a neighbour's pods has room for two Nodes.
  gcp.put(subnetwork(GKE.subnet, { secondary: { [GKE.podRange]: '10.4.0.0/21' } }));
  const plant = (options: NegGroupOptions): NegGroup => {
    const group = negGroup(cluster.uid, { ageMs: days(12), ...options });
    gcp.put(...group.negs);
    cluster.put(group.record);
    return group;
  };

  const storefront = plant({ namespace: 'shop', service: 'storefront', size: 4 });
  gcp.put(backendService('shop-storefront', storefront.negs));
  const scaledToZero = plant({ namespace: 'shop', service: 'reports', finalizers: [] });
  const deletedByHand = plant({ namespace: 'shop', service: 'search', size: 2, deletingForMs: days(3) });
  cluster.put(storefront.service, scaledToZero.service, deletedByHand.service);

  const mistyped = { namespace: 'shop', service: 'payments' };
  plant({ ...mistyped, size: 2 });
  cluster.put(negService(mistyped, '{"exposed_ports":{"8080":{}}}'));

  const stuckNamespace = 'preview-1842';
  cluster.put(merge(namespace(stuckNamespace, { ageMs: days(12), deletingForMs: STUCK_FOR_MS }), stuckStatus()));
  const stuck = plant({ namespace: stuckNamespace, service: 'checkout', deletingForMs: STUCK_FOR_MS });
  const forgotten = plant({ namespace: 'shop', service: 'coupons' });
  const unrecorded = negGroup(cluster.uid, { namespace: 'shop', service: 'old-cart', zones: [GKE.zones[2]] });
  gcp.put(...unrecorded.negs);

  const attached = plant({ namespace: 'mesh', service: 'edge-proxy', deletingForMs: hours(5) });
  gcp.put(backendService('autoneg-edge', attached.negs));

  const kept = plant({ namespace: 'shop', service: 'failover', zones: [GKE.zones[0]] });
  cluster.patch(SVCNEGS, kept.name, { metadata: { annotations: { 'flotsam-keep': 'runbook 12' } } }, 'shop');

  const recent = plant({ namespace: 'shop', service: 'canary', zones: [GKE.zones[0]], deletingForMs: minutes(1) });
  cluster.onHeartbeat(() => {
    if (!cluster.has(SVCNEGS, recent.name, 'shop')) return;
    cluster.patch(SVCNEGS, recent.name, { metadata: { deletionTimestamp: ago(minutes(1)) } }, 'shop');
  });

  const retiredCluster = uuidFor(`${sandbox.seed}/retired-gke`);
  const gateway = { namespace: 'istio-system', service: 'istio-ingressgateway' };
  gcp.put(
    neg('ingressgateway', { description: negDescription(retiredCluster, gateway), ageMs: days(140) }),
    neg('on-prem-bridge', { description: 'Managed by Terraform', size: 2 }),
    neg(`k8s1-${GKE.ingressUid.slice(0, 8)}-payments-production-checkout-frontend-80-5be1c07a`, { ageMs: days(80) }),
  );

  const leakedParts = plantGkeLoadBalancers(sandbox, cluster);

  plantDisks(gcp, cluster);

  cluster.runsControllers = true;
  const leakedRecords = [stuck.name, forgotten.name];
  return {
    context: GKE.context,
    stuckNamespace,
    leakedRecords,
    leakedNeg: unrecorded.name,
    leakedParts,
    retiredCluster,
  };
}

function stuckStatus(): { status: object } {
  const since = { status: 'True', lastTransitionTime: ago(STUCK_FOR_MS) };
  const conditions = [
    {
      type: 'NamespaceContentRemaining',
      reason: 'SomeResourcesRemain',
      message: `Some resources are remaining: ${SVCNEGS}.networking.gke.io has 1 resource instances`,
      ...since,
    },
    {
      type: 'NamespaceFinalizersRemaining',
      reason: 'SomeFinalizersRemain',
      message:
        'Some content in the namespace has finalizers remaining: networking.gke.io/neg-finalizer in 1 resource instances',
      ...since,
    },
  ];
  return { status: { conditions } };
}
