import { ask, checkGaps, valueOf, type Facts } from '../../engine/model/facts.ts';
import type { Kind, RuleContext } from '../../engine/model/kind.ts';
import { latest } from '../../common/time.ts';
import { clear, objection, type Answer, type Check } from '../../engine/model/verdict.ts';
import { nodesOfMachine } from '../../providers/kubernetes/lookups.ts';
import { isTrue, resourceOf } from '../../providers/kubernetes/object.ts';
import { nodeClaims, nodes, type KubeNode, type NodeClaim } from '../../providers/kubernetes/sources.ts';
import { deleteObject, removeFinalizer } from '../../providers/kubernetes/writes.ts';
import { CONTROLLER_SOURCES, controllerState } from '../cluster/controller.ts';
import { attachmentsByNode } from '../cluster/drain.ts';
import { changedAt, deletedAt, hasFinalizer, TERMINATION_FINALIZER } from '../cluster/karpenter.ts';
import { events, volumeAttachments } from '../cluster/sources.ts';
import { TERMINATION_MS } from '../cluster/termination.ts';
import { checkSoleClaim, demand, LAUNCH_VISIBILITY } from './common.ts';
import type { Machines } from './machines.ts';
import { REPAIR_SUMMARIES, REPAIRS } from './names.ts';

const NAME = 'finish-claim';

/** Does an absent controller's work, in the order that leaks nothing: the instance, its Nodes, and the claim last. */
export function finishClaim(machines: Machines): Kind<NodeClaim> {
  const sources = [nodeClaims, nodes, volumeAttachments, ...CONTROLLER_SOURCES];
  return {
    ...REPAIRS[NAME],
    grace: LAUNCH_VISIBILITY,
    candidates: nodeClaims,
    witnesses: machines.witnessesToEnd((claim) => claim.status.providerID, sources),
    binding: machines.binding,
    describe: (claim) => resourceOf(NAME, claim),

    judge(claim, context) {
      const { facts } = context;
      const termination = machines.assessTermination(claim, context);
      const isRunning = termination.nextWrite !== undefined;
      const joined = nodesOfMachine(facts, claim.status.providerID);
      const isDue = deletedAt(claim) !== undefined && hasFinalizer(claim);
      return {
        ...termination,
        reason: REPAIR_SUMMARIES[NAME],
        checks: [
          {
            check: 'NodeClaim',
            source: nodeClaims.name,
            ...demand(
              isDue,
              'It is being deleted, and Karpenter’s finalizer holds it.',
              'It is not waiting on Karpenter’s finalizer.',
            ),
          },
          ...checkController(claim, context),
          checkSoleClaim(facts, claim),
          ...(isRunning ? (valueOf(joined) ?? []).map((node) => checkDetached(facts, node)) : []),
          ...termination.checks,
        ],
        lastActiveAt: latest(changedAt(claim, 'Launched'), termination.lastActiveAt),
        takes: [...termination.takes, ...(valueOf(joined) ?? []).map((node) => resourceOf('node', node))],
      };
    },

    nextWrite(claim, context, progress) {
      const terminate = machines.assessTermination(claim, context).nextWrite?.(progress);
      if (terminate) return terminate;

      // An unregistered Node is the cloud controller's to remove.
      const own = isTrue(claim, 'Registered')
        ? (valueOf(nodesOfMachine(context.facts, claim.status.providerID)) ?? [])
        : [];
      const live = own.find((node) => deletedAt(node) === undefined);
      if (live) return deleteObject(nodes, live, { last: false, leavesFinalizers: true });
      const held = own.find(hasFinalizer);
      if (held) return removeFinalizer(nodes, held, TERMINATION_FINALIZER, { last: false });
      return removeFinalizer(nodeClaims, claim, TERMINATION_FINALIZER, { last: true });
    },
  };
}

function checkController(claim: NodeClaim, { facts, now }: RuleContext): Check[] {
  const { state, evidence } = controllerState(facts, now);
  const overrule = (answer: (found: string) => Answer): Check[] =>
    evidence.map((check) => ({ ...check, ...answer(check.found) }));
  if (state === 'running')
    return overrule((found) => objection('in-use', `Karpenter is running, so leave the claim to it. ${found}`));
  const [unheard] = checkGaps('Controller', facts, [events]);
  if (unheard) return [unheard];
  if (state !== 'unseen' || now - (deletedAt(claim) ?? now) >= TERMINATION_MS) return evidence;
  return overrule((found) =>
    objection('in-flight', `${found} A Karpenter that the cloud provider runs may yet finish the claim.`),
  );
}

function checkDetached(facts: Facts, { metadata: { name } }: KubeNode): Check {
  return ask('Volumes', facts.byKey(attachmentsByNode, name), {
    found: ([{ metadata }]) =>
      objection('blocked', `VolumeAttachment ${metadata.name} has not detached from Node ${name}.`),
    missing: () => clear(`No volume is attached to Node ${name}.`),
  });
}
