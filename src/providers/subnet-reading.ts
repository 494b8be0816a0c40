// What the clouds' readers of subnets share.

import { counted, formatNumber } from '../common/text.ts';
import { Facts } from '../engine/model/facts.ts';
import type { Reader } from '../engine/model/ports.ts';
import { gapOf, onlyGap, type Gap, type Source } from '../engine/model/source.ts';
import type { SubnetUsage } from '../engine/model/subnet.ts';
import type { Judgement } from '../engine/scan/judge.ts';
import type { Scan } from '../engine/scan/scan.ts';

/** A scan's facts, with those of these lists that its kinds did not need. */
export async function withLists(
  { bySource }: Facts,
  sources: readonly Source[],
  gateway: Reader,
  signal?: AbortSignal,
): Promise<Facts> {
  const lacking = sources.filter((source) => !bySource.has(source));
  const read = lacking.map(async (source) => [source, { reading: await gateway.list(source, { signal }) }] as const);
  return new Facts(new Map([...bySource, ...(await Promise.all(read))]));
}

export function firstGap(facts: Facts, sources: readonly Source[]): Gap | undefined {
  const gap = sources.map((source) => gapOf(facts.read(source))).find(Boolean);
  return gap && onlyGap(gap);
}

/** What may be the cluster's. Protection outranks `foreign`, so the verdict alone cannot tell. */
export function ownJudgements({ judgements }: Scan): Judgement[] {
  return [...judgements.values()].filter(({ checks }) => !checks.some(({ verdict }) => verdict === 'foreign'));
}

/** Room goes by the largest Node, since the next may be like it. Nothing without any. */
export function largestNode(sizes: readonly number[], where = ''): { takes: number; basis: string } | undefined {
  const distinct = new Set(sizes);
  if (distinct.size === 0) return undefined;
  const [least, takes] = [Math.min(...distinct), Math.max(1, ...distinct)];
  const count = `${counted(takes, 'address', 'addresses')}${where}`;
  const basis =
    distinct.size === 1
      ? `Each Node takes ${count}.`
      : `Its largest Node takes ${count}, and its smallest ${formatNumber(least)}.`;
  return { takes, basis };
}

/** Stands for the subnets that could not even be named, so that those which could do not pass for all. */
export function unknownNodeSubnets(gap: Gap): SubnetUsage {
  return { id: 'node-subnets', name: "the Nodes' subnets", status: 'unknown', ...gap };
}
