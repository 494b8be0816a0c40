import { groupBy } from '../../common/collections.ts';
import { withOptions } from '../../common/next-step.ts';
import { listed } from '../../common/text.ts';
import { checkGaps, type Facts } from '../../engine/model/facts.ts';
import type { Binding } from '../../engine/model/kind.ts';
import { seenItems, type Gap, type Source } from '../../engine/model/source.ts';
import { clear, objection, type Answer, type Check, type Objection } from '../../engine/model/verdict.ts';
import { countLiveNodes, liveNodes, noLiveNode, providerIdsOf } from '../kubernetes/live-nodes.ts';
import { providerIdsSeen } from '../kubernetes/lookups.ts';
import { nodeClaims, nodeLeases, nodes } from '../kubernetes/sources.ts';
import type { Ec2Resource } from './descriptors/descriptor.ts';
import type { Eni } from './descriptors/eni.ts';
import { instances, type Instance } from './descriptors/instance.ts';
import type { Volume } from './descriptors/volume.ts';
import { clusterNamesOf, NODE_POOL_TAG } from './marks.ts';
import { instanceIdOf, regionsOfNodes } from './scope.ts';

/** What the instances of the cluster's live Nodes prove: its account, its VPCs and the name that its controllers tag with. */
export interface AwsBinding {
  region: string;
  /** Set for a cluster that the user declared gone. Its name is then all there is to go by. */
  retired?: string;
  /** The instances that Karpenter launched for that cluster, terminated ones included. They hold, and use nothing. */
  retiredNodeIds: ReadonlySet<string>;
  /** Set when no live Node runs on a listed instance. */
  unbound?: Gap & { verdict: Objection };
  /** The listed instances that any Node or NodeClaim names. That saves what is attached to them, and proves nothing. */
  namedInstanceIds: ReadonlySet<string>;
  accounts: ReadonlySet<string | undefined>;
  vpcs: ReadonlySet<string | undefined>;
  /** Every cluster name on those instances. It is proven only when there is just one. */
  names: readonly string[];
  /** The other clusters that have instances in the region, and those of this name in another VPC. */
  neighbours: readonly string[];
  sameNameVpcs: readonly string[];
  /** By VPC, every cluster that has instances there. */
  clustersByVpc: ReadonlyMap<string, readonly string[]>;
  /** Set when a list that could have shown more was unreadable. */
  gap?: Check;
  otherRegions: readonly string[];
}

export type InVpc = Ec2Resource & { VpcId?: string };

const SOURCES: readonly Source[] = [instances, nodes, nodeClaims];

export const awsBinding: Binding<AwsBinding> = {
  sources: SOURCES,
  helpedBy: [nodeLeases],
  countLiveNodes,

  bind(facts, { cloud, retiredCluster }, now) {
    const region = cloud?.group ?? '';
    const live = liveNodes(facts, now);
    const providerIds = providerIdsOf(live);
    const running = new Set(providerIds.map(instanceIdOf));
    const named = new Set(providerIdsSeen(facts).map(instanceIdOf));
    const existing = seenItems(facts.read(instances)).filter((instance) => !instance.isGone);
    const own = existing.filter(({ id }) => running.has(id));
    const names = retiredCluster === undefined ? namesOn(own) : [retiredCluster];
    const vpcs = new Set(own.map((instance) => instance.VpcId));
    const alike = existing.filter(
      (instance) => !vpcs.has(instance.VpcId) && clusterNamesOf(instance).some((name) => names.includes(name)),
    );
    return {
      region,
      retired: retiredCluster,
      retiredNodeIds: new Set(retiredCluster === undefined ? [] : nodeIdsOf(retiredCluster, facts)),
      unbound:
        own.length > 0
          ? undefined
          : live.length === 0
            ? { ...noLiveNode(facts), verdict: 'unknown' }
            : runsElsewhere(providerIds, region),
      namedInstanceIds: new Set(existing.flatMap(({ id }) => (named.has(id) ? [id] : []))),
      accounts: new Set(own.map(({ account }) => account)),
      vpcs,
      names,
      neighbours: namesOn(existing).filter((name) => !names.includes(name)),
      sameNameVpcs: [...new Set(alike.flatMap(({ VpcId }) => VpcId ?? []))],
      clustersByVpc: new Map([...groupBy(existing, ({ VpcId }) => VpcId)].map(([vpc, there]) => [vpc, namesOn(there)])),
      gap: checkGaps('Ownership', facts, SOURCES)[0],
      otherRegions: region ? regionsOfNodes(providerIds).filter((other) => other !== region) : [],
    };
  },

  gap: ({ unbound }) => unbound && { error: unbound.error, fix: unbound.fix },

  notices(binding) {
    const { retired, otherRegions, names } = binding;
    if (retired !== undefined) return [];
    return [
      ...(names.length > 1 ? [`${describeNames(binding)} Nothing in AWS can be more than a review.`] : []),
      ...(otherRegions.length > 0
        ? [withOptions(`Nodes run in ${listed(otherRegions)}. Scan each region by itself.`, 'region')]
        : []),
    ];
  },
};

function nodeIdsOf(cluster: string, facts: Facts): string[] {
  return seenItems(facts.read(instances))
    .filter((each) => isKarpenters(each) && clusterNamesOf(each).includes(cluster))
    .map(({ id }) => id);
}

export function isKarpenters({ tags, managedBy }: Instance): boolean {
  return NODE_POOL_TAG in tags && !('aws:autoscaling:groupName' in tags) && managedBy === undefined;
}

/** Ownership of what lives in a VPC needs both: this cluster's tag, and a VPC that its Nodes use. */
export function checkOwnership(resource: Instance | Eni, binding: AwsBinding): Check[] {
  return checkOwnershipByNames(resource, clusterNamesOf(resource), binding);
}

/** The same for a type whose controllers have tags of their own for the cluster. */
export function checkOwnershipByNames(resource: InVpc, tagged: readonly string[], binding: AwsBinding): Check[] {
  return checkBound(binding, answerName(tagged, binding), { check: 'VPC', ...answerVpc(resource, binding) });
}

/** A volume has no VPC. It is bound by its region and its tag, and only while no other cluster there could own it. */
export function checkVolumeOwnership(volume: Volume, binding: AwsBinding): Check[] {
  const isNamed = clusterNamesOf(volume).length > 0;
  const checks = checkBound(binding, answerName(clusterNamesOf(volume), binding), {
    check: 'Region',
    ...answerNeighbours(isNamed, binding),
  });
  // That no other cluster shows can be told only from whole lists.
  return binding.gap && !checks.includes(binding.gap) ? [...checks, binding.gap] : checks;
}

function checkBound(binding: AwsBinding, name: Answer, place: Omit<Check, 'source'>): Check[] {
  const source = instances.name;
  const nameCheck = { check: 'Cluster tag', source, ...name };
  if (binding.retired !== undefined) return [nameCheck];
  const { unbound } = binding;
  const checks = unbound
    ? [{ check: 'Region', source, ...objection(unbound.verdict, unbound.error) }]
    : [nameCheck, { source, ...place }];
  return binding.gap && checks.some((check) => check.verdict) ? [binding.gap] : checks;
}

function answerName(tagged: readonly string[], binding: AwsBinding): Answer {
  const { names, retired } = binding;
  if (tagged.length === 0) {
    const verdict = retired === undefined ? 'review' : 'foreign';
    return objection(verdict, "Its tags name no cluster, so nothing proves it to be this one's.");
  }
  const found = `It is tagged for cluster ${listed(tagged)}`;
  if (names.length === 0) return objection('foreign', `${found}, and this cluster's own instances carry no name.`);
  if (!tagged.some((name) => names.includes(name))) {
    return objection('foreign', `${found}, and this cluster is ${listed(names)}.`);
  }
  if (names.length > 1) return objection('review', `${found}. ${describeNames(binding)}`);
  if (tagged.length > 1) return objection('review', `${found}, so it may be another cluster's.`);
  return clear(retired === undefined ? `${found}, like the instances of this cluster's Nodes.` : `${found}.`);
}

function answerVpc(resource: InVpc, { vpcs, accounts }: AwsBinding): Answer {
  const { VpcId: vpc } = resource;
  if (!vpc || !vpcs.has(vpc)) return objection('foreign', `No Node of this cluster runs in its VPC ${vpc ?? ''}.`);
  // In a shared VPC, another account's interfaces are listed while its instances are not.
  const { account } = resource;
  if (account && !accounts.has(account)) return objection('foreign', `It belongs to account ${account}.`);
  return clear(`This cluster's Nodes run in its VPC ${vpc}.`);
}

function answerNeighbours(isNamed: boolean, { region, neighbours, sameNameVpcs }: AwsBinding): Answer {
  if (sameNameVpcs.length > 0) {
    return objection(
      'foreign',
      `A cluster of the same name runs in ${listed(sameNameVpcs)}, and it may be that one's.`,
    );
  }
  if (!isNamed && neighbours.length > 0) {
    return objection('foreign', `Its tags name no cluster, and it may belong to ${listed(neighbours)} in this region.`);
  }
  return clear(`This cluster's Nodes run in ${region}.`);
}

function runsElsewhere(providerIds: readonly string[], region: string): AwsBinding['unbound'] {
  const hasInstances = providerIds.some(instanceIdOf);
  return {
    verdict: 'foreign',
    error: `No live Node of this cluster runs on an instance that these credentials see in ${region}.`,
    fix: hasInstances
      ? withOptions("Check that AWS_PROFILE is the cluster's account, and the region its own.", 'region')
      : 'Fargate Nodes name no instance. Scan again while a Node runs on EC2.',
  };
}

function describeNames({ names }: AwsBinding): string {
  return `This cluster's own instances carry several cluster names (${listed(names)}), so none is proven.`;
}

export function namesOn(resources: readonly Ec2Resource[]): string[] {
  return [...new Set(resources.flatMap(clusterNamesOf))];
}
