import type { Machine, MachineCatalog } from '../../engine/model/machine.ts';
import { vms } from './descriptors/vm.ts';
import { groupId, idOfProvider, isInScope, isOfType, parseArmId, sameName } from './id.ts';
import { CLAIM_PREFIX } from './marks.ts';
import { azureTime } from './resource.ts';

const PROVISIONING = new Map<string | undefined, Machine['provisioning']>([
  ['creating', 'creating'],
  ['failed', 'failed'],
  ['canceled', 'failed'],
]);

export const azureMachines: MachineCatalog = {
  source: vms,

  idOf(providerId, scope) {
    // The instances of a scale set are not in the list of VMs, so their absence from it means nothing.
    const id = idOfProvider(providerId);
    return id && isOfType(parseArmId(id), vms.type) && isInScope(id, scope) ? id : undefined;
  },

  idForClaim: (name, { account, group = '' }) =>
    `${groupId(account, group)}/providers/${vms.type}/${CLAIM_PREFIX}${name}`,

  find(facts, id) {
    const lookup = facts.byId(vms, id);
    if (lookup.state !== 'found') return lookup;
    const { name, properties } = lookup.value;
    const state = sameName(properties.provisioningState, 'Deleting') ? 'terminating' : 'present';
    const provisioning = PROVISIONING.get(properties.provisioningState?.toLowerCase());
    const createdAt = azureTime(properties.timeCreated);
    return { ...lookup, value: { id: lookup.value.id, name, state, provisioning, createdAt } };
  },
};
