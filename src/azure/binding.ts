import { checkGaps, type Facts } from '../engine/facts.ts';
import type { Binding } from '../engine/kind.ts';
import { idKey } from '../engine/resource.ts';
import { seenItems } from '../engine/source.ts';
import type { CloudScope } from '../engine/target.ts';
import { listed } from '../engine/text.ts';
import { clear, objection, type Answer, type Check } from '../engine/verdict.ts';
import { providerIdsSeen } from '../kubernetes/lookups.ts';
import { nodeClaims, nodes } from '../kubernetes/sources.ts';
import { groupId, idOfProvider, isInScope, sameName } from './id.ts';
import { CLUSTER_TAG, tagOf } from './marks.ts';
import { placesOf } from './scope.ts';
import { nics, resourceGroups, vms, type ArmResource } from './sources.ts';

const AKS_NAME_TAG = 'aks-managed-cluster-name';
/** Despite its name, it holds the node resource group. */
const NODE_GROUP_LABEL = 'kubernetes.azure.com/cluster';
const MAX_LABEL_LENGTH = 63;

/** What the cluster proves about the resource group, and about the name that Karpenter knows it by. */
export interface AzureBinding {
  scope?: CloudScope;
  proof: Check;
  /** The cluster tags of the VMs that this cluster's Nodes and claims own. */
  ownNames: ReadonlySet<string>;
  /** Every cluster tag in the group. */
  namesInGroup: readonly string[];
  /** Set when a list that could have shown another of our names was unreadable. */
  namesGap?: Check;
  /** The AKS cluster that the group's own tag names. */
  aksName?: string;
  /** A Node's label says that AKS made the group for this cluster. */
  isNodeGroup: boolean;
  otherGroups: string[];
}

export const azureBinding: Binding<AzureBinding> = {
  sources: [nodes, nodeClaims, nics, vms, resourceGroups],

  bind(facts, { cloud: scope }) {
    const machineIds = providerIdsSeen(facts).flatMap((providerId) => idOfProvider(providerId) ?? []);
    const owned = new Set(machineIds.map(idKey));
    const inGroup = (resource: ArmResource): boolean => isInScope(resource.id, scope);
    const groupVms = seenItems(facts.read(vms)).filter(inGroup);
    const group = seenItems(facts.read(resourceGroups)).find(inGroup);
    const label = labelFor(scope?.group ?? '');
    return {
      scope,
      proof: prove(facts, scope, machineIds),
      ownNames: clusterNamesOf(groupVms.filter((vm) => owned.has(idKey(vm.id)))),
      namesInGroup: [...clusterNamesOf([...groupVms, ...seenItems(facts.read(nics)).filter(inGroup)])],
      namesGap: checkGaps('Cluster tag', facts, [vms, nodeClaims, nodes])[0],
      aksName: group && tagOf(group, AKS_NAME_TAG),
      isNodeGroup: seenItems(facts.read(nodes)).some((node) => sameName(node.metadata.labels[NODE_GROUP_LABEL], label)),
      otherGroups: placesOf(machineIds)
        .filter((place) => !isInScope(groupId(place.subscription, place.group), scope))
        .map((place) => place.group),
    };
  },

  notices({ proof, otherGroups }) {
    const elsewhere = listed(otherGroups);
    if (proof.verdict === 'foreign') {
      return [`${proof.found} Nothing in it can be an orphan.${elsewhere && ` The cluster runs in ${elsewhere}.`}`];
    }
    return elsewhere ? [`Nodes also run in ${elsewhere}. Scan each with --resource-group.`] : [];
  },
};

/** Whether the resource lies in a group that the cluster has proved to be its own. */
export function checkScope({ id }: ArmResource, { scope, proof }: AzureBinding): Check {
  if (isInScope(id, scope)) return proof;
  return { ...proof, ...objection('foreign', `It is outside the scanned resource group ${scope?.group ?? ''}.`) };
}

/** Whether the cluster that a tag names is this one. The name is free text, so it takes proof. */
export function checkClusterName(resource: ArmResource, name: string | undefined, binding: AzureBinding): Check {
  // Every answer but a match rests on what the lists lack.
  if (binding.namesGap && !binding.ownNames.has(name ?? '')) return binding.namesGap;
  const answer = name ? answerName(resource, name, binding) : answerNameless(resource, binding);
  return { check: 'Cluster tag', source: vms.name, ...answer };
}

function answerName(resource: ArmResource, name: string, binding: AzureBinding): Answer {
  const { ownNames } = binding;
  if (ownNames.has(name)) return clear(`It is tagged for cluster ${name}, like the VMs of this cluster's Nodes.`);
  if (ownNames.size > 0) {
    return objection('foreign', `It is tagged for cluster ${name}, and this cluster is ${listed([...ownNames])}.`);
  }
  const proof = groupProof(resource, name, binding);
  if (proof) return clear(`It is tagged for cluster ${name}, and ${proof}.`);
  return objection('review', `It is tagged for cluster ${name}, and nothing proves that to be this cluster's name.`);
}

function answerNameless(resource: ArmResource, binding: AzureBinding): Answer {
  const others = binding.namesInGroup.filter((name) => answerName(resource, name, binding).verdict);
  if (others.length === 0) return clear('Its tags name no cluster, and no other cluster shows in the group.');
  return objection('review', `Its tags name no cluster, and ${listed(others)} has resources in the group too.`);
}

/** With no VM of our own to compare, the group itself must be evidently that AKS cluster's. */
function groupProof({ location }: ArmResource, name: string, binding: AzureBinding): string | undefined {
  const { aksName, scope, isNodeGroup, namesInGroup } = binding;
  if (aksName) return sameName(aksName, name) ? 'AKS tagged the resource group for that cluster' : undefined;
  const group = idKey(scope?.group ?? '');
  if (group.startsWith('mc_') && group.endsWith(idKey(`_${name}_${location ?? ''}`))) {
    return 'AKS named the resource group after that cluster';
  }
  const isOnlyName = namesInGroup.length === 1 && namesInGroup[0] === name;
  return isNodeGroup && isOnlyName ? "no other shows in this cluster's own node resource group" : undefined;
}

function prove(facts: Facts, scope: CloudScope | undefined, machineIds: readonly string[]): Check {
  const heading = { check: 'Resource group', source: nodes.name };
  const group = scope?.group ?? '';
  if (machineIds.some((id) => isInScope(id, scope))) {
    return { ...heading, ...clear(`This cluster's machines run in ${group}.`) };
  }
  const unproven = `No Node or NodeClaim of this cluster runs in resource group ${group}.`;
  return checkGaps(heading.check, facts, [nodes, nodeClaims])[0] ?? { ...heading, ...objection('foreign', unproven) };
}

function clusterNamesOf(resources: readonly ArmResource[]): Set<string> {
  return new Set(resources.flatMap((resource) => tagOf(resource, CLUSTER_TAG) || []));
}

/** A group's name as AKS fits it into a label value. */
function labelFor(group: string): string {
  return group
    .replace(/[()]/g, '-')
    .slice(0, MAX_LABEL_LENGTH)
    .replace(/[-_.]$/, (last: string, at: number) => (at + 1 === MAX_LABEL_LENGTH ? 'z' : `${last}z`));
}
