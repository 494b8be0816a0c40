import { estimateCost, type CostEstimate, type PriceTable } from './cost.ts';
import type { Facts } from './facts.ts';
import type { Judgement } from './judge.ts';
import { infoOf, type KindInfo, type Link } from './kind.ts';
import { refOf, type AddressHold, type ResourceRef } from './resource.ts';
import type { Scan } from './scan.ts';
import { gapOf, seenItems, type Gap, type Reading } from './source.ts';
import { sumHolds, summarize, type Summary } from './summary.ts';
import type { Target } from './target.ts';
import { compareText } from './text.ts';
import { isoTime, optionalIsoTime } from './time.ts';
import { VERDICTS, type Check, type Verdict } from './verdict.ts';

/** A scan as plain data: what every face shows, and what `scan -o json` prints. */
export interface ScanReport {
  version: 1;
  /** False when any source was unreadable. */
  complete: boolean;
  scannedAt: string;
  target: Target;
  kinds: KindInfo[];
  sources: SourceReport[];
  notices: string[];
  summary: Summary;
  /** Orphans first, then by kind and name. */
  resources: ResourceReport[];
}

export interface SourceReport extends Partial<Gap> {
  name: string;
  side: string;
  status: Reading['status'];
  count: number;
}

export interface ResourceReport extends ResourceRef {
  verdict: Verdict;
  reason: string;
  evidence: Check[];
  /** The source that lists it. With `id`, enough to read it again. */
  source: string;
  namespace?: string;
  group?: string;
  marks: Readonly<Record<string, string>>;
  revision?: string;
  createdAt?: string;
  /** When it becomes an orphan if nothing changes. */
  ripensAt?: string;
  /** Includes the addresses of what it takes along. */
  holds: AddressHold[];
  takes: ResourceRef[];
  partOf?: ResourceRef;
  chain: Link[];
  notes: string[];
  /** Left out for a resource that costs nothing. */
  cost?: CostEstimate;
  portalUrl?: string;
}

export function reportScan(scan: Scan, prices: readonly PriceTable[]): ScanReport {
  const sources = reportSources(scan.facts);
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
    complete: sources.every((source) => source.error === undefined),
    scannedAt: isoTime(scan.now),
    target: scan.target,
    kinds: scan.kinds.map(infoOf),
    sources,
    notices: noticesOf(scan),
    summary: summarize(resources),
    resources,
  };
}

function reportSources(facts: Facts): SourceReport[] {
  return [...facts.bySource].map(([{ name, side }, { reading }]) => {
    const { error, fix, signedOut } = gapOf(reading) ?? {};
    return { name, side, status: reading.status, count: seenItems(reading).length, error, fix, signedOut };
  });
}

/** How much a verdict asks for the user's attention: orphans most, what is plainly fine least. */
export function urgency(verdict: Verdict): number {
  return verdict === 'protected' ? VERDICTS.indexOf('in-use') + 0.5 : VERDICTS.indexOf(verdict);
}

function reportResource(judgement: Judgement, prices: readonly PriceTable[]): ResourceReport {
  const { resource, takes = [] } = judgement;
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
    group: resource.group,
    marks: resource.marks,
    revision: resource.revision,
    createdAt: optionalIsoTime(resource.createdAt),
    ripensAt: optionalIsoTime(judgement.ripensAt),
    holds: takes.length > 0 ? sumHolds([resource, ...takes]) : (resource.holds ?? []),
    takes: takes.map(refOf),
    partOf: judgement.partOf && refOf(judgement.partOf),
    chain: judgement.chain ?? [],
    notes: judgement.notes ?? [],
    cost: resource.billing && estimateCost(resource.billing, prices),
    portalUrl: resource.portalUrl,
  };
}

function noticesOf({ facts, bindings }: Scan): string[] {
  const fromReadings = [...facts.bySource.values()].flatMap(({ reading }) =>
    reading.status === 'ok' && reading.notice ? [reading.notice] : [],
  );
  const fromBindings = [...bindings].flatMap(([kind, binding]) => kind.binding?.notices?.(binding) ?? []);
  return [...new Set([...fromBindings, ...fromReadings])];
}
