// What the panel's page is told: the parts of each result that it draws.
import type { KindInfo } from '../engine/model/kind.ts';
import type { Check } from '../engine/model/verdict.ts';
import type { ResourceReport, ScanReport } from '../engine/scan/report.ts';
import type { PastItem, PastSweep } from '../engine/sweep/history.ts';
import type { Cause, Diagnosis, LifecycleFinding } from '../lifecycle/diagnosis.ts';
import type { Searchable } from '../report/search.ts';
import type { Instruction } from '../report/views/backups.ts';
import type { DiagnosisView } from '../report/views/diagnosis.ts';
import type { Fact } from '../report/views/incident.ts';
import type { ScanView } from '../report/views/scan.ts';
import type { WatchStanding } from '../report/views/watching.ts';
import type { TargetInfo } from './messages.ts';

export interface TargetEntry {
  id: string;
  label: string;
  isConnected: boolean;
  /** What it is busy with, such as `Scanning`. */
  activity?: string;
  error?: string;
  canWatch?: boolean;
  watch?: WatchStanding;
  /** A watch's findings. `until`: it has ended. `hasDiagnosis`: the user has run one besides. */
  seen?: { findings: number; until?: string; hasDiagnosis: boolean };
}

export interface ScanHeader extends Omit<ScanReport, 'resources'>, Pick<TargetInfo, 'cloud' | 'aim'> {
  view: ScanView;
  /** The time of the last scan that was asked for. A watch's updates leave it as it is. */
  askedAt?: string;
  /** When the target was last seen to change. A diagnosis from before is out of date. */
  changedAt?: string;
  /** When the oldest of its sources was read, which under a watch is before `scannedAt`. */
  readAt?: string;
  /** Who the user is, by side. */
  identities: Readonly<Record<string, string>>;
}

/** A row of the table. Its evidence is sent only when it is selected. */
export interface ResourceRow extends Searchable, Pick<ResourceReport, 'createdAt' | 'cost'> {
  /** The `id` of its likely cause. */
  cause?: string;
}

export interface DiagnosisHeader extends Pick<
  Diagnosis,
  'diagnosedAt' | 'complete' | 'sources' | 'coverage' | 'versions'
> {
  view: DiagnosisView;
  /** Set when it is about one claim, Node or namespace only. */
  subject?: string;
  /** It is a watch's, which reads less, and is never out of date. */
  isOfWatch?: boolean;
}

export interface CauseRow extends Omit<Cause, 'resourceIds' | 'inGraceIds'> {
  id: string;
  /** Those past their grace, which its filter shows. */
  resources: number;
  inGrace?: number;
}

export interface FindingRow extends LifecycleFinding {
  id: string;
}

export interface HistoryHeader {
  /** The title of the target whose sweeps these are. Left out when they are every target's. */
  of?: string;
  /** Every kind that a journal can name. */
  kinds: KindInfo[];
  warnings: string[];
  error?: string;
}

export interface SweepRow extends Omit<PastSweep, 'items'> {
  /** Counted, in words. */
  outcomes: string;
  /** Its causes and what it freed. */
  inBrief: string[];
}

export type PastRow = Pick<PastItem, 'id' | 'kind' | 'name' | 'outcome' | 'reason' | 'fix' | 'at'>;

export interface PastDetail {
  sweepId: string;
  id: string;
  /** Its cause, its times and what it held. */
  facts: Fact[];
  /** How to undo it. */
  instructions: Instruction[];
  evidence: Check[];
  /** As indented JSON. */
  lastState?: string;
}
