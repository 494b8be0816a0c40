import { Gauge, Registry } from 'prom-client';
import type { WatchUpdate } from '../../app/index.ts';
import { MINUTE, SECOND } from '../../common/time.ts';
import type { ScanReport } from '../../engine/scan/report.ts';
import type { SubnetReport, SubnetRoom, SubnetsReport } from '../../report/subnet-documents.ts';
import { areLimitsKnown } from '../../report/views/subnets.ts';

/** A watch updates every half minute, even while its cluster is down. */
const STALE_AFTER_MS = 3 * MINUTE;
const PRICED_VERDICTS = { orphan: 'orphans', review: 'review', blocked: 'blocked' } as const;
const SUBNET_LABELS = ['subnet', 'subnet_id'];

const SUBNET_NUMBERS: { name: string; help: string; of: (room: SubnetRoom) => number | undefined }[] = [
  { name: 'size_addresses', help: 'IPv4 addresses that the subnet can hand out.', of: ({ size }) => size },
  { name: 'free_addresses', help: 'IPv4 addresses that are free.', of: ({ free }) => free },
  { name: 'reclaimable_addresses', help: 'Addresses that a sweep would free.', of: ({ reclaimable }) => reclaimable },
  { name: 'nodes_that_fit', help: 'How many more Nodes fit, if known.', of: ({ nodesThatFit }) => nodesThatFit },
  {
    name: 'nearly_full',
    help: '1 while the subnet or its range for pods is nearly full, and 0 while it is known not to be.',
    of: (room) => (room.pressure ? 1 : areLimitsKnown(room) ? 0 : undefined),
  },
  {
    name: 'full_timestamp_seconds',
    help: 'When the subnet will be full at this rate, if it is filling.',
    of: ({ trend }) => unixTime(trend?.fullAt),
  },
];

/** The metrics of one watch. docs/metrics.md lists them. */
export class WatchGauges {
  private readonly registry = new Registry();
  readonly contentType = this.registry.contentType;

  private readonly complete = this.gauge('scan_complete', '1 while everything can be read and judged.');
  private readonly lastGood = this.gauge(
    'last_good_scan_timestamp_seconds',
    'When everything was last read and judged, or 0 if never.',
  );
  private readonly examined = this.gauge('kind_examined', '1 while the counts of this kind can be trusted.', ['kind']);
  private readonly gaps = this.gauge('gap_open', '1 while this list cannot be read or watched.', ['source']);
  private readonly resources = this.gauge('resources', 'Resources by verdict.', ['kind', 'verdict']);
  private readonly inGrace = this.gauge(
    'resources_in_grace',
    'Resources that only their grace keeps from being orphans.',
    ['kind'],
  );
  private readonly awaited = this.gauge(
    'resources_pending',
    'Resources that look abandoned, but are too new to be for review or blocked.',
    ['kind'],
  );
  private readonly cost = this.gauge('monthly_cost_dollars', 'Estimated from list prices, in USD.', ['verdict']);
  private readonly unpriced = this.gauge('unpriced_resources', 'Billed resources that the cost omits.', ['verdict']);
  private readonly findings = this.gauge('findings', 'Lifecycle findings.', ['code', 'severity']);
  private readonly readable = this.gauge(
    'subnet_readable',
    '1 while the subnet and its limits can be read.',
    SUBNET_LABELS,
  );
  private readonly uncounted = this.gauge(
    'subnet_uncounted',
    '1 for a subnet that its cloud does not count.',
    SUBNET_LABELS,
  );
  private readonly subnetNumbers = SUBNET_NUMBERS.map((number) => ({
    ...number,
    gauge: this.gauge(`subnet_${number.name}`, number.help, SUBNET_LABELS),
  }));

  private updatedAt = -Infinity;
  /** Updates can come many times between two scrapes, so only a scrape counts them. */
  private pending: WatchUpdate | undefined;

  constructor(
    cluster: string,
    private readonly now: () => number = Date.now,
  ) {
    this.registry.setDefaultLabels({ cluster });
  }

  update(update: WatchUpdate): void {
    this.pending = update;
    this.updatedAt = this.now();
  }

  /** In Prometheus's text format. */
  async text(): Promise<string> {
    const update = this.pending;
    this.pending = undefined;
    if (update) await this.count(update);
    if (this.now() - this.updatedAt > STALE_AFTER_MS) await this.distrust();
    return this.registry.metrics();
  }

  private async count({ scanned: { report }, diagnosis, subnets, status }: WatchUpdate): Promise<void> {
    await zero(this.examined, this.gaps, this.resources, this.inGrace, this.awaited, this.findings, this.readable);
    this.complete.set(Number(report.complete && status.gaps.length === 0));
    this.lastGood.set(unixTime(status.lastGoodScanAt) ?? 0);
    for (const { name, error, optional } of report.sources)
      this.gaps.set({ source: name }, Number(error !== undefined && !optional));
    for (const { source } of status.gaps) this.gaps.set({ source }, 1);
    for (const { code, severity } of diagnosis.findings) this.findings.inc({ code, severity });
    this.countResources(report);
    this.countSubnets(subnets, report.complete);
  }

  private countResources({ kinds, coverage, summary, resources }: ScanReport): void {
    for (const { name: kind } of kinds) {
      this.examined.set({ kind }, Number(coverage.examined.includes(kind)));
      this.inGrace.set({ kind }, 0);
      this.awaited.set({ kind }, 0);
      for (const verdict of Object.keys(summary.verdicts)) this.resources.set({ kind, verdict }, 0);
    }
    for (const { kind, verdicts } of summary.kinds)
      for (const [verdict, count] of Object.entries(verdicts)) this.resources.set({ kind, verdict }, count);
    for (const { kind, count } of summary.ripening) this.inGrace.set({ kind }, count);
    for (const { kind, verdict, pending } of resources)
      if (pending && verdict === 'in-flight') this.awaited.inc({ kind });
    for (const [verdict, key] of Object.entries(PRICED_VERDICTS)) {
      this.cost.set({ verdict }, summary[key].cost.monthlyUsd);
      this.unpriced.set({ verdict }, summary[key].cost.unpriced);
    }
  }

  /** A subnet without numbers has no series of them, since 0 would say that it is full. */
  private countSubnets(report: SubnetsReport | undefined, isScanComplete = false): void {
    const subnets = report?.subnets ?? [];
    for (const { gauge } of this.subnetNumbers) gauge.reset();
    this.uncounted.reset();
    // Only a report without a gap shows that the cluster has left a subnet.
    if (report?.complete || (isScanComplete && subnets.length > 0 && !subnets.some(hasGap))) this.readable.reset();
    for (const subnet of subnets) {
      if (subnet.status === 'unknown' && subnet.uncounted) {
        this.uncounted.set(labelsOf(subnet), 1);
        this.readable.remove(labelsOf(subnet));
        continue;
      }
      this.readable.set(labelsOf(subnet), Number(!hasGap(subnet)));
      for (const { gauge, of } of this.subnetNumbers) {
        const value = subnet.status === 'read' ? of(subnet) : undefined;
        if (value !== undefined) gauge.set(labelsOf(subnet), value);
      }
    }
  }

  private async distrust(): Promise<void> {
    await zero(this.complete, this.examined, this.readable);
    this.countSubnets(undefined);
  }

  private gauge(name: string, help: string, labelNames: string[] = []): Gauge {
    return new Gauge({ name: `flotsam_${name}`, help, labelNames, registers: [this.registry] });
  }
}

/** Keeps each series, because one that vanishes goes on showing its last value in many dashboards. */
async function zero(...gauges: Gauge[]): Promise<void> {
  for (const gauge of gauges) for (const { labels } of (await gauge.get()).values) gauge.set(labels, 0);
}

/** One that somebody can mend. */
function hasGap(subnet: SubnetReport): boolean {
  return subnet.status === 'read' ? subnet.limitsGap !== undefined : !subnet.uncounted;
}

function labelsOf({ name, id }: SubnetReport): Record<string, string> {
  return { subnet: name, subnet_id: id };
}

function unixTime(time: string | undefined): number | undefined {
  return time === undefined ? undefined : Date.parse(time) / SECOND;
}
