// What the panel's page is told: the parts of each result that it draws.
import type { NextStep, Notice } from '../common/next-step.ts';
import type { Check } from '../engine/model/verdict.ts';
import type { ResourceReport, ScanReport } from '../engine/scan/report.ts';
import type { PastItem, PastSweep } from '../engine/sweep/history.ts';
import type { ItemOutcome, Outcome, SweepEvent } from '../engine/sweep/result.ts';
import type { Cause, Diagnosis, LifecycleFinding } from '../lifecycle/diagnosis.ts';
import type { Searchable } from '../report/search.ts';
import type { DiagnosisView } from '../report/views/diagnosis.ts';
import type { ShownItem } from '../report/views/plan.ts';
import type { ScanView } from '../report/views/scan.ts';
import type { PreparedPlan, TargetInfo } from './messages.ts';

export interface TargetEntry {
  id: string;
  label: string;
  isConnected: boolean;
  /** What it is busy with, such as `Scanning`. */
  activity?: string;
  error?: string;
}

export interface ScanHeader extends Omit<ScanReport, 'resources'>, Pick<TargetInfo, 'cloud' | 'aim'> {
  view: ScanView;
  /** Who the user is, by side. */
  identities: Readonly<Record<string, string>>;
}

/** A row of the table. Its evidence is sent only when it is selected. */
export interface ResourceRow extends Searchable, Pick<ResourceReport, 'createdAt' | 'cost'> {
  /** The `id` of its likely cause. */
  cause?: string;
}

export interface DiagnosisHeader extends Pick<Diagnosis, 'complete' | 'sources' | 'coverage' | 'versions'> {
  view: DiagnosisView;
}

export interface CauseRow extends Omit<Cause, 'resourceIds'> {
  id: string;
  resources: number;
}

export interface FindingRow extends LifecycleFinding {
  id: string;
}

export interface ItemState extends Partial<Pick<ItemOutcome, 'reason' | 'fix'>> {
  id: string;
  status: Outcome | Exclude<SweepEvent['type'], 'finished'> | 'queued';
  until?: string;
  /** It can still be sent: the dry run cleared it, or a sweep left it undone. */
  isOpen: boolean;
}

export interface PlanHeader extends Pick<PreparedPlan, 'digest' | 'kinds' | 'machineLimit' | 'estimateMs'> {
  id: string;
  title: string;
  createdAt: string;
  /** Set when it holds nothing. */
  whyEmpty?: string;
  isRepair: boolean;
  phase: 'dry-run' | 'ready' | 'confirming' | 'applying' | 'stopping' | 'stopped' | 'finished';
  /** Such as a permission that the deletes need and the user lacks. */
  warnings: Notice[];
  error?: NextStep;
}

export interface PlanRow extends ShownItem {
  /** Its place in the order of deletion, from 1. Left out for what the plan does not touch. */
  order?: number;
  isTicked: boolean;
  state: ItemState;
}

export interface SweepRow extends Omit<PastSweep, 'items'> {
  outcomes: [outcome: PastItem['outcome'], count: number][];
}

export type PastRow = Pick<PastItem, 'id' | 'kind' | 'name' | 'outcome' | 'reason' | 'fix' | 'at'>;

export interface PastDetail {
  sweepId: string;
  id: string;
  evidence: Check[];
  /** As indented JSON. */
  lastState?: string;
}
