import type { Gap } from '../engine/model/source.ts';
import type { Verdict } from '../engine/model/verdict.ts';
import type { Coverage } from '../engine/scan/coverage.ts';
import type { ResourceReport } from '../engine/scan/report.ts';
import type { Summary } from '../engine/scan/summary.ts';
import type { LifecycleFinding } from '../lifecycle/diagnosis.ts';
import type { SubnetReport } from './subnet-documents.ts';

/** A time in which a watch could not see a source. */
export interface WatchGap extends Gap {
  /** The name of a list, such as `nodes`. */
  source: string;
  since: string;
  /** Set once it has closed. */
  until?: string;
}

export interface WatchStatus {
  startedAt: string;
  /** Those that are open. */
  gaps: WatchGap[];
  /** The last time that everything could be read and judged. */
  lastGoodScanAt?: string;
  /** When the cloud was last listed. */
  cloudReadAt?: string;
  /** When the cluster's streams were last shown to be alive. */
  clusterReadAt?: string;
}

/** One line of `watch -o json`. */
export type WatchEvent = { version: 1; at: string } & WatchNews;

export type WatchNews =
  | { type: 'scan'; complete: boolean; summary: Summary; coverage: Coverage; subnets?: SubnetReport[] }
  /** A resource came to need attention, changed its verdict since, or went. One that went is as it was last seen. */
  | { type: 'verdict'; resource: ResourceReport; previous?: Verdict; gone?: true }
  | { type: 'finding' | 'resolved'; finding: LifecycleFinding }
  | ({ type: 'gap' } & WatchGap);
