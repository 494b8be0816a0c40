import { usesSeen } from '../../src/app/scan/seen-times.ts';
import { MACHINE_LIMIT_WINDOW_MS, machinesIn } from '../../src/engine/sweep/machine-limit.ts';
import type { Journal, JournalItem } from '../../src/engine/sweep/journal.ts';
import type { KindInfo } from '../../src/engine/model/kind.ts';
import type { Plan } from '../../src/engine/sweep/plan.ts';
import type { Scan } from '../../src/engine/scan/scan.ts';

/** What one sweeper leaves for the next, kept in memory. */
export class StateFolder {
  readonly deletedUids = new Set<string>();
  private readonly firstSeen = new Map<string, number>();
  private readonly lastUsed = new Map<string, number>();
  /** The latest time that any journal gives for an intent to end each machine. */
  private readonly intendedAt = new Map<string, number>();

  readonly memory = {
    firstSeenAt: (uid: string, now: number): number => this.firstSeen.get(uid) ?? (this.firstSeen.set(uid, now), now),
    lastUsedAt: (uid: string): number | undefined => this.lastUsed.get(uid),
  };

  remember(scan: Scan): void {
    for (const [key, time] of usesSeen(scan)) this.lastUsed.set(key, Math.max(time, this.lastUsed.get(key) ?? 0));
  }

  /** The journal of one sweep, whose intents later sweeps count. */
  keeping(journal: Journal, kinds: readonly KindInfo[]): Journal {
    let items: readonly JournalItem[] = [];
    return {
      append: async (entry) => {
        await journal.append(entry);
        if (entry.type === 'begin') items = entry.items;
        if (entry.type !== 'intent') return;
        const intended = items.filter(({ id }) => id === entry.id);
        for (const machine of machinesIn(intended, kinds)) {
          // Each sweep has its own journal, so one with a slower clock cannot take back another's intent.
          this.intendedAt.set(machine, Math.max(Date.parse(entry.at), this.intendedAt.get(machine) ?? 0));
        }
      },
    };
  }

  machinesEnded(plan: Plan, kinds: readonly KindInfo[], now: number): number {
    const planned = machinesIn(plan.items, kinds);
    return [...this.intendedAt].filter(([machine, at]) => now - at < MACHINE_LIMIT_WINDOW_MS && !planned.has(machine))
      .length;
  }
}
