import { ask, type Absence, type Facts } from '../../engine/model/facts.ts';
import { linkTo, type Link, type Witness } from '../../engine/model/kind.ts';
import { clear, objection, type Answer, type Check } from '../../engine/model/verdict.ts';
import { absenceNamed, claimNamed } from '../kubernetes/lookups.ts';
import { nodeClaims } from '../kubernetes/sources.ts';
import { checkClusterName, checkScope, type AzureBinding } from './binding.ts';
import type { ArmResource } from './descriptors/fields.ts';
import { vms } from './descriptors/vm.ts';
import { sameNameId } from './id.ts';
import { claimNameOf, CLUSTER_TAG, isKarpenters, isMachineApis, NODE_POOL_TAG, tagOf } from './marks.ts';

/** Whether this cluster's Karpenter made a NIC or a VM. */
export function checkKarpenterOwnership(resource: ArmResource, binding: AzureBinding): Check[] {
  const marks = checkMarks(answerKarpenterMarks(resource));
  if (marks.verdict === 'foreign') return [marks];
  const scope = checkScope(resource, binding);
  return scope.verdict
    ? [marks, scope]
    : [marks, scope, checkClusterName(resource, tagOf(resource, CLUSTER_TAG), binding)];
}

export function checkMarks(answer: Answer): Check {
  return { check: 'Marks', source: 'marks', ...answer };
}

function answerKarpenterMarks(resource: ArmResource): Answer {
  if (isMachineApis(resource)) return objection('foreign', 'AKS manages it through its machine API.');
  if (!isKarpenters(resource)) return objection('foreign', 'Karpenter did not make it.');
  if (claimNameOf(resource) === undefined) {
    return objection('review', "It has Karpenter's tags, but not a name that Karpenter gives.");
  }
  return clear(`Karpenter made it for NodePool ${tagOf(resource, NODE_POOL_TAG) ?? ''}.`);
}

/** Any state but a final one means that something is at work on the resource. */
export function checkProvisioning(source: string, state: string | null | undefined): Check[] {
  if (!state || /^(Succeeded|Failed|Canceled)$/i.test(state)) return [];
  const found = `Azure shows it as ${state}: look again in a few minutes.`;
  return [{ check: 'Provisioning', source, ...objection('in-flight', found) }];
}

export const SAME_NAME_WITNESSES: readonly Witness<ArmResource>[] = [
  { source: vms, only: ({ id }) => [sameNameId(id, vms.type)] },
  { source: nodeClaims, isAskedByName: true },
];

/** A NIC or an OS disk is made before it is attached, so until then only its name ties it to its owners. */
export function checkSameNameOwners(
  part: ArmResource,
  facts: Facts,
): { checks: Check[]; chain: Link[]; absences: Absence[] } {
  const vm = facts.byId(vms, sameNameId(part.id, vms.type));
  const checks = [
    ask('VM', vm, {
      found: ({ name }) => objection('in-use', `VM ${name} has its name.`),
      missing: () => clear('No VM has its name.'),
    }),
  ];
  const chain = [linkTo('VM', part.name, vm)];

  const claimName = claimNameOf(part);
  if (claimName === undefined) return { checks, chain, absences: [] };
  const claim = claimNamed(facts, claimName);
  const claimCheck = ask('NodeClaim', claim, {
    found: ({ status }) =>
      objection('in-use', `NodeClaim ${claimName} owns it${status.providerID ? '' : ' and is still launching'}.`),
    missing: () => clear(`There is no NodeClaim ${claimName}.`),
    absent: () => clear('The NodeClaim API is not installed, so no claim can own it.'),
  });
  return {
    checks: [...checks, claimCheck],
    chain: [linkTo('NodeClaim', claimName, claim), ...chain],
    absences: absenceNamed(facts, nodeClaims, claimName),
  };
}
