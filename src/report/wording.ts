// The sentences that every face uses. They are plain text: escape them for where they go.

import { groupBy } from '../common/collections.ts';
import type { NextStep } from '../common/next-step.ts';
import { counted, formatNumber, joined, listed } from '../common/text.ts';
import type { CostEstimate } from '../engine/model/cost.ts';
import type { KindInfo } from '../engine/model/kind.ts';
import type { AddressHold } from '../engine/model/resource.ts';
import type { CloudInfo, Target } from '../engine/model/target.ts';
import { isUnread, type SourceReport } from '../engine/scan/report.ts';
import { holdingsOf, type Holdings, type VerdictCounts } from '../engine/scan/summary.ts';
import { VERDICTS_BY_URGENCY } from './verdicts.ts';

/** A cluster that does not answer leaves some twenty lists unread. */
const SOURCES_NAMED = 6;
const DOLLARS = { minimumFractionDigits: 2, maximumFractionDigits: 2 };

/** What is named beside the kinds and gets no verdict: what a repair also deletes, and what a diagnosis examines. */
const OTHER_NOUNS = [
  { name: 'node', singular: 'Node', plural: 'Nodes' },
  { name: 'karpenter-log', singular: 'Karpenter log', plural: 'Karpenter logs' },
  { name: 'audit-log', singular: 'audit log', plural: 'audit logs' },
  { name: 'recording', singular: 'recording', plural: 'the recording' },
  { name: 'stuck-deletions', singular: 'stuck delete', plural: 'stuck deletes' },
];

const MODE_MARKS = { live: '', demo: ' (demo)', files: ' (from files)' };

interface Counted {
  outcome: string;
  takes?: readonly unknown[];
  sent?: boolean;
  partlyDone?: boolean;
}

/** A target's name wherever one is shown: `prod`, `demo-aks (demo)`. A demo must never pass for a live cluster. */
export function titleOf({ label, target }: { label: string; target: Pick<Target, 'mode'> }): string {
  return label + MODE_MARKS[target.mode];
}

/** What a target is made of, for a confirmation: `[['Cluster', 'prod'], ['Subscription', '…'], …]`. */
export function targetFacts(target: Target, nouns?: CloudInfo): [label: string, value: string][] {
  const { cluster, cloud, retiredCluster } = target;
  const facts: [string, string | undefined][] = [
    ['Cluster', cluster?.name],
    ['Retired cluster', retiredCluster],
    [nouns?.accountNoun ?? 'Account', cloud?.account],
    [nouns?.groupNoun ?? 'Scope', cloud?.group],
  ];
  return facts.flatMap(([label, value]) => (value ? [[label, value]] : []));
}

/** `cluster prod, subscription 1a2b…, resource group MC_prod`. */
export function describeTarget(target: Target, nouns?: CloudInfo): string {
  const parts = targetFacts(target, nouns).map(([label, value]) => `${label.toLowerCase()} ${value}`);
  if (parts.length === 0) return target.mode === 'files' ? 'files' : 'no target';
  return titleOf({ label: parts.join(', '), target });
}

/** `435 NICs, 2 VMs and 1 node lease`. */
export function countByKind(items: readonly { kind: string }[], kinds: readonly KindInfo[]): string {
  const counts = [...groupBy(items, (item) => item.kind)].map(([name, { length }]) => countOfKind(length, name, kinds));
  return joined(counts) || 'nothing';
}

export function countOfKind(count: number, name: string, kinds: readonly KindInfo[]): string {
  const { singular = name, plural = name } = nounsOf(name, kinds) ?? {};
  return counted(count, singular, plural);
}

export function nounsOf(name: string, kinds: readonly KindInfo[]): Pick<KindInfo, 'singular' | 'plural'> | undefined {
  return kinds.find((each) => each.name === name) ?? OTHER_NOUNS.find((each) => each.name === name);
}

/** `435 orphan, 2 review, 750 in-use`. */
export function describeVerdicts(counts: VerdictCounts): string {
  const present = VERDICTS_BY_URGENCY.filter((verdict) => counts[verdict] > 0);
  return present.map((verdict) => `${formatNumber(counts[verdict])} ${verdict}`).join(', ') || 'no resources';
}

/** `3 deleted (and 6 with them), 2 deferred (2 already sent), 1 skipped`. */
export function describeOutcomes(results: readonly Counted[]): string {
  const groups = [...groupBy(results, (result) => result.outcome)];
  const counts = groups.map(([outcome, alike]) => `${formatNumber(alike.length)} ${outcome}${asideOn(outcome, alike)}`);
  return counts.join(', ') || 'nothing to do';
}

/** A bare count would understate what went, or is still going. */
function asideOn(outcome: string, alike: readonly Counted[]): string {
  const taken = outcome === 'deleted' ? alike.flatMap(({ takes = [] }) => takes).length : 0;
  if (taken > 0) return ` (and ${formatNumber(taken)} with ${alike.length === 1 ? 'it' : 'them'})`;
  const asides = [
    { count: alike.filter(({ sent }) => sent).length, what: 'already sent' },
    { count: alike.filter(({ partlyDone }) => partlyDone).length, what: 'partly done' },
  ].flatMap(({ count, what }) => (count > 0 ? `${formatNumber(count)} ${what}` : []));
  return asides.length > 0 ? ` (${asides.join(', ')})` : '';
}

/** `90 addresses in subnet nodes-a`. */
export function describeHold({ subnet, addresses }: AddressHold): string {
  return `${counted(addresses, 'address', 'addresses')} in subnet ${subnet}`;
}

export function formatUsd(usd: number): string {
  return `$${usd.toLocaleString('en-US', DOLLARS)}`;
}

/** One resource's monthly cost: `$3.65`, `unknown`, or empty for what is not billed. */
export function formatCost(cost: CostEstimate | undefined): string {
  if (!cost) return '';
  return cost.monthlyUsd === null ? 'unknown' : formatUsd(cost.monthlyUsd);
}

/** A total for a narrow place: `$291.10`, `$291.10+` when some prices are unknown, `unknown`, or empty. */
export function formatTotalCost({ cost }: Holdings): string {
  if (cost.priced === 0) return cost.unpriced > 0 ? 'unknown' : '';
  return formatUsd(cost.monthlyUsd) + (cost.unpriced > 0 ? '+' : '');
}

export function formatCostOf(resources: readonly { cost?: CostEstimate }[]): string {
  return formatTotalCost(holdingsOf(resources));
}

/** `an estimated $291.10 a month`. Nothing if none of it is billed. */
export function describeCost({ cost }: Holdings): string | undefined {
  const unpriced = `${counted(cost.unpriced, 'resource')} with no known price`;
  if (cost.priced === 0) return cost.unpriced > 0 ? `an unknown amount (${unpriced})` : undefined;
  const estimate = `an estimated ${formatUsd(cost.monthlyUsd)} a month`;
  return cost.unpriced > 0 ? `${estimate}, plus ${unpriced}` : estimate;
}

/** Where the estimates come from, as a sentence. */
export function describePrices(...holdings: Holdings[]): string | undefined {
  const sources = new Set(holdings.flatMap(({ cost }) => cost.sources));
  return sources.size > 0 ? `Prices: ${[...sources].join('; ')}.` : undefined;
}

export interface Problem {
  problem: string;
  fix?: NextStep;
}

/** One sentence for each cause, since one expired login fails many sources alike. Each fix is kept. */
export function describeGaps(sources: readonly SourceReport[]): Problem[] {
  const byCause = groupBy(sources.filter(isUnread), ({ error, fix }) => JSON.stringify([error, fix]));
  return [...byCause.values()].map((alike) => ({
    problem: `Could not read ${listed(
      alike.map(({ name }) => name),
      SOURCES_NAMED,
    )}: ${alike[0].error ?? ''}`,
    fix: alike[0].fix,
  }));
}
