// Which of a project's disks are this cluster's.
import { withCommand, type Notice } from '../../../common/next-step.ts';
import { counted, listed, shell } from '../../../common/text.ts';
import { checkGaps, type Facts } from '../../../engine/model/facts.ts';
import type { Binding } from '../../../engine/model/kind.ts';
import { seenItems, type Gap } from '../../../engine/model/source.ts';
import type { Target } from '../../../engine/model/target.ts';
import { clear, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import { liveNodes, noLiveNode } from '../../kubernetes/live-nodes.ts';
import { nodeLeases, nodes } from '../../kubernetes/sources.ts';
import { volumeClaims } from '../../kubernetes/volume-claims.ts';
import { parseAddress } from '../address.ts';
import { identityOf, vmOf } from '../load-balancer/identity.ts';
import { checkIsGone } from '../load-balancer/retired.ts';
import { firewalls, instances } from '../load-balancer/sources.ts';
import { disks, type Disk } from './descriptor.ts';
import { bearsIdOf, clusterIdsOf, isBootDisk, nodeTagOf, originOf } from './marks.ts';
import { claimsByUid, volumesOf } from './users.ts';

const CHECK = 'Cluster';
const COLUMNS = 'table(name,sizeGb,labels.goog-k8s-cluster-name,description)';

interface Proof {
  /** Why no disk of the project can be judged. */
  unbound?: Gap;
  /** GKE's id of a live cluster, and the disk that it was learnt from. */
  cluster?: { id: string; shownBy: string };
  /** Set for a retired cluster. Only its node tag ties a disk to it. */
  retired?: { nodeTag?: string };
  /** What could not be read, and any sign that a retired cluster is alive. */
  doubts: Check[];
}

export interface DiskBinding extends Proof {
  /** The addresses of the instances that Nodes name, live or not. They can save a disk, and prove nothing. */
  namedInstances: ReadonlySet<string>;
  notices: Notice[];
}

export const diskBinding: Binding<DiskBinding> = {
  sources: [nodes, disks, volumeClaims],
  helpedBy: [nodeLeases, firewalls, instances],
  bind(facts, target, now) {
    const proof = (target.retiredCluster === undefined ? proveLive : proveRetired)(facts, target, now);
    const namedInstances = new Set(seenItems(facts.read(nodes)).flatMap(vmOf));
    return { ...proof, namedInstances, notices: tellOfUnproven(proof, facts, target) };
  },
  notices: ({ notices }) => notices,
};

/** Whether a volume's disk is this cluster's. */
export function checkCluster(disk: Disk, proof: Proof): Check[] {
  const answer = proof.retired ? answerRetired(disk, proof.retired.nodeTag) : answerLive(disk, proof);
  return [...proof.doubts, { check: CHECK, source: disks.name, ...answer }];
}

/** The addresses of the instances that it is attached to. */
export function usersOf({ users }: Disk): string[] {
  return users.map((user) => parseAddress(user)?.id ?? user);
}

function answerLive(disk: Disk, { unbound, cluster }: Proof): Answer {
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

function answerRetired(disk: Disk, nodeTag: string | undefined): Answer {
  return nodeTag !== undefined && bearsIdOf(nodeTag, disk)
    ? clear(`Its labels give the id of the cluster whose node tag is ${nodeTag}.`)
    : objection('foreign', 'Nothing ties it to the retired cluster. That takes a label with the id in its node tag.');
}

function proveLive(facts: Facts, { cloud }: Target, now: number): Proof {
  const doubts = checkGaps(CHECK, facts, [nodes]);
  const live = liveNodes(facts, now);
  const running = new Set(live.flatMap(vmOf));
  if ([...running].some((id) => parseAddress(id)?.project === cloud?.account)) {
    return { cluster: learnCluster(running, facts), doubts: [] };
  }
  const elsewhere = {
    error: `No live Node runs in project ${cloud?.account ?? ''}, so nothing shows that its disks are this cluster's.`,
    fix: 'Check the context and the project.',
  };
  return doubts.length > 0 ? { doubts } : { unbound: live.length > 0 ? elsewhere : noLiveNode(facts), doubts };
}

/** Any cluster's disk can be attached to a Node, so only its boot disk tells. Autopilot may hide those. */
function learnCluster(running: ReadonlySet<string>, facts: Facts): Proof['cluster'] {
  const all = seenItems(facts.read(disks));
  const booted = all.filter((disk) => isBootDisk(disk) && usersOf(disk).some((user) => running.has(user)));
  // A claim that is restored elsewhere gets a new UID, so a disk that is named after one was made here.
  const isClaimed = (disk: Disk): boolean => facts.byKey(claimsByUid, originOf(disk).claimUid).state === 'found';
  const [first, ...rest] = (booted.length > 0 ? booted : all.filter(isClaimed)).flatMap((disk) =>
    clusterIdsOf(disk).map((id) => ({ id, shownBy: disk.address.name })),
  );
  return rest.every(({ id }) => id === first?.id) ? first : undefined;
}

/** A live cluster's idle volumes look just like a dead one's, so every sign of life must have been looked for. */
function proveRetired(facts: Facts, target: Target, now: number): Proof {
  const { nodeTag } = identityOf(facts, target, now);
  if (nodeTag === undefined) return { retired: {}, doubts: [] };
  const booted = seenItems(facts.read(disks))
    .filter((disk) => isBootDisk(disk) && disk.users.length > 0 && bearsIdOf(nodeTag, disk))
    .slice(0, 1)
    .map(({ address }) => ({
      check: CHECK,
      source: disks.name,
      ...objection('in-use', `The cluster is not gone: its node ${address.name} still has its boot disk.`),
    }));
  return {
    retired: { nodeTag },
    doubts: [
      ...spellingsOf(nodeTag, facts).flatMap((tag) => checkIsGone(tag, false, facts)),
      ...booted,
      ...checkGaps(CHECK, facts, [firewalls, instances, disks]),
    ],
  };
}

/** A disk is matched by the id alone, so a tag whose name was mistyped must not hide that cluster's VMs and rules. */
export function spellingsOf(nodeTag: string, facts: Facts): string[] {
  const ending = nodeTag.replace(/^.*(?=-\w+-node$)/, '');
  const seen = [
    ...seenItems(facts.read(instances)).flatMap(({ tags }) => tags.items),
    ...seenItems(facts.read(firewalls)).map(({ address }) => address.name.replace(/\w+$/, 'node')),
  ];
  return [...new Set(seen)].filter((tag) => tag.endsWith(ending));
}

/** Names the detached volumes of which nothing tells whether they are this cluster's, and that cannot be deleted. */
function tellOfUnproven({ retired, cluster, unbound, doubts }: Proof, facts: Facts, { cloud }: Target): Notice[] {
  if (!retired && (cluster ?? unbound ?? doubts[0])) return [];
  const isUnproven = (disk: Disk): boolean => {
    const isLabelled = clusterIdsOf(disk).length > 0;
    if (retired) return !isLabelled || retired.nodeTag === undefined;
    return isLabelled && volumesOf(disk, facts).state === 'missing';
  };
  const unproven = seenItems(facts.read(disks)).filter(
    (disk) => disk.users.length === 0 && originOf(disk).isVolume && isUnproven(disk),
  );
  if (unproven.length === 0) return [];
  // Only a firewall rule ties a UID to its node tag, and often none is left.
  const tags = retired ? [...new Set(unproven.flatMap((disk) => nodeTagOf(disk) ?? []))] : [];
  const sentence = [
    `Kubernetes made ${counted(unproven.length, 'detached disk')} in this project that may be`,
    `${retired ? "the retired cluster's" : "this cluster's"}: ${listed(unproven.map(({ address }) => address.name))}.`,
    'Nothing proves that, so Flotsam deletes none.',
    tags.length > 0
      ? `Their labels give ${listed(tags)}. If one is the retired cluster's node tag, name the cluster by it, or else review them yourself.`
      : 'Review them yourself.',
  ].join(' ');
  const project = cloud?.account ?? '';
  return [
    withCommand(
      sentence,
      shell`gcloud compute disks list --project ${project} --filter ${'NOT users:*'} --format ${COLUMNS}`,
    ),
  ];
}
