import { UserError } from '../../common/errors.ts';
import type { Policy } from '../../engine/model/policy.ts';
import type { Unexamined } from '../../engine/scan/coverage.ts';
import type { Scan } from '../../engine/scan/scan.ts';
import type { Memory, Scanner } from '../scan/scanner.ts';

/** The policy and the state folder, for a watch: rounds come too fast for each to read and write all of the folder. */
export class HeldState {
  notices: string[] = [];
  /** Set while the policy is broken. Verdicts then go by the last that was not. */
  policyGap: Unexamined[] = [];
  private savedAt = -Infinity;

  private constructor(
    private readonly scanner: Scanner,
    public policy: Policy,
    public memory: Memory,
  ) {}

  static async load(scanner: Scanner): Promise<HeldState> {
    return new HeldState(scanner, await scanner.policies.load(), await scanner.remember());
  }

  async reloadPolicy(): Promise<void> {
    try {
      this.policy = await this.scanner.policies.load();
      this.policyGap = [];
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.policyGap = [{ type: 'unreadable', what: 'the policy', why: error.message, fix: error.fix }];
    }
  }

  /** After a sweep, whose deletes an index may go on listing. */
  async reloadDeleted(): Promise<void> {
    this.memory = { ...this.memory, deletedUids: await this.scanner.deletedUids() };
  }

  /** Saves what a round saw and reads what other processes have, unless that was done within `everyMs`. Says whether it did. */
  async exchange(scan: Scan, everyMs: number): Promise<boolean> {
    const now = this.scanner.connection.clock.now();
    if (Math.abs(now - this.savedAt) < everyMs) return false;
    this.savedAt = now;
    this.notices = await this.memory.seenTimes.save(scan);
    this.memory = await this.scanner.remember();
    return true;
  }
}
