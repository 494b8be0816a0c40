import { ask } from '../../engine/model/facts.ts';
import type { Kind } from '../../engine/model/kind.ts';
import { objection, type Answer } from '../../engine/model/verdict.ts';
import { claimsOfMachine, nodesOfMachine } from '../../providers/kubernetes/lookups.ts';
import { isTrue, resourceOf } from '../../providers/kubernetes/object.ts';
import { nodeClaims, nodes, type KubeNode, type NodeClaim } from '../../providers/kubernetes/sources.ts';
import { addFinalizer } from '../../providers/kubernetes/writes.ts';
import { classLabelOf, deletedAt, hasFinalizer, TERMINATION_FINALIZER } from '../cluster/karpenter.ts';
import { demand, NO_GRACE } from './common.ts';
import { REPAIR_SUMMARIES, REPAIRS } from './names.ts';

const NAME = 'restore-node-finalizer';

export const restoreNodeFinalizer: Kind<KubeNode> = {
  ...REPAIRS[NAME],
  grace: NO_GRACE,
  candidates: nodes,
  witnesses: [{ source: nodeClaims }, { source: nodes }],
  describe: (node) => resourceOf(NAME, node),

  judge(node, { facts }) {
    const own = { check: 'Node', source: nodes.name };
    const answerTwins = (twins: readonly KubeNode[]): Answer =>
      demand(
        twins.every(({ id }) => id === node.id),
        'No other Node has its providerID.',
        'Another Node has its providerID, and deleting a finalized duplicate terminates the instance of both.',
      );
    return {
      reason: REPAIR_SUMMARIES[NAME],
      checks: [
        { ...own, ...demand(!hasFinalizer(node), 'It lacks the finalizer.', 'It already has the finalizer.') },
        {
          ...own,
          ...demand(
            deletedAt(node) === undefined,
            'It is not being deleted.',
            'It is being deleted, so it takes no new finalizer.',
          ),
        },
        ask('NodeClaim', claimsOfMachine(facts, node.spec.providerID), {
          found: (claims) => describeClaims(node, claims),
          missing: () => objection('blocked', 'No NodeClaim owns it.'),
        }),
        ask('Other Nodes', nodesOfMachine(facts, node.spec.providerID), {
          found: answerTwins,
          missing: () => answerTwins([]),
        }),
      ],
    };
  },

  nextWrite: (node) => addFinalizer(nodes, node, TERMINATION_FINALIZER, { last: true }),
};

function describeClaims(node: KubeNode, [claim, twin]: readonly [NodeClaim, ...NodeClaim[]]): Answer {
  if (twin) return objection('blocked', 'Several NodeClaims have its providerID.');
  const label = classLabelOf(claim);
  if (label && !(label.key in node.metadata.labels)) {
    return objection(
      'blocked',
      `Karpenter ignores a Node without the label ${label.key}, and would never remove the finalizer.`,
    );
  }
  const { name } = claim.metadata;
  return demand(
    isTrue(claim, 'Registered'),
    `NodeClaim ${name} has registered it.`,
    `NodeClaim ${name} has not registered it.`,
  );
}
