import { gcp } from '../../../src/providers/gcp/cloud.ts';
import type { ComputeDeletion } from '../../../src/providers/gcp/descriptor.ts';
import type { SnapshotRequest } from '../../../src/providers/gcp/disk/snapshot.ts';
import { gcpTeardown } from '../../../src/providers/gcp/teardown/teardown.ts';
import type { Thing } from '../world/thing.ts';
import type { Cluster, Story, World } from '../world/world.ts';
import { balancerLife } from './balancer-life.ts';
import { createObject, idleDisk, volumeLife } from './cluster.ts';
import { INGRESS_MAKERS } from './gcp-ingresses.ts';
import { servicePort, servingPort } from './gcp-negs.ts';
import { lookAlikes } from './gcp-parts.ts';
import { createResource, idOf, ingressUid, listOf, nodeTag, ZONE } from './gcp-project.ts';
import { SERVICE_MAKERS } from './gcp-services.ts';
import { strayLease } from './kubelet.ts';
import type { CloudModel } from './model.ts';

const MAKERS = { ...SERVICE_MAKERS, ...INGRESS_MAKERS };

export const gcpModel: CloudModel = {
  cloud: gcp,
  teardown: gcpTeardown,
  requestsASweep: 70,
  locate: ({ account }) => ({ scope: { side: 'gcp', account }, home: account }),

  decode(untyped) {
    const request = untyped as ComputeDeletion | SnapshotRequest;
    const { id } = ('snapshotOf' in request ? request.snapshotOf : request).address;
    return { verb: 'snapshotOf' in request ? 'snapshot' : 'delete', list: listOf(id), id };
  },

  found(world, cluster) {
    cluster.isSelfManaged ??= world.random.chance(0.2);
    createObject(world, cluster, {
      list: 'ingress-uid',
      plural: 'configmaps',
      namespace: 'kube-system',
      name: 'ingress-uid',
      body: () => ({ data: { uid: ingressUid(cluster) } }),
    });
    world.install('svcnegs');
  },

  createSystemMachine(world, cluster, name) {
    const tags = { items: [nodeTag(cluster)] };
    const instance = createResource(world, cluster, idOf(cluster, `${ZONE}/instances/${name}`), () => ({ tags }));
    const labels = cluster.isSelfManaged
      ? {}
      : { ...clusterLabel(cluster), 'goog-gke-node': '', 'goog-gke-volume': '' };
    const body = { status: 'READY', users: [instance.id], labels };
    const disk = createResource(world, cluster, idOf(cluster, `${ZONE}/disks/${name}`), () => body);
    world.bar([disk], 'foreign');
    instance.goesWithCluster = disk.goesWithCluster = true;
    return `gce://${cluster.account}/zone-a/${name}`;
  },

  holdings: [servingPort, (world, cluster) => idleDisk(world, cluster, createDisk)],
  plots: [
    servicePort,
    servicePort,
    servicePort,
    servicePort,
    strayLease,
    csiDisk,
    lookAlikes,
    loadBalancer,
    loadBalancer,
    loadBalancer,
  ],
  makers: MAKERS,
};

function loadBalancer(world: World, cluster: Cluster): Story {
  return balancerLife(world, cluster, world.random.pick(Object.values(MAKERS)));
}

function csiDisk(world: World, cluster: Cluster): Story {
  return volumeLife(world, cluster, createDisk);
}

function clusterLabel({ home }: Cluster): Record<string, string> {
  return { 'goog-gke-cluster-id-base32': `idof${home}` };
}

/** GKE's labels arrive late, or never. */
function createDisk(world: World, cluster: Cluster, name: string): Thing {
  const labels = !cluster.isSelfManaged && world.random.chance(0.7) ? clusterLabel(cluster) : {};
  const origin = { 'kubernetes.io/created-for/pv/name': name, 'storage.gke.io/created-by': 'pd.csi.storage.gke.io' };
  const disk = createResource(world, cluster, idOf(cluster, `${ZONE}/disks/${name}`), ({ marks }) => ({
    status: 'READY',
    sizeGb: '20',
    description: JSON.stringify(origin),
    labels: { ...labels, ...marks },
  }));
  disk.needsReview = true;
  return disk;
}
