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

  /** Saves what the last round saw, and reads what other processes have, if that was last done before `since`. Says whether it was. */
  async exchange(last: Scan | undefined, since: number): Promise<boolean> {
    if (!last || this.savedAt >= since) return false;
    this.savedAt = this.scanner.connection.clock.now();
    this.notices = await this.memory.seenTimes.save(last);
    this.memory = await this.scanner.remember();
    return true;
  }
}
