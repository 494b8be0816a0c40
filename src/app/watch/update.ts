import type { Diagnosis } from '../../lifecycle/diagnosis.ts';
import type { SubnetsReport } from '../../report/subnet-documents.ts';
import type { WatchEvent, WatchStatus } from '../../report/watch-documents.ts';
import type { Scanned, ScanOptions } from '../scan/scanner.ts';

/** How a watched target stands. */
export interface WatchUpdate {
  /** Made from what the watch holds, so no re-check takes anything from it. A gap leaves it incomplete. */
  scanned: Scanned;
  /** From the same and from the recording. It reads no pod, Event or log, and follows nothing that is stuck. */
  diagnosis: Diagnosis;
  subnets?: SubnetsReport;
  status: WatchStatus;
  /** What changed since the last update. */
  events: WatchEvent[];
}

export interface WatchOptions extends ScanOptions {
  /** Called once everything has been listed, soon after each change, and every half minute without one. */
  onUpdate: (update: WatchUpdate) => void;
}

/** A running watch. It never writes to a cluster or a cloud. */
export interface Watch {
  /** Resolves once the signal has ended it. Rejects if it cannot go on, as when another cluster answers. */
  readonly done: Promise<void>;
  /** Lists the cloud, confirms each stream and reads the policy again now, as after a sweep. Resolves with the update that shows it. */
  refresh(): Promise<WatchUpdate>;
}
