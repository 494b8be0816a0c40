import { ask, valueOf, type Facts } from '../../engine/facts.ts';
import type { Kind, RuleContext } from '../../engine/kind.ts';
import { listed, shellWord } from '../../engine/text.ts';
import { clear, objection, type Answer, type Check } from '../../engine/verdict.ts';
import { nodesOfMachine } from '../../kubernetes/lookups.ts';
import { isTrue, resourceOf } from '../../kubernetes/object.ts';
import { nodeClaims, nodes, type KubeNode, type NodeClaim } from '../../kubernetes/sources.ts';
import { deleteObject, removeFinalizer } from '../../kubernetes/writes.ts';
import { CONTROLLER_SOURCES, controllerState } from '../controller.ts';
import { attachmentsByNode, isWorkload } from '../drain.ts';
import {
  BOOT_TAINT,
  changedAt,
  deletedAt,
  DISRUPTION_TAINTS,
  hasFinalizer,
  TERMINATION_FINALIZER,
} from '../karpenter.ts';
import { pods, volumeAttachments, type Pod } from '../sources.ts';
import { TERMINATION_MS } from '../termination.ts';
import { checkPods, checkSoleClaim, demand, LAUNCH_VISIBILITY, REPAIR } from './common.ts';
import type { Machines } from './machines.ts';
import { REPAIR_SUMMARIES } from './names.ts';

const NAME = 'finish-claim';

/** Any of these keeps new pods off a Node. The first is what a cordon sets. */
const CLOSING_TAINTS: readonly string[] = [
  'node.kubernetes.io/unschedulable',
  BOOT_TAINT,
  DISRUPTION_TAINTS.v1.key,
  DISRUPTION_TAINTS.v1beta1.key,
];

/** Does an absent controller's work, in the order that leaks nothing: the instance, its Nodes, and the claim last. */
export function finishClaim(machines: Machines): Kind<NodeClaim> {
  const sources = [nodeClaims, nodes, pods, volumeAttachments, ...CONTROLLER_SOURCES];
  return {
    ...REPAIR,
    name: NAME,
    singular: 'NodeClaim',
    plural: 'NodeClaims',
    grace: LAUNCH_VISIBILITY,
    candidates: nodeClaims,
    witnesses: machines.witnessesToEnd((claim) => claim.status.providerID, sources),
    binding: machines.binding,
    describe: (claim) => resourceOf(NAME, claim),

    judge(claim, context) {
      const { facts } = context;
      const termination = machines.assessTermination(claim.status.providerID, context);
      const isRunning = termination.nextWrite !== undefined;
      const joined = nodesOfMachine(facts, claim.status.providerID);
      const isDue = deletedAt(claim) !== undefined && hasFinalizer(claim);
      return {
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
          ask('Node', joined, {
            found: (all) => clear(`Its Node is ${listed(all.map(({ metadata }) => metadata.name))}.`),
            missing: () => clear('It has no Node.'),
          }),
          ...(valueOf(joined) ?? []).flatMap((node) => checkDrained(facts, node, isRunning)),
          ...termination.checks,
        ],
        lastActiveAt: changedAt(claim, 'Launched'),
        takes: [...termination.takes, ...(valueOf(joined) ?? []).map((node) => resourceOf('node', node))],
      };
    },

    nextWrite(claim, context, progress) {
      const terminate = machines.assessTermination(claim.status.providerID, context).nextWrite?.(progress);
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
  if (state !== 'unseen' || now - (deletedAt(claim) ?? now) >= TERMINATION_MS) return evidence;
  return overrule((found) =>
    objection('in-flight', `${found} A Karpenter that the cloud provider runs may yet finish the claim.`),
  );
}

function checkDrained(facts: Facts, node: KubeNode, isRunning: boolean): Check[] {
  const { name } = node.metadata;
  // With no kubelet to confirm it, an evicted pod stays Terminating until its Node goes.
  const matters = (pod: Pod): boolean => isWorkload(pod) && (isRunning || deletedAt(pod) === undefined);
  if (!isRunning) return [checkPods(facts, name, matters)];

  const isClosed = !isTrue(node, 'Ready') || node.spec.taints.some(({ key }) => CLOSING_TAINTS.includes(key));
  const open = `Node ${name} can still be given pods. Drain it first: kubectl drain ${shellWord(name)} --ignore-daemonsets`;
  return [
    checkPods(facts, name, matters),
    { check: 'Cordon', source: nodes.name, ...demand(isClosed, `Node ${name} takes no new pods.`, open) },
    ask('Volumes', facts.byKey(attachmentsByNode, name), {
      found: ([{ metadata }]) =>
        objection('blocked', `VolumeAttachment ${metadata.name} has not detached from Node ${name}.`),
      missing: () => clear(`No volume is attached to Node ${name}.`),
    }),
  ];
}
