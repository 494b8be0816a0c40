import { lastSegment } from '../../../common/text.ts';
import { GRACE, type Kind } from '../../../engine/model/kind.ts';
import type { Resource } from '../../../engine/model/resource.ts';
import type { Target } from '../../../engine/model/target.ts';
import { clear, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import { nodePoolLink } from '../../kubernetes/machine.ts';
import { azureBinding, type AzureBinding } from '../binding.ts';
import {
  checkKarpenterOwnership,
  checkMarks,
  checkProvisioning,
  checkSameNameOwners,
  SAME_NAME_WITNESSES,
} from '../checks.ts';
import { nics, type Nic } from '../descriptors/nic.ts';
import { AZURE_SIDE, nameOf, sameName } from '../id.ts';
import { claimNameOf, isKarpenters, isMachineApis, NODE_POOL_TAG, tagOf } from '../marks.ts';
import { resourceOf } from '../resource.ts';
import { deleteResource } from '../writes.ts';

/** Tag keys of AKS, the cloud provider, Cluster API, OpenShift and aks-engine. */
const CLUSTER_MARK = /^(aks-managed|karpenter\.|k8s|kubernetes|sigs\.k8s\.io|orchestrator$|poolname$)/i;

/**
 * Karpenter makes a NIC before its VM. When the VM cannot be created, Azure refuses to delete the NIC for 3 minutes.
 * https://github.com/Azure/karpenter-provider-azure/pull/642
 */
export const azureNic: Kind<Nic, AzureBinding> = {
  name: 'azure-nic',
  singular: 'NIC',
  plural: 'NICs',
  side: AZURE_SIDE,
  grace: GRACE.network,
  candidates: nics,
  witnesses: SAME_NAME_WITNESSES,
  binding: azureBinding,
  describe: describeNic,

  judge(nic, { facts, binding }) {
    const reason = 'Karpenter made it, nothing is attached to it, and its VM and NodeClaim are gone.';
    const holder = holderOf(nic);
    const isTagged = isKarpenters(nic) || isMachineApis(nic);
    const ownership = isTagged ? checkKarpenterOwnership(nic, binding) : [checkMarks(answerUntagged(nic, holder))];
    const attachment = checkOwn(
      'Attachment',
      holder ? objection('in-use', `It is attached to ${holder}.`) : clear('Nothing is attached to it.'),
    );
    if (ownership.some((check) => check.verdict === 'foreign')) return { checks: [...ownership, attachment], reason };

    const alike = checkSameNameOwners(nic, facts);
    return {
      checks: [
        ...ownership,
        attachment,
        ...alike.checks,
        ...checkProvisioning(nics.name, nic.properties.provisioningState),
        ...checkOddities(nic),
      ],
      reason,
      absences: alike.absences,
      chain: isTagged ? [...nodePoolLink(tagOf(nic, NODE_POOL_TAG)), ...alike.chain] : [],
    };
  },

  nextWrite: (nic) => deleteResource(nics, nic),
};

export function describeNic(nic: Nic, target: Target): Resource {
  const bySubnet = addressesBySubnet(nic);
  const own = {
    uid: nic.properties.resourceGuid,
    otherNames: [claimNameOf(nic)],
    holds: [...bySubnet].map(([id, addresses]) => ({ subnet: lastSegment(id), addresses })),
    subnets: [...bySubnet.keys()],
  };
  return resourceOf(azureNic.name, nic, own, target);
}

/** Backend pools and security groups are no sign of use: a NIC has them from its creation. */
function holderOf({ properties }: Nic): string | undefined {
  const { virtualMachine, privateEndpoint, privateLinkService, bareMetalServer, hostedWorkloads } = properties;
  if (virtualMachine) return `VM ${lastSegment(virtualMachine.id ?? '')}`;
  if (privateEndpoint) return `private endpoint ${nameOf(privateEndpoint.id ?? '')}`;
  if (privateLinkService) return `private link service ${nameOf(privateLinkService.id ?? '')}`;
  if (bareMetalServer) return `bare-metal server ${nameOf(bareMetalServer.id ?? '')}`;
  if (hostedWorkloads?.length) return `workload ${nameOf(hostedWorkloads[0] ?? '')}`;
  if (properties.linkedResourceType) return `a resource of type ${properties.linkedResourceType}`;
  const isLinked = properties.ipConfigurations?.some((each) => each.properties.privateLinkConnectionProperties);
  return isLinked ? 'a private link connection' : undefined;
}

function answerUntagged(nic: Nic, holder: string | undefined): Answer {
  if (holder) return objection('foreign', `Karpenter did not make it, and it belongs to ${holder}.`);
  const mark = Object.keys(nic.tags).find((key) => CLUSTER_MARK.test(key));
  if (mark) return objection('foreign', `Karpenter did not make it, and its tag ${mark} shows another owner.`);
  return objection('review', 'Nothing is attached to it, but no tag says who made it.');
}

/** What Karpenter never sets, and so shows that somebody else has had a hand in it. */
function checkOddities({ managedBy, properties }: Nic): Check[] {
  if (managedBy) return [checkOwn('Manager', objection('foreign', `${nameOf(managedBy)} manages it.`))];
  const { workloadType, nicType, tapConfigurations, ipConfigurations } = properties;
  const publicIp = ipConfigurations?.find((each) => each.properties.publicIPAddress)?.properties.publicIPAddress;
  const oddities = [
    publicIp && `the public IP ${nameOf(publicIp.id ?? '')}`,
    workloadType && `the workload type ${workloadType}`,
    nicType && !sameName(nicType, 'Standard') && `the NIC type ${nicType}`,
    tapConfigurations?.length && 'a network TAP',
  ];
  return oddities.flatMap((oddity) =>
    oddity ? [checkOwn('Configuration', objection('review', `It has ${oddity}, so somebody may still want it.`))] : [],
  );
}

function checkOwn(check: string, answer: Answer): Check {
  return { check, source: nics.name, ...answer };
}

export function addressesBySubnet({ properties }: Nic): Map<string, number> {
  const bySubnet = new Map<string, number>();
  for (const configuration of properties.ipConfigurations ?? []) {
    const id = configuration.properties.subnet?.id;
    if (id) bySubnet.set(id, (bySubnet.get(id) ?? 0) + 1);
  }
  return bySubnet;
}
