import type { Actor, JournalEntry } from './journal.ts';
import type { ResourceRef } from './resource.ts';
import type { Outcome } from './result.ts';
import type { Target } from './target.ts';
import type { Check } from './verdict.ts';

export interface PastSweep {
  id: string;
  startedAt: string;
  endedAt?: string;
  /** `interrupted`: its process ended without closing the journal. */
  status: 'finished' | 'stopped' | 'running' | 'interrupted';
  actor: Actor;
  target: Target;
  items: PastItem[];
  /** Lines of its journal that could not be read, such as one torn by a crash. */
  damagedLines: number;
}

export interface PastItem extends ResourceRef {
  /** `unconfirmed`: a request may have left, and no reply was recorded. `not-reached`: none left. */
  outcome: Outcome | 'unconfirmed' | 'not-reached';
  reason: string;
  fix?: string;
  at?: string;
  evidence?: Check[];
  /** The resource as it was just before the first write. */
  lastState?: unknown;
  /** Likewise, what went with it. */
  takenStates?: unknown[];
}

const UNCONFIRMED = 'A request may have been sent, and no outcome was recorded. Scan to see whether it is gone.';

/** Reads one journal back. Nothing if it never got as far as its first line. */
export function replay(
  journal: { id: string; entries: readonly JournalEntry[]; damagedLines: number },
  isRunning: (actor: Actor) => boolean,
): PastSweep | undefined {
  const [begin, ...entries] = journal.entries;
  if (begin?.type !== 'begin') return undefined;

  const items = new Map<string, PastItem>(
    begin.items.map((ref) => [ref.id, { ...ref, outcome: 'not-reached', reason: 'Nothing was sent for it.' }]),
  );
  const update = (id: string, change: Partial<PastItem>): void => {
    const item = items.get(id);
    if (item) items.set(id, { ...item, ...change });
  };
  for (const entry of entries) {
    if (entry.type === 'intent') {
      const { at, id, evidence } = entry;
      const { lastState = entry.state, takenStates = entry.takenStates } = items.get(id) ?? {};
      update(id, {
        at,
        outcome: 'unconfirmed',
        reason: UNCONFIRMED,
        evidence,
        lastState,
        takenStates,
      });
    } else if (entry.type === 'result') {
      const { id, outcome, reason, fix } = entry.result;
      update(id, { at: entry.at, outcome, reason, fix });
    }
  }

  const end = entries.find((entry) => entry.type === 'end');
  const unclosed = isRunning(begin.actor) ? 'running' : 'interrupted';
  const closed = end?.stopped ? 'stopped' : 'finished';
  return {
    id: journal.id,
    startedAt: begin.at,
    endedAt: end?.at,
    status: end ? closed : unclosed,
    actor: begin.actor,
    target: begin.target,
    items: [...items.values()],
    damagedLines: journal.damagedLines,
  };
}
