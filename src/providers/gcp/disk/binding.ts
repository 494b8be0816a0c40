// Which of a project's disks are this cluster's.
import { withCommand, type Notice } from '../../../common/next-step.ts';
import { counted, listed, shell } from '../../../common/text.ts';
import { checkGaps, type Facts } from '../../../engine/model/facts.ts';
import type { Binding } from '../../../engine/model/kind.ts';
import { seenItems, type Gap } from '../../../engine/model/source.ts';
import { clear, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import { liveNodes, noLiveNode, providerIdsOf } from '../../kubernetes/live-nodes.ts';
import { nodeLeases, nodes, type KubeNode } from '../../kubernetes/sources.ts';
import { volumeClaims } from '../../kubernetes/volume-claims.ts';
import { parseAddress } from '../address.ts';
import { disks, type Disk } from './descriptor.ts';
import { clusterIdsOf, isBootDisk, originOf } from './marks.ts';
import { claimsByUid, volumesOf } from './users.ts';

const CHECK = 'Cluster';
const COLUMNS = 'table(name,sizeGb,labels.goog-k8s-cluster-name,description)';

export interface DiskBinding {
  project: string;
  isRetired: boolean;
  /** Why no disk of the project can be judged. */
  unbound?: Gap;
  /** Set instead when the Nodes could not be read. */
  unread?: Check;
  /** GKE's id of this cluster, and the disk that it was learnt from. */
  cluster?: { id: string; shownBy: string };
  /** The addresses of the instances that Nodes name, live or not. They can save a disk, and prove nothing. */
  namedInstances: ReadonlySet<string>;
  /** The detached volumes of which nothing tells whether they are this cluster's. */
  untold: string[];
}

export const diskBinding: Binding<DiskBinding> = {
  sources: [nodes, disks, volumeClaims],
  helpedBy: [nodeLeases],
  bind(facts, target, now) {
    const project = target.cloud?.account ?? '';
    const isRetired = target.retiredCluster !== undefined;
    const all = seenItems(facts.read(disks));
    const live = liveNodes(facts, now);
    const running = instancesOf(live);
    const isBound = [...running].some((id) => parseAddress(id)?.project === project);
    const cluster = isBound ? learnCluster(all, running, facts) : undefined;
    const isUntold = (disk: Disk): boolean =>
      disk.users.length === 0 &&
      originOf(disk).isVolume &&
      (isRetired ||
        (isBound && !cluster && clusterIdsOf(disk).length > 0 && volumesOf(disk, facts).state === 'missing'));
    return {
      project,
      isRetired,
      unbound: isBound || isRetired ? undefined : live.length > 0 ? runsElsewhere(project) : noLiveNode(facts),
      unread: isBound ? undefined : checkGaps(CHECK, facts, [nodes])[0],
      cluster,
      namedInstances: instancesOf(seenItems(facts.read(nodes))),
      untold: all.filter(isUntold).map(({ address }) => address.name),
    };
  },
  notices: noticesOf,
};

/** Whether a volume's disk is this cluster's. */
export function checkCluster(disk: Disk, binding: DiskBinding): Check {
  return binding.unread ?? { check: CHECK, source: disks.name, ...answerCluster(disk, binding) };
}

function answerCluster(disk: Disk, { isRetired, unbound, cluster }: DiskBinding): Answer {
  if (isRetired) {
    return objection('foreign', 'Nothing ties it to the retired cluster: no disk carries a kube-system UID.');
  }
  if (unbound) return objection('unknown', unbound.error);
  const ids = clusterIdsOf(disk);
  if (ids.length === 0) {
    return objection('review', 'No label names its cluster, so it may belong to another cluster in this project.');
  }
  if (!cluster) {
    return objection('unknown', "Its labels give a cluster's id, and no boot disk or claim shows this cluster's id.");
  }
  const other = ids.find((id) => id !== cluster.id);
  return other === undefined
    ? clear(`Its labels give this cluster's id, as those of disk ${cluster.shownBy} do.`)
    : objection('foreign', `Its labels give the id of another cluster, ${other}.`);
}

/** Any cluster's disk can be attached to a Node, so only its boot disk tells. Autopilot may hide those. */
function learnCluster(all: readonly Disk[], running: ReadonlySet<string>, facts: Facts): DiskBinding['cluster'] {
  const booted = all.filter((disk) => isBootDisk(disk) && usersOf(disk).some((user) => running.has(user)));
  // A claim that is restored elsewhere gets a new UID, so a disk that is named after one was made here.
  const claimed = all.filter((disk) => facts.byKey(claimsByUid, originOf(disk).claimUid).state === 'found');
  const [first, ...rest] = (booted.length > 0 ? booted : claimed).flatMap((disk) =>
    clusterIdsOf(disk).map((id) => ({ id, shownBy: disk.address.name })),
  );
  return rest.every(({ id }) => id === first?.id) ? first : undefined;
}

/** The addresses of the instances that it is attached to. */
export function usersOf({ users }: Disk): string[] {
  return users.map((user) => parseAddress(user)?.id ?? user);
}

function instancesOf(some: readonly KubeNode[]): Set<string> {
  const providerId = /^gce:\/\/([^/]+)\/([^/]+)\/([^/]+)$/;
  return new Set(providerIdsOf(some).map((id) => id.replace(providerId, 'projects/$1/zones/$2/instances/$3')));
}

function runsElsewhere(project: string): Gap {
  return {
    error: `No live Node runs in project ${project}, so nothing shows that its disks are this cluster's.`,
    fix: 'Check the context and the project.',
  };
}

function noticesOf({ project, isRetired, untold }: DiskBinding): Notice[] {
  if (untold.length === 0) return [];
  const whose = isRetired ? "the retired cluster's" : "this cluster's";
  const sentence =
    `Kubernetes made ${counted(untold.length, 'detached disk')} in this project that may be ${whose}: ${listed(untold)}. ` +
    'Nothing proves that, so Flotsam will not delete them. Review them yourself.';
  return [
    withCommand(
      sentence,
      shell`gcloud compute disks list --project ${project} --filter ${'NOT users:*'} --format ${COLUMNS}`,
    ),
  ];
}
