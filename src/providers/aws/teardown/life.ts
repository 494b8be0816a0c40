import { groupBy } from '../../../common/collections.ts';
import { idKey } from '../../../common/ids.ts';
import { withCommand } from '../../../common/next-step.ts';
import { listed } from '../../../common/text.ts';
import type { Facts } from '../../../engine/model/facts.ts';
import { seenItems } from '../../../engine/model/source.ts';
import type { CloudTeardown, SignOfLife } from '../../teardown.ts';
import { enis } from '../descriptors/eni.ts';
import { instances, type Instance } from '../descriptors/instance.ts';
import { clusterNamesOf } from '../marks.ts';
import { controlPlaneOf, deleteCommand } from './interfaces.ts';

/** Those of kOps, old and new. */
const CONTROL_PLANE_TAGS = ['k8s.io/role/master', 'k8s.io/role/control-plane'];
const CLUSTER_API_ROLE_TAG = 'sigs.k8s.io/cluster-api-provider-aws/role';

export const awsLife: CloudTeardown['life'] = {
  sources: [enis, instances],
  questions: () => [],
  signs: (cluster, facts) => [...signsInInterfaces(cluster, facts), ...signsInInstances(cluster, facts)],
};

/** A controller tags with the name as it was told it, so another case may well be the same cluster. */
function signsInInterfaces(cluster: string, facts: Facts): SignOfLife[] {
  const found = seenItems(facts.read(enis)).filter((eni) => idKey(controlPlaneOf(eni) ?? '') === idKey(cluster));
  const [first] = found;
  if (!first) return [];
  const isDetached = found.every(({ Status }) => Status === 'available');
  const advice = 'EKS can leave a detached interface behind. If EKS no longer lists the cluster, delete each.';
  return [
    {
      found: `Its control plane has interfaces in ${first.VpcId}: ${listed(found.map(({ id }) => id))}.`,
      fix: isDetached ? withCommand(advice, deleteCommand(first)) : undefined,
    },
  ];
}

function signsInInstances(cluster: string, facts: Facts): SignOfLife[] {
  const own = seenItems(facts.read(instances)).filter(
    (instance) => !instance.isGone && clusterNamesOf(instance).some((name) => idKey(name) === idKey(cluster)),
  );
  return [...groupBy(own, keeperOf)].map(([keeper, kept]) => ({
    found: `${keeper} has instances: ${listed(kept.map(({ id }) => id))}.`,
  }));
}

/** Nothing for an instance that can outlive its cluster, as Karpenter's and those of a self-managed group do. */
function keeperOf({ tags, managedBy }: Instance): string | undefined {
  const group = tags['eks:nodegroup-name'];
  if (group) return `Its managed node group ${group}`;
  if (managedBy !== undefined) return 'EKS Auto Mode';
  const isControlPlane =
    CONTROL_PLANE_TAGS.some((key) => key in tags) || tags[CLUSTER_API_ROLE_TAG] === 'control-plane';
  return isControlPlane ? 'Its control plane' : undefined;
}
