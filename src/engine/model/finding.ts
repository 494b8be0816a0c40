import type { NextStep } from '../../common/next-step.ts';
import type { Check } from './verdict.ts';

export type Severity = 'error' | 'warning' | 'info';

/** A snapshot rarely proves a race, and a missing log line proves nothing. */
export type Confidence = 'proven' | 'likely' | 'possible';

export interface ObjectRef {
  /** Such as `NodeClaim`. */
  kind: string;
  name: string;
  namespace?: string;
  /** With `id`, set when the object still exists and can be opened. */
  source?: string;
  id?: string;
}

export interface FindingEvidence extends Check {
  /** Set when it comes from a line of a file. Lines count from 1. */
  location?: { file: string; line: number };
}

/** Something wrong in a lifecycle, with why it happened and what to do. */
export interface Finding {
  code: string;
  severity: Severity;
  confidence: Confidence;
  object: ObjectRef;
  summary: string;
  cause: string;
  remedy: NextStep;
  evidence: FindingEvidence[];
  /** When it should heal by itself. */
  healsAt?: string;
  /** What `flotsam repair` would do, where it can. */
  repair?: string;
}
