// Persistent disks as GKE and its volume drivers leave them.
import { merge, type JsonObject } from '../json.ts';
import { uuidFor } from '../names.ts';
import { ago, days } from '../time.ts';
import { computeResource, type Placement } from './builders.ts';
import { hexHash } from './identity.ts';
import { GKE, LINK_BASE, type ComputeResource } from './resources.ts';

export const PD_DRIVER = 'pd.csi.storage.gke.io';
export const GKE_CLUSTER_ID = gkeClusterId('demo');

/** In base32, GKE's id of the cluster that `gkeIdentity` gives this name. */
export function gkeClusterId(name: string): string {
  const digits = BigInt(`0x${hexHash(`${name} id`, 64)}0`)
    .toString(32)
    .padStart(52, '0');
  return digits.replace(/./g, (digit) => 'abcdefghijklmnopqrstuvwxyz234567'.charAt(parseInt(digit, 32)));
}

export interface GceDiskOptions extends Placement {
  type?: string;
  sizeGb?: number;
  labels?: Record<string, string>;
  /** An object is written as JSON. */
  description?: string | JsonObject;
  /** The name of an instance in the first zone. */
  attachedTo?: string;
  detachedAgoMs?: number;
  /** A merge patch, applied last. */
  overrides?: JsonObject;
}

export function gceDisk(name: string, options: GceDiskOptions = {}): ComputeResource {
  const { project = GKE.project, scope = `zones/${GKE.zones[0]}`, ageMs = days(40), description, attachedTo } = options;
  const base = `${LINK_BASE}projects/${project}`;
  const disk = {
    ...computeResource('disks', name, { project, scope, ageMs }),
    description: typeof description === 'object' ? JSON.stringify(description) : description,
    sizeGb: String(options.sizeGb ?? 100),
    status: 'READY',
    type: `${base}/${scope}/diskTypes/${options.type ?? 'pd-balanced'}`,
    labels: options.labels,
    users: attachedTo === undefined ? undefined : [`${base}/zones/${GKE.zones[0]}/instances/${attachedTo}`],
    replicaZones: scope.startsWith('regions/')
      ? GKE.zones.slice(0, 2).map((zone) => `${base}/zones/${zone}`)
      : undefined,
    lastAttachTimestamp: ago(ageMs),
    lastDetachTimestamp: options.detachedAgoMs === undefined ? undefined : ago(options.detachedAgoMs),
  };
  return merge(disk, options.overrides);
}

export interface GceVolumeOptions extends GceDiskOptions {
  /** Default: `GKE_CLUSTER_ID`. Null for a disk that GKE has not labelled. */
  clusterId?: string | null;
}

/** The CSI driver's disk for a claim, given as `namespace/name`, whose UID is `uuidFor(claim)`. */
export function gceVolumeDisk(claim: string, options: GceVolumeOptions = {}): ComputeResource {
  const { clusterId = GKE_CLUSTER_ID } = options;
  const [namespace = '', name = ''] = claim.split('/');
  const volume = `pvc-${uuidFor(claim)}`;
  const description = {
    'kubernetes.io/created-for/pv/name': volume,
    'kubernetes.io/created-for/pvc/name': name,
    'kubernetes.io/created-for/pvc/namespace': namespace,
    'storage.gke.io/created-by': PD_DRIVER,
  };
  const labels = { ...(clusterId !== null && gkeLabels(clusterId)), ...options.labels };
  return gceDisk(volume, { description, ...options, labels });
}

/** Of the Node that `makeGke` puts in the first zone, unless another is named. */
export function gceBootDisk(node = 'gke-demo-default-pool-b', clusterId = GKE_CLUSTER_ID): ComputeResource {
  return gceDisk(node, { attachedTo: node, labels: { ...gkeLabels(clusterId), 'goog-gke-node': '' } });
}

function gkeLabels(clusterId: string): Record<string, string> {
  return { 'goog-gke-cluster-id-base32': clusterId, 'goog-gke-volume': '', 'goog-k8s-cluster-name': 'demo' };
}
