// What the panel's page is told of a plan.
import type { NextStep, Notice } from '../common/next-step.ts';
import type { NetworkReport } from '../engine/model/network.ts';
import type { ItemOutcome, Outcome, SweepEvent } from '../engine/sweep/result.ts';
import type { Covered } from '../report/coverage.ts';
import type { ShownItem } from '../report/views/plan.ts';
import type { PreparedPlan } from './messages.ts';

export interface ItemState extends Partial<Pick<ItemOutcome, 'reason' | 'fix' | 'sent' | 'partlyDone' | 'backup'>> {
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
  /** What the scan behind it could read. A watch goes on to others. */
  covered?: Required<Covered>;
  /** Set when it holds nothing. */
  whyEmpty?: string;
  isRepair: boolean;
  /** Set for a teardown. */
  cluster?: string;
  /** What held that cluster's networks when the last run ended. */
  network?: NetworkReport;
  phase: 'dry-run' | 'ready' | 'confirming' | 'applying' | 'stopping' | 'stopped' | 'finished';
  /** Such as a permission that the deletes need and the user lacks. */
  warnings: Notice[];
  error?: NextStep;
}

export interface PlanRow extends ShownItem {
  /** Its place in the order of deletion, from 1. Left out for what the plan does not touch. */
  order?: number;
  /** Its place in the tree of its chain, as in `TreeRow`. */
  branches?: boolean[];
  /** False as well while a row that it follows is unticked. */
  isTicked: boolean;
  state: ItemState;
}
