import { CLUSTER_SIDE } from '../../../common/ids.ts';
import { listed } from '../../../common/text.ts';
import { formatDuration, parseTime } from '../../../common/time.ts';
import { ask, valueOf, type Facts } from '../../../engine/model/facts.ts';
import { GRACE, linkTo, type Kind } from '../../../engine/model/kind.ts';
import { clear, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import { absenceNamed, isRenewing, nodeNamed } from '../lookups.ts';
import { objectId, resourceOf } from '../object.ts';
import { isWorkload, podName, pods, podsByNode, podsQuestion } from '../pods.ts';
import { NODE_LEASE_NAMESPACE, nodeLeases, nodes, type NodeLease } from '../sources.ts';
import { deleteObject } from '../writes.ts';

const NAME = 'node-lease';

/**
 * A kubelet's heartbeat. Only its owner reference ever removes it, so one without an owner outlives its Node for ever.
 * https://github.com/kubernetes-sigs/karpenter/pull/1807
 */
export const nodeLease: Kind<NodeLease> = {
  name: NAME,
  singular: 'node lease',
  plural: 'node leases',
  side: CLUSTER_SIDE,
  grace: GRACE.lease,
  candidates: nodeLeases,
  witnesses: [
    { source: nodes, only: ({ metadata }) => [objectId(nodes.type, { name: metadata.name })], isAskedByName: true },
  ],

  describe(lease) {
    // Leases elsewhere elect leaders.
    if (lease.metadata.namespace !== NODE_LEASE_NAMESPACE) return undefined;
    return { ...resourceOf(NAME, lease), revision: lease.spec.renewTime };
  },

  judge(lease, { facts, now }) {
    const { name } = lease.metadata;
    const node = nodeNamed(facts, name);
    const nodeIsGone = node.state === 'missing';
    const source = nodeLeases.name;
    return {
      checks: [
        ask('Node', node, {
          found: () => objection('in-use', `It is the heartbeat of Node ${name}.`),
          missing: () => clear(`There is no Node ${name}.`),
        }),
        { check: 'Holder', source, ...describeHolder(lease) },
        { check: 'Renewal', source, ...describeRenewal(lease, now, nodeIsGone) },
        { check: 'Owner', source, ...describeOwners(lease) },
        ...(nodeIsGone ? checkPods(name, facts) : []),
        { check: 'Deletion', source, ...describeDeletion(lease) },
      ],
      reason: 'Its Node is gone, nothing renews it, and it has no owner that would remove it.',
      absences: absenceNamed(facts, nodes, name),
      questions: nodeIsGone ? [podsQuestion(name)] : [],
      lastActiveAt: parseTime(lease.spec.renewTime),
      chain: [linkTo('Node', name, node)],
    };
  },

  nextWrite: (lease) => deleteObject(nodeLeases, lease, { last: true }),
};

function describeHolder({ metadata, spec }: NodeLease): Answer {
  if (spec.holderIdentity === metadata.name) return clear('It is held under its own name, as a kubelet holds it.');
  return objection('foreign', `No kubelet made it: its holder is ${spec.holderIdentity || 'not set'}.`);
}

function describeRenewal(lease: NodeLease, now: number, nodeIsGone: boolean): Answer {
  const renewedAt = parseTime(lease.spec.renewTime);
  if (renewedAt === undefined) return clear('It has never been renewed.');
  const age = `${formatDuration(now - renewedAt)} ago`;
  if (!isRenewing(lease, now)) return clear(`It was last renewed ${age}.`);
  if (!nodeIsGone) return objection('in-use', `A kubelet renewed it ${age}.`);
  return objection('in-use', `A kubelet renewed it ${age}, so a machine is still running without a Node.`);
}

function describeOwners({ metadata }: NodeLease): Answer {
  if (metadata.ownerReferences.length === 0) return clear('It has no owner reference.');
  const other = metadata.ownerReferences.find((owner) => owner.kind !== 'Node' || owner.name !== metadata.name);
  if (other) return objection('foreign', `It belongs to ${other.kind} ${other.name}.`);
  return objection(
    'in-flight',
    'Its Node owns it, so Kubernetes removes it seconds after the Node. If it stays, check kube-controller-manager.',
  );
}

/** It may be all that ties those pods to their machine. Who cannot list pods cannot delete a machine either. */
function checkPods(name: string, facts: Facts): Check[] {
  const bound = (valueOf(facts.byOwnKey(podsByNode, name)) ?? []).filter(isWorkload);
  if (bound.length === 0) return [];
  const found = `Pods are still bound to its Node (${listed(bound.map(podName))}). It goes once they have.`;
  return [{ check: 'Pods', source: pods.name, ...objection('blocked', found) }];
}

function describeDeletion({ metadata }: NodeLease): Answer {
  if (metadata.finalizers.length > 0) {
    return objection('blocked', `Finalizer ${listed(metadata.finalizers)} holds it. Its controller must release it.`);
  }
  if (metadata.deletionTimestamp) return objection('in-flight', 'It is being deleted: look again in a minute.');
  return clear('No finalizer holds it.');
}
