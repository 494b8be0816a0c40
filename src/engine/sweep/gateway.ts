import type { NextStep } from '../../common/next-step.ts';
import type { Backup } from '../model/backup.ts';
import type { Write } from '../model/kind.ts';
import type { Reader } from '../model/ports.ts';
import type { Clearance } from './recheck.ts';

interface Unfinished {
  afterMs: number;
  reason: string;
  /** The service said that it did nothing; otherwise the request may have taken effect. */
  declined?: boolean;
}

export type WriteResult =
  /** The write has completed, not merely been accepted. `backup` replaces the write's, where only the service names a copy. */
  | { status: 'done'; backup?: Backup }
  /** There was nothing there to write to. */
  | { status: 'gone' }
  /** Worth a new re-check soon: throttled, challenged, in conflict, or the reply was lost. */
  | ({ status: 'retry' } & Unfinished)
  /** Not now, and not a failure: reserved, or accepted and still running. `--wait` comes back to it. */
  | ({ status: 'deferred' } & Unfinished)
  /** The service says that the resource is in use. */
  | { status: 'kept'; reason: string }
  /** `stopsSide` when every further write to this side would fail alike. */
  | { status: 'failed'; reason: string; fix: NextStep; stopsSide?: boolean };

/** A reader that can also write. Only the re-check can make what it needs for that. */
export interface Gateway extends Reader {
  /** Sends the cleared write exactly once and waits for it to complete. `stopWaiting` ends only the wait. */
  sendWrite(clearance: Clearance, stopWaiting: AbortSignal): Promise<WriteResult>;
  /** Roughly how long this many deletes take under the service's limits. */
  estimateMs?(writes: number): number;
}

/** By side. */
export type Gateways = ReadonlyMap<string, Gateway>;

/** `not-sent`: the evidence had grown too old, or the sweep was stopped. */
export type SendResult = WriteResult | { status: 'not-sent' };

/** The copy that a write has made. Nothing unless it is complete. */
export function backupMade({ backup }: Write, sent: SendResult): Backup | undefined {
  return backup && sent.status === 'done' ? { ...backup, ...sent.backup } : undefined;
}
