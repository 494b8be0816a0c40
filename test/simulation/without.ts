// Takes one guard away by wrapping what the engine is given. The product itself has no such switch.
import type { AzureBinding } from '../../src/azure/binding.ts';
import type { Kind } from '../../src/engine/kind.ts';
import type { Gateway } from '../../src/engine/ports.ts';
import { seenItems, type Reading, type Source } from '../../src/engine/source.ts';
import { CLUSTER_SIDE } from '../../src/engine/target.ts';
import type { Wiring } from './sweeper.ts';

export const WITHOUT = {
  /** Every direct read is answered from the scan. */
  're-check': (wiring) =>
    wrapGateways(wiring, (gateway) => {
      const scanned = new Map<Source, Reading>();
      return {
        list: async (source, options) => scanned.set(source, await gateway.list(source, options)).get(source)!,
        listDirectly: async (source) => scanned.get(source)!,
        async get(source, id) {
          const item = seenItems(scanned.get(source)!).find((each) => each.id === id)!;
          return { status: 'found', item, raw: item };
        },
      };
    }),

  /** A re-check reads the cluster's owners just before its candidates, instead of just after. */
  'read order'(wiring) {
    const cluster = wiring.gateways.get(CLUSTER_SIDE)!;
    const owners = new Set(wiring.kinds.flatMap((kind) => kind.witnesses.map(({ source }) => source)));
    const early = new Map<Source, Reading>();
    const readEarly = async (source: Source): Promise<unknown> =>
      source.side === CLUSTER_SIDE && early.set(source, await cluster.listDirectly(source, undefined));
    return wrapGateways(wiring, (gateway) => ({
      get: (source, id) => Promise.all([...owners].map(readEarly)).then(() => gateway.get(source, id)),
      ...(gateway === cluster && { listDirectly: async (source) => early.get(source)! }),
    }));
  },

  /** Whichever resource group is scanned, and whichever cluster's name shows in it, counts as ours. */
  binding: (wiring) =>
    wrapKinds(wiring, ({ side, binding }) => {
      if (side !== 'azure' || !binding) return {};
      const bind: typeof binding.bind = (facts, target): AzureBinding => {
        const bound = binding.bind(facts, target) as AzureBinding;
        return { ...bound, proof: { ...bound.proof, verdict: undefined }, ownNames: new Set(bound.namesInGroup) };
      };
      return { binding: { sources: binding.sources, bind } };
    }),

  grace: (wiring) => wrapKinds(wiring, () => ({ grace: { ms: 0, guarded: false } })),

  /** What could be read of a list passes for all of it. */
  completeness(wiring) {
    const asWhole = (reading: Reading): Reading =>
      reading.status === 'ok' || reading.status === 'absent' ? reading : { status: 'ok', items: seenItems(reading) };
    return wrapGateways(wiring, (gateway) => ({
      list: (source, options) => gateway.list(source, options).then(asWhole),
      listDirectly: (source, ids) => gateway.listDirectly(source, ids).then(asWhole),
    }));
  },

  /** A resource is known by its name alone. */
  'unique id': (wiring) =>
    wrapKinds(wiring, (kind) => ({
      describe(item, target) {
        const resource = kind.describe(item, target);
        return resource && { ...resource, uid: resource.id };
      },
    })),

  /** Keep marks and the policy are hidden. */
  protection: (wiring) => ({
    ...wrapKinds(wiring, (kind) => ({
      describe(item, target) {
        const resource = kind.describe(item, target);
        return resource && { ...resource, marks: {} };
      },
    })),
    async loadStandards() {
      const standards = await wiring.loadStandards();
      return { ...standards, policy: { ...standards.policy, protections: [] } };
    },
  }),
} satisfies Record<string, (wiring: Wiring) => Wiring>;

interface Reads {
  list(source: Source, options: Parameters<Gateway['list']>[1]): Promise<Reading>;
  listDirectly(source: Source, ids: readonly string[] | undefined): Promise<Reading>;
  get(source: Source, id: string): ReturnType<Gateway['get']>;
}

function wrapGateways(wiring: Wiring, changesTo: (gateway: Gateway) => Partial<Reads>): Wiring {
  const wrap = (gateway: Gateway): Gateway =>
    ({
      list: gateway.list.bind(gateway),
      listDirectly: gateway.listDirectly.bind(gateway),
      get: gateway.get.bind(gateway),
      prepare: gateway.prepare.bind(gateway),
      sendWrite: gateway.sendWrite.bind(gateway),
      ...changesTo(gateway),
    }) as Gateway;
  return { ...wiring, gateways: new Map([...wiring.gateways].map(([side, gateway]) => [side, wrap(gateway)])) };
}

function wrapKinds(wiring: Wiring, changesTo: (kind: Kind) => Partial<Kind>): Wiring {
  return { ...wiring, kinds: wiring.kinds.map((kind) => ({ ...kind, ...changesTo(kind) })) };
}
