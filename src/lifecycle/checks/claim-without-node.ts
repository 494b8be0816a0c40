import { after, nextStep, withKubectl } from '../../common/next-step.ts';
import { isoTime } from '../../common/time.ts';
import { nodesOfMachine } from '../../providers/kubernetes/lookups.ts';
import { nodeClaims, nodes } from '../../providers/kubernetes/sources.ts';
import { deletedAt, hasSettledRegistered, RECONCILE_PERIOD_MS } from '../cluster/karpenter.ts';
import {
  aboutClaim,
  conditionEvidence,
  machineEvidence,
  type LifecycleCheck,
  type Observation,
} from '../observation.ts';

const OUTLOOKS = {
  exists: 'Its instance still exists, and nothing removes it before the claim expires.',
  gone: 'Its instance is gone too.',
  unlisted: 'Its instance seems to be gone too.',
  unknown: 'If its instance still exists, nothing removes it before the claim expires.',
};

const UNSEEN =
  "Its instance cannot be seen from here, and a claim restored from another cluster looks the same. First check that the instance is this cluster's.";
const STILL_ALIVE = 'Its kubelet is alive, so pods may still run on it.';
const REGISTER_AGAIN =
  'Restart its kubelet, which registers the Node again. Deleting the claim now would end the instance without a drain.';

export const claimWithoutNode: LifecycleCheck = (world) =>
  world.claims.flatMap((claim): Observation[] => {
    const { providerID } = claim.status;
    if (!providerID || deletedAt(claim) !== undefined || !hasSettledRegistered(claim, world.now)) return [];
    if (nodesOfMachine(world.facts, providerID).state !== 'missing') return [];

    const { name } = claim.metadata;
    const machine = world.machine(providerID);
    const life = world.signOfLife(claim);
    const heals = !life && machine.state === 'gone' && world.controller.state !== 'absent';
    const canRepair = !life && machine.state !== 'unknown';
    const sentence = `${heals ? 'Karpenter collects it within 2 min. If not, delete' : 'Delete'} the claim and leave its finalizer.`;
    const removal = canRepair
      ? nextStep(sentence, { type: 'repair', name })
      : withKubectl(sentence, 'delete', 'nodeclaim', name);
    return [
      {
        code: 'claim-without-node',
        severity: heals ? 'info' : 'warning',
        confidence: 'proven',
        ...aboutClaim(claim),
        summary: `NodeClaim ${name} is Registered, but its Node is gone. ${life ? STILL_ALIVE : OUTLOOKS[machine.state]}`,
        cause: 'Its Node was deleted without Karpenter’s finalizer on it, so Karpenter never noticed.',
        remedy: life ? REGISTER_AGAIN : canRepair ? removal : after(UNSEEN, removal),
        evidence: [
          conditionEvidence(nodeClaims, claim, 'Registered'),
          { check: 'Node', source: nodes.name, found: `No Node has the providerID ${providerID}.` },
          ...(life ? [life] : []),
          ...machineEvidence(machine),
        ],
        healsAt: heals ? isoTime(world.now + RECONCILE_PERIOD_MS) : undefined,
        repair: canRepair ? 'delete-nodeless-claim' : undefined,
      },
    ];
  });
