// What tells this cluster's load balancers from its neighbours'. A scan works it out once, and its re-checks reuse it.
import { checkGaps, type Facts } from '../../../engine/model/facts.ts';
import { seenItems } from '../../../engine/model/source.ts';
import type { Target } from '../../../engine/model/target.ts';
import type { Check } from '../../../engine/model/verdict.ts';
import { liveNodes } from '../../kubernetes/live-nodes.ts';
import { loadBalancerNameOf } from '../../kubernetes/load-balancers.ts';
import { nodes, services, type KubeNode } from '../../kubernetes/sources.ts';
import { ingressUid } from '../neg/cluster-sources.ts';
import { negs } from '../neg/descriptor.ts';
import { clusterUidOf, describedCluster } from '../neg/ownership.ts';
import { projectBinding } from '../neg/project.ts';
import { graphOf } from './graph.ts';
import { clusterHash } from './names.ts';
import { idsOf, isMarked, type MarkedPart } from './part.ts';
import { checkIsGone } from './retired.ts';
import { groupMembers, instances } from './sources.ts';

/** Its hex digits begin the GKE cluster's id. Any other tag is configured or a name, and two clusters can share it. */
export const NODE_TAG = /^gke-[-a-z0-9]+-[0-9a-f]{8}-node$/;

export interface Identity {
  /** Of kube-system. */
  clusterUid?: string;
  /** As `k8s2-` names have it. */
  cluster?: string;
  /** The ids in older names. */
  uids: string[];
  /** Another cluster is seen to use those ids too. */
  isUidShared: boolean;
  nodeTag?: string;
  /** Every network tag that its Nodes' VMs have. */
  tags: ReadonlySet<string>;
  /** The VMs of its Nodes, and whether each Node is live. */
  nodes: ReadonlyMap<string, boolean>;
  /** The tags of every VM in the project. Left out where they could not be listed. */
  vms?: ReadonlyMap<string, readonly string[]>;
  /** The VMs of each instance group. */
  members: ReadonlyMap<string, readonly string[]>;
  /** The kube-system UID that each NEG's description names. */
  negClusters: ReadonlyMap<string, string>;
  /** Whether the project is this cluster's. */
  project: Check;
  /** What could not be read, and might have shown a load balancer to be another cluster's. */
  gaps: Check[];
  /** The objections to a declaration that it is retired. */
  signsOfLife: Check[];
}

export function identityOf(facts: Facts, target: Target, now: number): Identity {
  const declaredTag = NODE_TAG.test(target.retiredCluster ?? '') ? target.retiredCluster : undefined;
  const clusterUid = declaredTag ? undefined : clusterUidOf(target);
  const [configMap] = seenItems(facts.read(ingressUid));
  // A virtual cluster shows its host's Nodes, and not the ConfigMap that a cluster which makes load balancers has.
  const live = new Set(configMap ? liveNodes(facts, now).flatMap(vmOf) : []);
  const listing = facts.read(instances);
  const vms = listing.status === 'ok' ? new Map(listing.items.map(({ id, tags }) => [id, tags.items])) : undefined;
  const tags = new Set([...live].flatMap((id) => vms?.get(id) ?? []));

  const firewalls = facts
    .derive(graphOf)
    .parts.filter(isMarked)
    .filter(({ type }) => type === 'firewall');
  const cluster = declaredTag ? clusterWithTag(firewalls, declaredTag) : clusterUid && clusterHash(clusterUid);
  const nodeTag =
    declaredTag ??
    onlyNodeTag(tags) ??
    onlyNodeTag(ownFirewalls(firewalls, cluster, facts).flatMap(({ item }) => item.targetTags ?? []));
  const described = seenItems(facts.read(negs)).map((neg) => ({
    id: neg.id,
    cluster: describedCluster(neg),
    uid8: /^k8s1-([^-]+)-/.exec(neg.address.name)?.[1],
  }));
  const isOwn = (uid: string | undefined): boolean => uid !== undefined && clusterHash(uid) === cluster;
  // A deleted cluster's ConfigMap is gone, but what is proved to be its own repeats the ids.
  const uids = (
    target.retiredCluster === undefined
      ? [configMap?.data.uid, configMap?.data['provider-uid']].map((uid) => uid?.split('--').at(-1))
      : [
          ...firewalls.map(({ item, mark }) => (nodeTag && item.targetTags?.includes(nodeTag) ? mark.uid : undefined)),
          ...described.map((neg) => (isOwn(neg.cluster) ? neg.uid8 : undefined)),
        ]
  ).flatMap((uid) => uid || []);

  return {
    clusterUid,
    cluster,
    uids: [...new Set(uids)],
    isUidShared: described.some(
      (neg) => neg.cluster && uids.some((uid) => uid.slice(0, 8) === neg.uid8) && !isOwn(neg.cluster),
    ),
    nodeTag,
    tags,
    nodes: new Map(
      seenItems(facts.read(nodes))
        .flatMap(vmOf)
        .map((id) => [id, live.has(id)]),
    ),
    vms,
    members: new Map(seenItems(facts.read(groupMembers)).map((group) => [group.id, idsOf(group.instances)])),
    negClusters: new Map(described.flatMap((neg) => (neg.cluster ? [[neg.id, neg.cluster]] : []))),
    project: projectBinding.bind(facts, target, now),
    gaps: checkGaps('Ownership', facts, [ingressUid, negs, nodes]),
    signsOfLife:
      target.retiredCluster !== undefined && nodeTag ? checkIsGone(nodeTag, declaredTag !== undefined, facts) : [],
  };
}

/** Node tags are there to be read. Names carry only a hash of a UID, so they can confirm one and never suggest one. */
export function clustersOfLoadBalancers(facts: Facts, declared: string): string[] {
  const parts = facts.derive(graphOf).parts.filter(isMarked);
  const cluster = clusterHash(declared.toLowerCase());
  const tags = parts.flatMap(({ item }) => item.targetTags ?? []).filter((tag) => NODE_TAG.test(tag));
  return parts.some(({ mark }) => mark.cluster === cluster) ? [declared, ...tags] : tags;
}

/** The hash in the names of the firewall rules that target these nodes alone. */
function clusterWithTag(firewalls: readonly MarkedPart[], nodeTag: string): string | undefined {
  const own = firewalls.filter(({ item }) => onlyNodeTag(item.targetTags ?? []) === nodeTag);
  const [cluster, another] = new Set(own.flatMap(({ mark }) => mark.cluster ?? []));
  return another === undefined ? cluster : undefined;
}

/** Named after this cluster, or after the UID of one of its Services. On Autopilot nothing else may show the tag. */
function ownFirewalls(firewalls: readonly MarkedPart[], cluster: string | undefined, facts: Facts): MarkedPart[] {
  const names = new Set(seenItems(facts.read(services)).map(({ metadata }) => loadBalancerNameOf(metadata.uid ?? '')));
  return firewalls.filter(({ mark }) => (cluster !== undefined && mark.cluster === cluster) || names.has(mark.stem));
}

/** Users add tags of their own, a neighbour's among them, so two leave it open which is this cluster's. */
function onlyNodeTag(tags: Iterable<string>): string | undefined {
  const [tag, another] = new Set([...tags].filter((each) => NODE_TAG.test(each)));
  return another === undefined ? tag : undefined;
}

export function vmOf({ spec }: KubeNode): string[] {
  const [, project, zone, name] = /^gce:\/\/([^/]+)\/([^/]+)\/([^/]+)$/.exec(spec.providerID ?? '') ?? [];
  return project && zone && name ? [`projects/${project}/zones/${zone}/instances/${name}`] : [];
}
