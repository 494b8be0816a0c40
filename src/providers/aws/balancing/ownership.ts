// Whether a load balancer or a group is this cluster's, and whether its owner still wants it.
import { namespacedName } from '../../../common/ids.ts';
import { listed } from '../../../common/text.ts';
import { unreadable, valueOf } from '../../../engine/model/facts.ts';
import { GRACE } from '../../../engine/model/kind.ts';
import type { Resource } from '../../../engine/model/resource.ts';
import type { Source } from '../../../engine/model/source.ts';
import type { Target } from '../../../engine/model/target.ts';
import { clear, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import { loadBalancerNameOf } from '../../kubernetes/load-balancers.ts';
import { objectId } from '../../kubernetes/object.ts';
import { services } from '../../kubernetes/sources.ts';
import { checkOwnershipByNames, type InVpc } from '../binding.ts';
import type { Ec2Resource } from '../descriptors/descriptor.ts';
import { instances } from '../descriptors/instance.ts';
import { regionOfZone } from '../regions.ts';
import { consoleUrl } from '../resource.ts';
import { untilSettled, type Context, type Findings } from './findings.ts';
import { clustersOf, CONTROLLER_CLUSTER_TAG, describeOwner, MAKERS, type Marks } from './marks.ts';
import { checkOwner } from './owners.ts';

const SHARED_PREFIX = 'kubernetes.io/cluster/';

export interface Subject {
  source: Source;
  resource: InVpc & { Tags?: unknown };
  marks: Marks | undefined;
  /** Why its name, or anything else but its tags, does not bear out its marks. */
  doubtOf(marks: Marks): string | undefined;
}

export function checkWhose(subject: Subject, context: Context): Findings {
  const { source, resource, marks } = subject;
  const { facts, binding } = context;
  if (resource.Tags === undefined) {
    const isSaved = context.target.mode === 'files';
    const fix = isSaved ? 'Add the output of describe-tags, as docs/aws-load-balancers.md shows.' : 'Scan again.';
    const gap = { error: isSaved ? 'The files lack its tags.' : 'DescribeTags left it out.', fix };
    return { checks: [unreadable('Marks', source.name, gap)], gap };
  }
  const marksCheck = { check: 'Marks', source: 'marks', ...answerMarks(subject) };
  if (!marks || marksCheck.verdict === 'foreign') return { checks: [marksCheck] };
  const findings = untilSettled(
    () => ({ checks: [marksCheck, ...checkOwnershipByNames(resource, clustersOf(resource), binding)] }),
    () => checkOwner(marks, facts, binding.retired !== undefined),
  );
  // What only its tags vouch for waits as long as a load balancer.
  return { ...findings, grace: marksCheck.verdict && GRACE.loadBalancer };
}

function answerMarks(subject: Subject): Answer {
  const { resource, marks } = subject;
  const { tags } = resource;
  const clusters = clustersOf(resource);
  if (!marks) return objection('foreign', 'No controller of Kubernetes made it for a load balancer.');
  if (Object.keys(tags).some((key) => key.startsWith('aws:cloudformation:'))) {
    return objection('foreign', 'CloudFormation manages it.');
  }
  const shared = Object.keys(tags).find((key) => key.startsWith(SHARED_PREFIX) && tags[key] !== 'owned');
  if (shared) return objection('foreign', `Its tag ${shared} is not "owned", so the cluster only shares it.`);
  if (clusters.length === 0) return objection('foreign', 'Its tags name no cluster.');
  if (clusters.length > 1) return objection('foreign', `It is tagged for several clusters: ${listed(clusters)}.`);

  const made = describeOrigin(marks);
  if (marks.maker === 'auto-mode' || marks.maker === 'controller-v1') {
    return objection('review', `${made}, and only its tags show that.`);
  }
  const doubt = subject.doubtOf(marks);
  return doubt ? objection('review', `${made}, by its tags. ${doubt}`) : clear(`${made}.`);
}

/** The Load Balancer Controller tags each of its resources with its cluster, its stack and its role there. */
export function doubtRole({ tags }: Ec2Resource, { maker, role }: Marks): string | undefined {
  const isWhole = maker !== 'controller' || (role !== undefined && CONTROLLER_CLUSTER_TAG in tags);
  return isWhole ? undefined : 'It lacks some of the tags that the controller sets.';
}

/** A controller's name for its cluster is only a flag, which a neighbour's may have been given too. */
export function checkNeighbours({ VpcId = '' }: InVpc, { binding }: Context): Check[] {
  if (binding.gap) return [binding.gap];
  const others = (binding.clustersByVpc.get(VpcId) ?? []).filter((name) => !binding.names.includes(name));
  const answer =
    others.length > 0
      ? objection(
          'review',
          `Cluster ${listed(others)} also runs in its VPC, and its controller may have been given the same cluster name.`,
        )
      : clear('No other cluster has instances in its VPC.');
  return [{ check: 'Neighbours', source: instances.name, ...answer }];
}

/** `The cloud controller made it for Service shop/api`. */
function describeOrigin({ maker, owner, isBackend }: Marks): string {
  const purpose = owner ? describeOwner(owner) : isBackend ? "all of the cluster's load balancers" : 'a Service';
  return `${MAKERS[maker]} made it for ${purpose}`;
}

/** The same, of an owner that has gone. A Service that is created again is another to the cloud controller. */
export function describeLostOrigin(marks: Marks, { facts }: Context): string {
  const { maker, owner, cloudName } = marks;
  const uid = owner && cloudName && valueOf(facts.byId(services, objectId(services.type, owner)))?.metadata.uid;
  return owner && uid && loadBalancerNameOf(uid) !== cloudName
    ? `${MAKERS[maker]} made it for an earlier Service named ${namespacedName(owner)}, which is gone`
    : `${describeOrigin(marks)}, which is gone`;
}

/** What the three kinds have in common. None can be made again under its id, so a grace also runs from its last use. */
export function describePart(
  named: Pick<Resource, 'kind' | 'name'> & { consolePage: string },
  { id, tags, zone }: Ec2Resource,
  marks: Marks | undefined,
  target: Target,
): Resource {
  const region = regionOfZone(zone) ?? target.cloud?.group;
  const owner = marks?.owner;
  return {
    kind: named.kind,
    name: named.name,
    id,
    uid: id,
    group: region,
    marks: tags,
    namespace: owner?.namespace,
    otherNames: [owner && namespacedName(owner), owner?.name, tags.Name],
    isIrreplaceable: marks !== undefined,
    portalUrl: consoleUrl(region, named.consolePage),
  };
}
