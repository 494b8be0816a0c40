import { valueOf, type Index } from '../../engine/model/facts.ts';
import type { MachineCatalog } from '../../engine/model/machine.ts';
import { hostOf } from '../kubernetes/lookups.ts';
import { firstLaunchedAt, instances, type Instance } from './descriptors/instance.ts';
import { instanceIdOf, runsIn } from './scope.ts';

const byHost: Index<Instance> = { source: instances, keysOf: ({ PrivateDnsName }) => hostOf(PrivateDnsName ?? '') };

export const awsMachines: MachineCatalog = {
  source: instances,

  // With another account's credentials, every instance would look gone.
  idOf: (providerId, scope) => (runsIn(providerId, scope) ? instanceIdOf(providerId) : undefined),

  withNodeName: (facts, nodeName) =>
    (valueOf(facts.byKey(byHost, hostOf(nodeName))) ?? []).flatMap(
      ({ id }) => valueOf(awsMachines.find(facts, id)) ?? [],
    ),

  find(facts, id) {
    const lookup = facts.byId(instances, id);
    if (lookup.state !== 'found') return lookup;
    const { value: instance, source } = lookup;
    if (instance.isGone) return { source, state: 'missing' };
    const state = instance.State.Name === 'shutting-down' ? 'terminating' : 'present';
    const power = (['running', 'stopped'] as const).find((name) => name === instance.State.Name);
    return { ...lookup, value: { id, name: id, state, power, createdAt: firstLaunchedAt(instance) } };
  },
};
