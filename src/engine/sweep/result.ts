import type { ResourceRef } from '../../common/ids.ts';
import { sentenceOf, type NextStep } from '../../common/next-step.ts';
import type { Backup } from '../model/backup.ts';
import type { NetworkReport } from '../model/network.ts';
import type { Verdict } from '../model/verdict.ts';

export const OUTCOMES = [
  'deleted',
  'would-delete',
  'repaired',
  'would-repair',
  'already-gone',
  'skipped',
  'deferred',
  'failed',
] as const;

export type Outcome = (typeof OUTCOMES)[number];

/** How one item of a plan ended. */
export interface ItemOutcome {
  outcome: Outcome;
  reason: string;
  /** The next step. */
  fix?: NextStep;
  /** The verdict that made it be skipped. */
  verdict?: Verdict;
  /** Skipped although the user asked for it, not because the world moved on. */
  refused?: boolean;
  /** When a deferred item is worth another try. */
  retryAt?: string;
  /** Its request has left and was not seen to end, so it may go yet. */
  sent?: boolean;
  /** Some steps of its removal were made, which the reason names. */
  partlyDone?: boolean;
  /** The snapshot that was made first or, in a dry run, would be. */
  backup?: Backup;
}

export interface Result extends ResourceRef, ItemOutcome {}

/** A result as plans and journals keep it. */
export interface StoredResult extends Result {
  fix?: string;
}

export function toStored(result: Result): StoredResult {
  return { ...result, fix: sentenceOf(result.fix) };
}

export interface SweepReport {
  version: 1;
  dryRun: boolean;
  /** The user stopped it. What had been sent is in the results. */
  stopped: boolean;
  /** Set when the journal failed partway, so that it lacks some of these results. */
  journalError?: string;
  /** In the order of the plan, then what the plan had left out. */
  results: Result[];
  /** After a teardown: what holds the cluster's networks now. */
  network?: NetworkReport;
}

/** The live state of one item. */
export type SweepEvent =
  | { type: 're-checking' | 'writing'; id: string }
  | { type: 'waiting'; id: string; until: string; reason: string; sent?: boolean }
  | { type: 'finished'; id: string; result: Result };

export function wentWrong({ outcome, refused }: ItemOutcome): boolean {
  return outcome === 'failed' || refused === true;
}

export function isLeftOver({ outcome }: ItemOutcome): boolean {
  return outcome === 'failed' || outcome === 'skipped' || outcome === 'deferred';
}
