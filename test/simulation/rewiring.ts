// Ways to change what the engine is given. The product itself has no switch for any of its guards.
import type { Assessment, Binding, Kind } from '../../src/engine/model/kind.ts';
import type { Item, Reading, Source } from '../../src/engine/model/source.ts';
import type { Check } from '../../src/engine/model/verdict.ts';
import type { Gateway } from '../../src/engine/sweep/gateway.ts';
import type { Wiring } from './sweeper.ts';

interface Reads {
  list(source: Source, options: Parameters<Gateway['list']>[1]): Promise<Reading>;
  listDirectly(source: Source, ids: readonly string[] | undefined): Promise<Reading>;
  listBy(source: Source, key: string): Promise<Reading>;
  get(source: Source, id: string): ReturnType<Gateway['get']>;
  prepare: Gateway['prepare'];
}

export function wrapGateways(wiring: Wiring, changesTo: (gateway: Gateway) => Partial<Reads>): Wiring {
  const wrap = (gateway: Gateway): Gateway =>
    ({
      list: gateway.list.bind(gateway),
      listDirectly: gateway.listDirectly.bind(gateway),
      listBy: gateway.listBy?.bind(gateway),
      get: gateway.get.bind(gateway),
      prepare: gateway.prepare.bind(gateway),
      sendWrite: gateway.sendWrite.bind(gateway),
      ...changesTo(gateway),
    }) as Gateway;
  return { ...wiring, gateways: new Map([...wiring.gateways].map(([side, gateway]) => [side, wrap(gateway)])) };
}

export function wrapKinds(wiring: Wiring, changesTo: (kind: Kind) => Partial<Kind>): Wiring {
  return { ...wiring, kinds: wiring.kinds.map((kind) => ({ ...kind, ...changesTo(kind) })) };
}

export function wrapBindings(
  wiring: Wiring,
  changesTo: (binding: Binding<unknown>, kind: Kind) => Partial<Binding<unknown>>,
): Wiring {
  return wrapKinds(wiring, (kind) =>
    kind.binding ? { binding: { ...kind.binding, ...changesTo(kind.binding, kind) } } : {},
  );
}

export function wrapRules(wiring: Wiring, changesTo: (assessment: Assessment) => Partial<Assessment>): Wiring {
  return wrapKinds(wiring, (kind) => ({
    judge(item, context) {
      const assessment = kind.judge(item, context);
      return { ...assessment, ...changesTo(assessment) };
    },
  }));
}

export function dropChecks(wiring: Wiring, isDropped: (check: Check) => boolean): Wiring {
  return wrapRules(wiring, ({ checks }) => ({ checks: checks.filter((check) => !isDropped(check)) }));
}

/** Changes what every read of a source gives. `get` is changed only where an object is taken out. */
export function editReads<T extends Item>(
  wiring: Wiring,
  edited: Source<T>,
  edit: (items: readonly T[]) => T[],
): Wiring {
  const onList = (source: Source, reading: Reading): Reading =>
    source === edited && reading.status === 'ok' ? { ...reading, items: edit(reading.items as T[]) } : reading;
  return wrapGateways(wiring, (gateway) => ({
    list: async (source, options) => onList(source, await gateway.list(source, options)),
    listDirectly: async (source, ids) => onList(source, await gateway.listDirectly(source, ids)),
    listBy: async (source, key) => onList(source, await gateway.listBy!(source, key)),
    async get(source, id) {
      const fetched = await gateway.get(source, id);
      const isTakenOut = source === edited && fetched.status === 'found' && edit([fetched.item as T]).length === 0;
      return isTakenOut ? { status: 'missing' } : fetched;
    },
  }));
}
