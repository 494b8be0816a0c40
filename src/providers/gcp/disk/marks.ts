// What the volume drivers and GKE write on a disk.
import * as z from 'zod';
import { parseJsonText } from '../../../common/json.ts';
import { optionalText } from '../../kubernetes/object.ts';
import type { Disk } from './descriptor.ts';

export const CSI_DRIVER = 'pd.csi.storage.gke.io';

const BASE32 = 'abcdefghijklmnopqrstuvwxyz234567';
const BASE32_ID = /^[a-z2-7]{7,}$/;
const CLUSTER_ID_LABELS = ['goog-gke-cluster-id-base32', 'cluster-id-gke-io'];
/** Boot disks have the first too. */
const VOLUME_LABELS = ['goog-gke-volume', 'volume-publish-status-gke-io'];
/** The CSI driver's description when it is given no metadata. */
const BARE_DESCRIPTION = /created by GCE-PD CSI Driver$/;
/** The in-tree driver puts a cluster's prefix before it. */
const VOLUME_NAME = /(?:^|-)(pvc-([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}))$/;

const descriptionSchema = z.object({
  'kubernetes.io/created-for/pv/name': optionalText,
  'kubernetes.io/created-for/pvc/name': optionalText,
  'kubernetes.io/created-for/pvc/namespace': optionalText,
  'storage.gke.io/created-by': optionalText,
});

export interface Origin {
  /** A driver made it for a PersistentVolume. A name alone does not show that. */
  isVolume: boolean;
  volume?: string;
  claim?: { namespace: string; name: string };
  claimUid?: string;
}

export function originOf(disk: Disk): Origin {
  const described = parseJsonText(descriptionSchema, disk.description) ?? {};
  const {
    'kubernetes.io/created-for/pv/name': volume,
    'kubernetes.io/created-for/pvc/name': name,
    'kubernetes.io/created-for/pvc/namespace': namespace,
    'storage.gke.io/created-by': driver,
  } = described as Partial<z.output<typeof descriptionSchema>>;
  const [, namedAfter, claimUid] = VOLUME_NAME.exec(disk.address.name) ?? [];
  const isMarked =
    Boolean(volume) ||
    driver === CSI_DRIVER ||
    BARE_DESCRIPTION.test(disk.description ?? '') ||
    VOLUME_LABELS.some((label) => label in disk.labels);
  return {
    isVolume: isMarked && !isBootDisk(disk),
    volume: volume ?? namedAfter,
    claim: namespace && name ? { namespace, name } : undefined,
    claimUid,
  };
}

export function isBootDisk({ labels }: Disk): boolean {
  return 'goog-gke-node' in labels;
}

/** GKE's own id of a cluster, which is not its kube-system UID. Unlike a cluster's name it is never reused. */
export function clusterIdsOf({ labels }: Disk): string[] {
  return [...new Set(CLUSTER_ID_LABELS.flatMap((label) => labels[label] || []))];
}

/** Whether every id in its labels is that of the cluster with this node tag, which holds the id's first 4 bytes. */
export function bearsIdOf(nodeTag: string, disk: Disk): boolean {
  const ids = clusterIdsOf(disk);
  return ids.length > 0 && ids.every((id) => BASE32_ID.test(id) && nodeTag.endsWith(`-${firstBytesOf(id)}-node`));
}

/** The node tag of the cluster that its labels name, for a user to recognise. */
export function nodeTagOf(disk: Disk): string | undefined {
  const [id] = clusterIdsOf(disk);
  const name = disk.labels['goog-k8s-cluster-name'];
  return id && name && BASE32_ID.test(id) ? `gke-${name}-${firstBytesOf(id)}-node` : undefined;
}

/** In hex. Seven digits of base32 are those 32 bits and 3 more. */
function firstBytesOf(id: string): string {
  const bits = id
    .slice(0, 7)
    .split('')
    .reduce((value, digit) => value * BASE32.length + BASE32.indexOf(digit), 0);
  return Math.floor(bits / 8)
    .toString(16)
    .padStart(8, '0');
}
