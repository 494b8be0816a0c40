import { HOUR } from '../../common/time.ts';
import type { SubnetsReport } from '../../report/subnet-documents.ts';
import type { Scanned, Scanner } from '../scan/scanner.ts';
import { readSubnets, reportSubnets, type SubnetReading } from '../subnets/subnets.ts';
import { SubnetTrend } from '../subnets/trend.ts';
import { Alarm } from './alarm.ts';
import { isSuspect } from './suspects.ts';

/** Reads the subnets after each list of the cloud, which no round waits for, and keeps their report in step with the verdicts. */
export class SubnetFollower {
  report: SubnetsReport | undefined;
  private readonly trend = new SubnetTrend();
  private readonly alarm: Alarm;
  private due: Scanned | undefined;
  private reading: SubnetReading | undefined;
  /** What the last reading was asked for after, and what the report was made from. */
  private basis: { reading?: string; report?: string } = {};

  constructor(
    private readonly scanner: Scanner,
    private readonly signal: AbortSignal,
    private readonly onRead: () => void,
  ) {
    this.alarm = new Alarm(scanner.connection.clock, signal);
  }

  /** With each round. */
  follow(scanned: Scanned, listedAt: number): void {
    if (!this.scanner.connection.live?.cloud) return;
    const { reading, basis } = this;
    const { complete, summary, resources } = scanned.report;
    // Which subnets are the cluster's, and which holders its Nodes, is told from a scan.
    this.basis = {
      reading: JSON.stringify([listedAt, complete]),
      report: JSON.stringify([reading?.at, complete, summary, resources.filter(isSuspect).length]),
    };
    if (reading && this.basis.report !== basis.report)
      this.report = this.trend.follow(reportSubnets(this.scanner, scanned, reading));
    if (this.basis.reading === basis.reading) return;
    this.due = scanned;
    this.alarm.set();
  }

  async run(): Promise<void> {
    while (await this.alarm.wait(HOUR)) {
      const { due } = this;
      this.due = undefined;
      if (!due) continue;
      this.reading = await readSubnets(this.scanner, due, this.signal);
      this.onRead();
    }
  }
}
