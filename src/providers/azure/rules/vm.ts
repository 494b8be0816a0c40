import { listed } from '../../../common/text.ts';
import { latest } from '../../../common/time.ts';
import { ask, valueOf, type Facts } from '../../../engine/model/facts.ts';
import { GRACE, type Kind } from '../../../engine/model/kind.ts';
import type { Placement, Resource } from '../../../engine/model/resource.ts';
import type { Target } from '../../../engine/model/target.ts';
import { clear, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import { checkMachineOwners, MACHINE_WITNESSES } from '../../kubernetes/machine.ts';
import { azureBinding, type AzureBinding } from '../binding.ts';
import { checkKarpenterOwnership, checkProvisioning } from '../checks.ts';
import { disks, type Disk } from '../descriptors/disk.ts';
import { nics, type Nic } from '../descriptors/nic.ts';
import { vmBilling, vms, type Vm } from '../descriptors/vm.ts';
import { AZURE_SIDE, isInScope, nameOf, parseArmId, providerIdOf, sameName } from '../id.ts';
import { claimNameOf, clusterMarksOf, NODE_POOL_TAG, tagOf } from '../marks.ts';
import { azureTime, resourceOf } from '../resource.ts';
import { deleteResource } from '../writes.ts';
import { describeDisk, lastAttachedAt } from './disk.ts';
import { addressesBySubnet, describeNic } from './nic.ts';

const CASCADE = 'Also deletes';

/**
 * A NodeClaim that is finalized while its VM is still being created leaves the VM running.
 * https://github.com/kubernetes-sigs/karpenter/pull/1721
 */
export const azureVm: Kind<Vm, AzureBinding> = {
  name: 'azure-vm',
  singular: 'VM',
  plural: 'VMs',
  side: AZURE_SIDE,
  isMachine: true,
  grace: GRACE.machine,
  candidates: vms,
  witnesses: [{ source: nics, only: nicsToRead }, { source: disks, only: cascadingOsDisk }, ...MACHINE_WITNESSES],
  binding: azureBinding,

  describe(vm, target) {
    const { vmId, timeCreated, osProfile } = vm.properties;
    const otherNames = [claimNameOf(vm), osProfile?.computerName ?? undefined];
    return resourceOf(azureVm.name, vm, { uid: vmId, timeCreated, otherNames, billing: vmBilling(vm) }, target);
  },

  judge(vm, context) {
    const { facts, binding, target } = context;
    const reason = 'Karpenter made it, no NodeClaim owns it, and no live Node runs on it.';
    const ownership = [...checkKarpenterOwnership(vm, binding), ...checkManager(vm)];
    if (ownership.some((check) => check.verdict === 'foreign')) return { checks: ownership, reason };

    const { timeCreated, osProfile, storageProfile, provisioningState } = vm.properties;
    const machine = {
      providerId: providerIdOf(vm.id),
      nodePool: tagOf(vm, NODE_POOL_TAG),
      claimName: claimNameOf(vm),
      nodeNames: [vm.name.toLowerCase(), osProfile?.computerName ?? undefined],
      dataVolumes: (storageProfile?.dataDisks ?? []).map(diskName),
      createdAt: azureTime(timeCreated),
    };
    const owners = checkMachineOwners(machine, context);
    const isLive = owners.checks.some((check) => check.verdict === 'in-use');
    const cascade = isLive ? { checks: [], takes: [] } : checkCascade(vm, facts, target);
    return {
      ...owners,
      checks: [
        ...ownership,
        ...owners.checks,
        ...checkProvisioning(vms.name, provisioningState),
        ...checkDataDisks(vm),
        ...cascade.checks,
      ],
      lastActiveAt: latest(owners.lastActiveAt, startedAt(vm, facts)),
      takes: cascade.takes,
      placement: isLive ? undefined : placementOf(vm, facts),
      reason,
    };
  },

  nextWrite: (vm) => deleteResource(vms, vm),
};

function cascades(deleteOption: string | null | undefined): boolean {
  return sameName(deleteOption, 'Delete');
}

function cascadingNics({ properties }: Vm): string[] {
  const attached = properties.networkProfile?.networkInterfaces ?? [];
  return attached.filter((nic) => cascades(nic.properties.deleteOption)).map((nic) => nic.id);
}

function stayingNics({ properties }: Vm): string[] {
  const attached = properties.networkProfile?.networkInterfaces ?? [];
  return attached.filter((nic) => !cascades(nic.properties.deleteOption)).map((nic) => nic.id);
}

/** A role need not reach into another resource group, so a NIC that stays there is not asked for. */
function nicsToRead(vm: Vm): string[] {
  const groupOf = (id: string): string | undefined => parseArmId(id)?.group;
  return [...cascadingNics(vm), ...stayingNics(vm).filter((id) => sameName(groupOf(id), groupOf(vm.id)))];
}

/** Only its NICs say where it is. Those that go with it give their own subnets. */
function placementOf(vm: Vm, facts: Facts): Placement | undefined {
  const ids = stayingNics(vm);
  if (ids.length === 0) return undefined;
  const read = ids.map((id) => (nicsToRead(vm).includes(id) ? valueOf(facts.byId(nics, id)) : undefined));
  const unread = ids.filter((_, index) => !read[index]).map(nameOf);
  const gap = {
    error: `Its NIC ${listed(unread)} could not be read in its resource group.`,
    fix: 'Scan again, or narrow the entry so that it leaves this VM out.',
  };
  return {
    subnets: read.flatMap((nic) => (nic ? [...addressesBySubnet(nic).keys()] : [])),
    subnetsGap: unread.length > 0 ? gap : undefined,
  };
}

function cascadingOsDisk({ properties }: Vm): string[] {
  const disk = properties.storageProfile?.osDisk;
  return disk?.managedDisk?.id && cascades(disk.deleteOption) && !disk.diffDiskSettings ? [disk.managedDisk.id] : [];
}

/** Starting or deallocating a VM changes who holds its OS disk, and that is the only time that a plain read gives. */
function startedAt(vm: Vm, facts: Facts): number | undefined {
  return latest(
    ...cascadingOsDisk(vm)
      .flatMap((id) => valueOf(facts.byId(disks, id)) ?? [])
      .map(lastAttachedAt),
  );
}

function checkManager({ managedBy }: Vm): Check[] {
  if (!managedBy) return [];
  return [{ check: 'Manager', source: vms.name, ...objection('foreign', `${nameOf(managedBy)} manages it.`) }];
}

function diskName(disk: { name?: string | null; managedDisk?: { id?: string | null } | null }): string {
  return disk.name ?? nameOf(disk.managedDisk?.id ?? '');
}

function checkDataDisks({ properties }: Vm): Check[] {
  const doomed = (properties.storageProfile?.dataDisks ?? []).filter((disk) => cascades(disk.deleteOption));
  if (doomed.length === 0) return [];
  const names = listed(doomed.map(diskName));
  const found = `Deleting it would take the data disk ${names} with it. Detach that first.`;
  return [{ check: CASCADE, source: vms.name, ...objection('blocked', found) }];
}

/** What goes with a VM must have been read, or its protection could not be seen. */
function checkCascade(vm: Vm, facts: Facts, target: Target): { checks: Check[]; takes: Resource[] } {
  const nicLookups = cascadingNics(vm).map((id) => facts.byId(nics, id));
  const diskLookups = cascadingOsDisk(vm).map((id) => facts.byId(disks, id));
  const strays = [...cascadingNics(vm), ...cascadingOsDisk(vm)].filter((id) => !isInScope(id, target.cloud));
  const answerDisk = ({ name }: Disk): Answer => clear(`Its OS disk ${name} goes with it.`);
  return {
    checks: [
      ...strays.map((id) => ({
        check: CASCADE,
        source: vms.name,
        ...held(`${nameOf(id)}, of another resource group,`),
      })),
      ...nicLookups.map((nic) =>
        ask(CASCADE, nic, { found: (each) => answerNic(each, vm), missing: () => clear('Its NIC is gone.') }),
      ),
      ...diskLookups.map((disk) =>
        ask(CASCADE, disk, { found: answerDisk, missing: () => clear('Its OS disk is gone.') }),
      ),
    ],
    takes: [
      ...nicLookups.flatMap((nic) => valueOf(nic) ?? []).map((nic) => describeNic(nic, target)),
      ...diskLookups.flatMap((disk) => valueOf(disk) ?? []).map((disk) => describeDisk(disk, target)),
    ],
  };
}

function answerNic(nic: Nic, vm: Vm): Answer {
  const { name, properties } = nic;
  const others = clusterMarksOf(nic).filter((cluster) => !clusterMarksOf(vm).includes(cluster));
  if (others.length > 0) return held(`NIC ${name}, which is tagged for cluster ${listed(others)},`);
  const publicIp = properties.ipConfigurations
    ?.map((configuration) => configuration.properties.publicIPAddress)
    .find((address) => cascades(address?.properties.deleteOption));
  return publicIp ? held(`the public IP ${nameOf(publicIp.id ?? '')}`) : clear(`Its NIC ${name} goes with it.`);
}

function held(what: string): Answer {
  return objection('blocked', `Deleting it would take ${what} with it. Set that one's delete option to Detach first.`);
}
