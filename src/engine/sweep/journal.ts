import type { ResourceRef } from '../../common/ids.ts';
import type { Target } from '../model/target.ts';
import type { Check } from '../model/verdict.ts';
import type { WriteResult } from './gateway.ts';
import type { LastStates } from './recheck.ts';
import type { StoredResult } from './result.ts';

export interface Actor {
  user: string;
  host: string;
  pid: number;
  /** Tells the process from a later one with its pid. */
  processStart?: string;
  /** `cli` or `editor`. */
  face: string;
  /** Who they were to each side. */
  identities?: Record<string, string>;
}

export interface JournalItem extends ResourceRef {
  /** What its delete also deletes. */
  takes?: ResourceRef[];
}

/** One line of a sweep's journal. */
export type JournalEntry = { at: string } & (
  | { type: 'begin'; version: 1; actor: Actor; target: Target; digest?: string; items: JournalItem[] }
  /** Written before a request leaves, with the resource's last full state. */
  | ({ type: 'intent'; id: string; write: string; evidence: Check[] } & LastStates)
  | { type: 'reply'; id: string; status: WriteResult['status'] | 'not-sent'; reason?: string }
  /** `wasListed`: it was gone, and the scan had listed this very id and unique id. */
  | { type: 'result'; result: StoredResult; wasListed?: boolean }
  | { type: 'end'; stopped: boolean }
);

export interface Journal {
  /** Resolves once the entry would survive a crash. Throws a `UserError` otherwise. */
  append(entry: JournalEntry): Promise<void>;
}
