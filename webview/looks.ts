import type { Verdict } from '../src/engine/model/verdict.ts';
import type { FindingRow, PastRow, SweepRow } from '../src/protocol/panel-data.ts';
import type { ItemState } from '../src/protocol/panel-plan.ts';
import type { Look } from './controls/icon.tsx';

export const SPINNER: Look = { icon: 'loading codicon-modifier-spin' };

export const VERDICT_LOOKS: Record<Verdict, Look> = {
  orphan: { icon: 'warning', tone: 'warning' },
  review: { icon: 'eye', tone: 'info' },
  blocked: { icon: 'circle-slash', tone: 'error' },
  'in-flight': { icon: 'watch' },
  unknown: { icon: 'question', tone: 'accent' },
  protected: { icon: 'shield', tone: 'info' },
  'in-use': { icon: 'pass', tone: 'good' },
  foreign: { icon: 'circle-large', tone: 'quiet' },
};

export const SEVERITY_LOOKS: Record<FindingRow['severity'], Look> = {
  error: { icon: 'error', tone: 'error' },
  warning: { icon: 'warning', tone: 'warning' },
  info: { icon: 'info', tone: 'info' },
};

export const CAUSE_LOOK: Look = { icon: 'lightbulb', tone: 'quiet' };

export const STATUS_LOOKS: Record<ItemState['status'] | PastRow['outcome'], Look & { text: string }> = {
  queued: { icon: 'circle-large', tone: 'quiet', text: 'queued' },
  're-checking': { ...SPINNER, text: 're-checking' },
  writing: { ...SPINNER, text: 'deleting' },
  waiting: { icon: 'watch', tone: 'info', text: 'waiting' },
  'would-delete': { icon: 'trash', text: 'would delete' },
  'would-repair': { icon: 'wrench', text: 'would repair' },
  deleted: { icon: 'pass', tone: 'good', text: 'deleted' },
  repaired: { icon: 'pass', tone: 'good', text: 'repaired' },
  'already-gone': { icon: 'check', tone: 'quiet', text: 'already gone' },
  skipped: { icon: 'debug-step-over', tone: 'quiet', text: 'skipped' },
  deferred: { icon: 'watch', tone: 'warning', text: 'deferred' },
  failed: { icon: 'error', tone: 'error', text: 'failed' },
  unconfirmed: { icon: 'question', tone: 'warning', text: 'unconfirmed' },
  'not-reached': { icon: 'circle-large', tone: 'quiet', text: 'not reached' },
};

export const SWEEP_LOOKS: Record<SweepRow['status'], Look> = {
  finished: { icon: 'check', tone: 'quiet' },
  stopped: { icon: 'debug-stop', tone: 'quiet' },
  running: SPINNER,
  interrupted: { icon: 'warning', tone: 'warning' },
};
