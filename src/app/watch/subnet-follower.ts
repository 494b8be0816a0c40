import { HOUR } from '../../common/time.ts';
import type { SubnetsReport } from '../../report/subnet-documents.ts';
import type { Scanned, Scanner } from '../scan/scanner.ts';
import { subnetsOf } from '../subnets/subnets.ts';
import { SubnetTrend } from '../subnets/trend.ts';
import { Alarm } from './alarm.ts';

/** Reads the subnets after each list of the cloud. No round waits for it. */
export class SubnetFollower {
  report: SubnetsReport | undefined;
  private readonly trend = new SubnetTrend();
  private readonly alarm: Alarm;
  private due: Scanned | undefined;
  private last: { listedAt: number; isComplete: boolean } | undefined;

  constructor(
    private readonly scanner: Scanner,
    private readonly signal: AbortSignal,
    private readonly onRead: () => void,
  ) {
    this.alarm = new Alarm(scanner.connection.clock, signal);
  }

  /** With each round. What is said to fill a subnet also depends on whether the scan was complete. */
  follow(scanned: Scanned, listedAt: number): void {
    const isComplete = scanned.report.complete;
    const isKnown = listedAt === this.last?.listedAt && isComplete === this.last.isComplete;
    if (isKnown || !this.scanner.connection.live?.cloud) return;
    [this.last, this.due] = [{ listedAt, isComplete }, scanned];
    this.alarm.set();
  }

  async run(): Promise<void> {
    while (await this.alarm.wait(HOUR)) {
      const { due } = this;
      this.due = undefined;
      if (!due) continue;
      this.report = this.trend.follow(await subnetsOf(this.scanner, due, this.signal));
      this.onRead();
    }
  }
}
