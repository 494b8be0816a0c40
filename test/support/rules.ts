import { sourcesOf, type Kind } from '../../src/engine/model/kind.ts';
import { ReadingBuilder } from '../../src/engine/model/parse.ts';
import type { Reader } from '../../src/engine/model/ports.ts';
import { seenItems, type Item, type Reading, type Source } from '../../src/engine/model/source.ts';
import type { CloudScope, Target } from '../../src/engine/model/target.ts';
import { reportScan, type ScanReport } from '../../src/engine/scan/report.ts';
import { scan } from '../../src/engine/scan/scan.ts';
import { kubeTypeOf } from '../../src/inventory/exports.ts';
import { systemClock } from '../../src/net/clock.ts';
import type { Sandbox } from '../../src/sandbox/sandbox.ts';
// Rules with data in and a verdict out: the engine's own scan, over objects that no server has to serve.

interface Given {
  kinds: readonly Kind[];
  target: Target;
  /** In the wire's shape, of any source. */
  objects: readonly object[];
  /** The CRDs that are installed. Without it, all are. */
  customKinds?: readonly string[];
}

export async function judgeObjects({ kinds, target, objects, customKinds }: Given): Promise<ScanReport> {
  const list = async <T extends Item>(source: Source<T>): Promise<Reading<T>> => {
    const type = kubeTypeOf(source);
    if (type?.isCustom && customKinds?.includes(type.kind) === false) return { status: 'absent' };
    return new ReadingBuilder(source).add(objects.filter((object) => source.recognises({ ...object }))).finish();
  };
  const reader: Reader = {
    list,
    listDirectly: list,
    prepare: async () => undefined,
    async get(source, id) {
      const item = seenItems(await list(source)).find((each) => each.id === id);
      return item ? { status: 'found', item, raw: item } : { status: 'missing' };
    },
  };
  const scanned = await scan({
    kinds,
    target,
    gateways: new Map(sourcesOf(kinds).map(({ side }) => [side, reader])),
    clock: systemClock,
    settings: { policy: { protections: [], prices: new Map() }, firstSeenAt: (_, now) => now },
    deletedUids: new Set(),
  });
  return reportScan(scanned, []);
}

/** A sandbox cluster's part of what `judgeObjects` is given. */
export function clusterData(cluster: Sandbox['cluster'], cloud: CloudScope) {
  return {
    target: { mode: 'live', cluster: { name: cluster.context, server: cluster.url, uid: cluster.uid }, cloud } as const,
    objects: cluster.list(),
    customKinds: cluster.customTypes.map(({ kind }) => kind),
  };
}
