import { ask, valueOf } from '../../engine/model/facts.ts';
import type { Kind } from '../../engine/model/kind.ts';
import { listed } from '../../common/text.ts';
import { clear, objection } from '../../engine/model/verdict.ts';
import { reportedAt } from '../../providers/kubernetes/heartbeats.ts';
import { nodeLease } from '../../providers/kubernetes/rules/node-lease.ts';
import { isRenewing, leaseNamed } from '../../providers/kubernetes/lookups.ts';
import { isTrue, objectId, resourceOf } from '../../providers/kubernetes/object.ts';
import { NODE_LEASE_NAMESPACE, nodeLeases, nodes, type KubeNode } from '../../providers/kubernetes/sources.ts';
import { deleteObject, removeFinalizer } from '../../providers/kubernetes/writes.ts';
import { deletedAt, hasFinalizer, TERMINATION_FINALIZER } from '../cluster/karpenter.ts';
import { demand, LAUNCH_VISIBILITY } from './common.ts';
import type { Machines } from './machines.ts';
import { REPAIR_SUMMARIES, REPAIRS } from './names.ts';

const NAME = 'remove-stale-node';

export function removeStaleNode(machines: Machines): Kind<KubeNode> {
  return {
    ...REPAIRS[NAME],
    grace: LAUNCH_VISIBILITY,
    candidates: nodes,
    witnesses: [
      machines.witness((node) => node.spec.providerID),
      {
        source: nodeLeases,
        only: ({ metadata: { name } }) => [objectId(nodeLeases.type, { namespace: NODE_LEASE_NAMESPACE, name })],
      },
    ],
    binding: machines.binding,
    describe: (node) => resourceOf(NAME, node),

    judge(node, context) {
      const own = { check: 'Node', source: nodes.name };
      const hasStepLeft = deletedAt(node) === undefined || hasFinalizer(node);
      const foreign = `It is deleted, and only ${listed(node.metadata.finalizers)} holds it, which is not Karpenter’s.`;
      const lease = leaseNamed(context.facts, node.metadata.name);
      const ownLease = valueOf(lease);
      return {
        reason: REPAIR_SUMMARIES[NAME],
        checks: [
          { ...own, ...(isTrue(node, 'Ready') ? objection('in-use', 'It is Ready.') : clear('It is not Ready.')) },
          ask('Lease', lease, {
            found: (each) =>
              isRenewing(each, context.now)
                ? objection('in-use', 'Its kubelet renews its Lease.')
                : clear('Its Lease is stale.'),
            missing: () => clear('It has no Lease.'),
          }),
          machines.checkGone(node.spec.providerID, context),
          { ...own, ...demand(hasStepLeft, 'No finalizer but Karpenter’s will be removed.', foreign) },
        ],
        lastActiveAt: reportedAt(node),
        // Kubernetes removes a Lease with its Node.
        protectedWith: ownLease && [resourceOf(nodeLease.name, ownLease)],
      };
    },

    nextWrite(node) {
      if (deletedAt(node) !== undefined) return removeFinalizer(nodes, node, TERMINATION_FINALIZER, { last: true });
      return deleteObject(nodes, node, {
        last: !hasFinalizer(node),
        leavesFinalizers: node.metadata.finalizers.length > 0,
      });
    },
  };
}
