import { persistentVolume } from '../kubernetes/builders.ts';
import type { Cluster } from '../kubernetes/cluster.ts';
import { days } from '../time.ts';
import type { ComputeEngine } from './compute.ts';
import { gceBootDisk, gceVolumeDisk, gkeClusterId, PD_DRIVER } from './disks.ts';
import { GKE, pathOf } from './resources.ts';

/** Two disks for review, and two that look just like them: one of a workload at zero, and a neighbour’s. */
export function plantDisks(gcp: ComputeEngine, cluster: Cluster): void {
  const scaledDown = gceVolumeDisk('shop/data-reports-0', { detachedAgoMs: days(6) });
  const claim = { namespace: 'shop', name: 'data-reports-0' };
  cluster.put(persistentVolume(scaledDown.name, { driver: PD_DRIVER, volumeHandle: pathOf(scaledDown), claim }));
  gcp.put(
    gceBootDisk(),
    scaledDown,
    gceVolumeDisk('shop/data-postgres-0', { type: 'pd-ssd', sizeGb: 500, detachedAgoMs: days(31) }),
    gceVolumeDisk('analytics/warehouse', { scope: `regions/${GKE.region}`, sizeGb: 200, detachedAgoMs: days(17) }),
    gceVolumeDisk('shop/data-redis-0', {
      clusterId: gkeClusterId('staging'),
      labels: { 'goog-k8s-cluster-name': 'staging' },
      detachedAgoMs: days(3),
    }),
  );
}
