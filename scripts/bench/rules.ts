// The rules alone, with no I/O: half of the NICs belong to a NodeClaim, and half have leaked.
import { GCProfiler } from 'node:v8';
import { isoTime } from '../../src/common/time.ts';
import { Facts, type SourceFacts } from '../../src/engine/model/facts.ts';
import { sourcesOf } from '../../src/engine/model/kind.ts';
import type { Item, Source } from '../../src/engine/model/source.ts';
import type { Target } from '../../src/engine/model/target.ts';
import { judgeAll } from '../../src/engine/scan/scan.ts';
import { azure } from '../../src/providers/azure/cloud.ts';
import { nics } from '../../src/providers/azure/descriptors/nic.ts';
import { nodeClaims, nodes } from '../../src/providers/kubernetes/sources.ts';
import { AKS, days, karpenterNic, machine } from '../../src/sandbox/index.ts';
import { claimName } from './fleet.ts';
import { median, record, seconds } from './measure.ts';

const RUNS = 3;

const kinds = azure.kinds.filter((kind) => kind.candidates === nics);
const target: Target = { mode: 'live', cloud: { side: azure.side, account: AKS.subscriptionId, group: AKS.nodeGroup } };
const settings = { policy: { protections: [], prices: new Map<string, number>() }, firstSeenAt: () => Infinity };

function readingsOf(count: number): Map<Source, SourceFacts> {
  const own = machine('general-first');
  const createdTime = isoTime(Date.now() - days(1));
  const nic = nics.parse({ ...karpenterNic('aks-x', { addresses: 1 }), createdTime });
  const claim = nodeClaims.parse(own.claim);
  const items = new Map<Source, Item[]>([[nodes, [nodes.parse(own.node)]]]);
  // Through JSON, so that the strings are flat as parsed ones are.
  const flat = (text: string): string => JSON.parse(JSON.stringify(text)) as string;
  const names = Array.from({ length: count }, (_, index) => claimName('general', index));
  items.set(
    nics,
    names.map((name) => ({ ...nic, name: flat(`aks-${name}`), id: flat(nic.id.replace(/aks-x$/, `aks-${name}`)) })),
  );
  items.set(
    nodeClaims,
    names
      .slice(count / 2)
      .map((name) => ({ ...claim, id: flat(`nodeclaims/${name}`), metadata: { ...claim.metadata, name } })),
  );
  return new Map(
    sourcesOf(kinds).map((source) => [source, { reading: { status: 'ok', items: items.get(source) ?? [] } }]),
  );
}

function measure(count: number): { ms: number; gcMs: number; megabytes: number } {
  const readings = readingsOf(count);
  const runs = Array.from({ length: RUNS }, () => {
    gc?.();
    const collections = new GCProfiler();
    collections.start();
    const [startedAt, heapBefore] = [performance.now(), process.memoryUsage().heapUsed];
    const scan = judgeAll(new Facts(readings), Date.now(), { target, kinds, settings, deletedUids: new Set() });
    const ms = performance.now() - startedAt;
    const gcMs = collections.stop().statistics.reduce((total, { cost }) => total + cost / 1000, 0);
    gc?.();
    const megabytes = (process.memoryUsage().heapUsed - heapBefore) / 2 ** 20;
    const orphans = [...scan.judgements.values()].filter(({ verdict }) => verdict === 'orphan').length;
    if (orphans !== count / 2) throw new Error(`The rules found ${orphans} orphans, not ${count / 2}.`);
    return { ms, gcMs, megabytes };
  });
  const medianOf = (figure: 'ms' | 'gcMs' | 'megabytes'): number => median(runs.map((each) => each[figure]));
  return { ms: medianOf('ms'), gcMs: medianOf('gcMs'), megabytes: medianOf('megabytes') };
}

const small = measure(100_000);
const large = measure(1_000_000);
record(
  'Rules on 100,000 resources',
  `${seconds(small.ms)} (${seconds(small.gcMs)} collecting), ${small.megabytes.toFixed(0)} MB`,
);
record(
  'Rules on 1,000,000 resources',
  `${seconds(large.ms)} (${seconds(large.gcMs)} collecting), ${large.megabytes.toFixed(0)} MB`,
);
const growth = { time: large.ms / small.ms, memory: large.megabytes / small.megabytes };
record('From the one to the other', `time x${growth.time.toFixed(1)}, memory x${growth.memory.toFixed(1)}`, {
  text: 'no more than x10',
  holds: Math.max(growth.time, growth.memory) <= 10,
});
