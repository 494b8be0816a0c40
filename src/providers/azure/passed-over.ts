import { counted, listed } from '../../common/text.ts';
import type { Facts } from '../../engine/model/facts.ts';
import { seenItems } from '../../engine/model/source.ts';
import type { CloudScope } from '../../engine/model/target.ts';
import type { Unexamined } from '../../engine/scan/coverage.ts';
import { persistentVolumes } from '../kubernetes/sources.ts';
import { disks } from './descriptors/disk.ts';
import { vms } from './descriptors/vm.ts';
import { AZURE_SIDE, isInScope, isOfType, parseArmId } from './id.ts';
import { isMachineApis } from './marks.ts';

/** Where this cluster can leak in Azure without any verdict showing it. */
export function passedOver(facts: Facts, scope: CloudScope): Unexamined[] {
  return [...machineApiVms(facts, scope), ...otherDiskGroups(facts, scope)];
}

function machineApiVms(facts: Facts, scope: CloudScope): Unexamined[] {
  const found = seenItems(facts.read(vms)).filter((vm) => isInScope(vm.id, scope) && isMachineApis(vm));
  if (found.length === 0) return [];
  const what = `${counted(found.length, 'VM')} of AKS's machine API`;
  return [{ type: 'unsupported', what, why: 'Flotsam does not look for leaks of these.', side: AZURE_SIDE }];
}

/** A StorageClass can put its disks in any group, and its leaks lie there too. */
function otherDiskGroups(facts: Facts, scope: CloudScope): Unexamined[] {
  const groups = seenItems(facts.read(persistentVolumes)).flatMap(({ spec }) => {
    const id = spec.csi?.volumeHandle ?? spec.azureDisk?.diskURI ?? '';
    const parsed = parseArmId(id);
    return parsed && isOfType(parsed, disks.type) && !isInScope(id, scope) ? [parsed.group.toLowerCase()] : [];
  });
  if (groups.length === 0) return [];
  return [
    {
      type: 'left-out',
      what: `disks in resource group ${listed([...new Set(groups)])}`,
      why: 'PersistentVolumes keep disks there, and Flotsam judges only a group that Nodes run in.',
      side: AZURE_SIDE,
    },
  ];
}
