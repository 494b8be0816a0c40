import { ask } from '../../engine/model/facts.ts';
import type { Kind } from '../../engine/model/kind.ts';
import { clear, objection } from '../../engine/model/verdict.ts';
import { nodesOfMachine } from '../../providers/kubernetes/lookups.ts';
import { resourceOf } from '../../providers/kubernetes/object.ts';
import { nodeClaims, nodes, type NodeClaim } from '../../providers/kubernetes/sources.ts';
import { deleteObject } from '../../providers/kubernetes/writes.ts';
import { deletedAt, hasFinalizer, hasSettledRegistered } from '../cluster/karpenter.ts';
import { checkSoleClaim, demand, NO_GRACE } from './common.ts';
import type { Machines } from './machines.ts';
import { REPAIR_SUMMARIES, REPAIRS } from './names.ts';

const NAME = 'delete-nodeless-claim';

/** Karpenter then terminates the instance, so whatever protects that instance blocks this too. */
export function deleteNodelessClaim(machines: Machines): Kind<NodeClaim> {
  return {
    ...REPAIRS[NAME],
    grace: NO_GRACE,
    candidates: nodeClaims,
    witnesses: machines.witnessesToEnd((claim) => claim.status.providerID, [nodeClaims, nodes]),
    binding: machines.binding,
    describe: (claim) => resourceOf(NAME, claim),

    judge(claim, context) {
      const { facts, now } = context;
      const { providerID } = claim.status;
      const termination = machines.assessTermination(claim, context);
      const own = { check: 'NodeClaim', source: nodeClaims.name };
      const wouldLeak = !hasFinalizer(claim) && termination.takes.length > 0;
      return {
        ...termination,
        reason: REPAIR_SUMMARIES[NAME],
        checks: [
          {
            ...own,
            ...demand(deletedAt(claim) === undefined, 'It is not being deleted.', 'It is already being deleted.'),
          },
          { ...own, ...demand(hasSettledRegistered(claim, now), 'It is Registered.', 'Its Node may still join.') },
          {
            ...own,
            ...demand(
              !wouldLeak,
              'Deleting it leaks nothing.',
              'It lacks its finalizer, so deleting it would leak its instance.',
            ),
          },
          ask('Node', nodesOfMachine(facts, providerID), {
            found: ([node]) => objection('in-use', `It has Node ${node.metadata.name}.`),
            missing: () => clear('No Node has its providerID.'),
          }),
          checkSoleClaim(facts, claim),
          ...termination.checks,
        ],
      };
    },

    nextWrite: (claim) => deleteObject(nodeClaims, claim, { last: true, leavesFinalizers: true }),
  };
}
