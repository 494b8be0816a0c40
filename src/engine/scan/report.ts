import { refOf, type ResourceRef } from '../../common/ids.ts';
import { sentenceOf, type NextStep, type Notice } from '../../common/next-step.ts';
import { compareText } from '../../common/text.ts';
import { isoTime, optionalIsoTime } from '../../common/time.ts';
import { estimateCost, type CostEstimate, type PriceTable } from '../model/cost.ts';
import type { Facts } from '../model/facts.ts';
import { infoOf, type Kind, type KindInfo, type Link } from '../model/kind.ts';
import type { AddressHold } from '../model/resource.ts';
import { gapOf, onlyGap, seenItems, type Gap, type Reading, type Source } from '../model/source.ts';
import type { Target } from '../model/target.ts';
import { VERDICTS, type Check, type Verdict } from '../model/verdict.ts';
import { coverageOf, excusedSources, isGap, type Coverage } from './coverage.ts';
import type { Judgement } from './judge.ts';
import type { Pending } from './pending.ts';
import type { Scan } from './scan.ts';
import { sumHolds, summarize, type Summary } from './summary.ts';

/** A scan as plain data: what every face shows, and what `scan -o json` prints. */
export interface ScanReport {
  version: 1;
  /** False when any source was unreadable, or any kind could not be judged. */
  complete: boolean;
  scannedAt: string;
  target: Target;
  kinds: KindInfo[];
  sources: SourceReport[];
  coverage: Coverage;
  notices: Notice[];
  summary: Summary;
  /** Set when `resources` lists only these verdicts. `summary` still counts all. */
  listedVerdicts?: Verdict[];
  /** Orphans first, then by kind and name. */
  resources: ResourceReport[];
}

export interface SourceReport extends Partial<Gap> {
  name: string;
  side: string;
  status: Reading['status'];
  count: number;
  /** Only a kind that was not asked for needs it, so its error leaves the report complete. */
  optional?: boolean;
}

export interface ResourceReport extends ResourceRef {
  verdict: Verdict;
  reason: string;
  evidence: Check[];
  /** The source that lists it. With `id`, enough to read it again. */
  source: string;
  namespace?: string;
  otherNamespaces?: readonly string[];
  group?: string;
  marks: Readonly<Record<string, string>>;
  revision?: string;
  createdAt?: string;
  /** When it becomes an orphan if nothing changes. */
  ripensAt?: string;
  /** With `ripensAt`: the last sign of life, which its grace runs from. Left out where nothing dates it. */
  quietSince?: string;
  /** What it is once the resources that hold it have gone and its grace has run out, where nothing else keeps it. */
  pending?: Pending<string>;
  /** Set for an `in-use` resource that nothing uses, but that is kept on purpose. */
  retained?: { since?: string };
  /** How to free a blocked or retained resource, in order. */
  release?: NextStep[];
  /** Includes the addresses of what it also deletes. */
  holds: AddressHold[];
  takes: ResourceRef[];
  partOf?: ResourceRef;
  chain: Link[];
  notes: string[];
  /** Left out for a resource that costs nothing. */
  cost?: CostEstimate;
  portalUrl?: string;
}

/** A scan is complete without the `optional` kinds whose lists an older role or older files lack. */
export function reportScan(scan: Scan, prices: readonly PriceTable[], optional: readonly Kind[] = []): ScanReport {
  const excused = excusedSources(scan, optional);
  const sources = reportSources(scan.facts, excused);
  const coverage = coverageOf(scan, excused);
  const kindOrder = scan.kinds.map((kind) => kind.name);
  const resources = [...scan.judgements.values()]
    .map((judgement) => reportResource(judgement, prices))
    .sort(
      (left, right) =>
        urgency(right.verdict) - urgency(left.verdict) ||
        kindOrder.indexOf(left.kind) - kindOrder.indexOf(right.kind) ||
        compareText(left.name, right.name),
    );
  return {
    version: 1,
    complete: !sources.some(isUnread) && !coverage.notExamined.some(isGap),
    scannedAt: isoTime(scan.now),
    target: scan.target,
    kinds: scan.kinds.map(infoOf),
    sources,
    coverage,
    notices: noticesOf(scan),
    summary: summarize(resources),
    resources,
  };
}

/** What a retired cluster left, whatever holds it. Protection outranks `foreign`, so the verdict alone cannot tell. */
export function leftovers({ target, resources }: Pick<ScanReport, 'target' | 'resources'>): ResourceReport[] {
  if (target.retiredCluster === undefined) return [];
  return resources.filter(({ evidence }) => !evidence.some(({ verdict }) => verdict === 'foreign'));
}

/** Whether it makes its report incomplete. */
export function isUnread({ error, optional }: SourceReport): boolean {
  return error !== undefined && !optional;
}

function reportSources(facts: Facts, excused: ReadonlySet<Source>): SourceReport[] {
  return [...facts.bySource].map(([source, { reading }]) => {
    const { name, side } = source;
    const optional = excused.has(source) || undefined;
    const gap = gapOf(reading);
    return { name, side, status: reading.status, count: seenItems(reading).length, ...(gap && onlyGap(gap)), optional };
  });
}

/** How much a verdict asks for the user's attention: orphans most, what is plainly fine least. */
export function urgency(verdict: Verdict): number {
  return verdict === 'protected' ? VERDICTS.indexOf('in-use') + 0.5 : VERDICTS.indexOf(verdict);
}

function reportResource(judgement: Judgement, prices: readonly PriceTable[]): ResourceReport {
  const { resource, pending, takes = [] } = judgement;
  return {
    id: resource.id,
    kind: resource.kind,
    name: resource.name,
    verdict: judgement.verdict,
    reason: judgement.reason,
    evidence: judgement.checks,
    uid: resource.uid,
    source: judgement.kind.candidates.name,
    namespace: resource.namespace,
    otherNamespaces: resource.otherNamespaces,
    group: resource.group,
    marks: resource.marks,
    revision: resource.revision,
    createdAt: optionalIsoTime(resource.createdAt),
    ripensAt: optionalIsoTime(judgement.ripensAt),
    quietSince: optionalIsoTime(judgement.quietSince),
    pending: pending && { ...pending, notBefore: optionalIsoTime(pending.notBefore) },
    retained: judgement.retained && { since: optionalIsoTime(judgement.retained.since) },
    release: judgement.release,
    holds: takes.length > 0 ? sumHolds([resource, ...takes]) : (resource.holds ?? []),
    takes: takes.map(refOf),
    partOf: judgement.partOf && refOf(judgement.partOf),
    chain: judgement.chain ?? [],
    notes: judgement.notes ?? [],
    cost: resource.billing && estimateCost(resource.billing, prices),
    portalUrl: resource.portalUrl,
  };
}

function noticesOf({ facts, bindings }: Scan): Notice[] {
  const fromReadings = [...facts.bySource.values()].flatMap(({ reading }) =>
    reading.status === 'ok' && reading.notice ? [reading.notice] : [],
  );
  const fromBindings = [...bindings].flatMap(([kind, binding]) => kind.binding?.notices?.(binding) ?? []);
  // Kinds share a binding, and sources a cause.
  return [...new Map([...fromBindings, ...fromReadings].map((notice) => [sentenceOf(notice), notice])).values()];
}
