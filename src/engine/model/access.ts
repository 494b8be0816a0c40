import type { NextStep } from '../../common/next-step.ts';

/** One line of `flotsam doctor`. */
export interface AccessCheck {
  side: string;
  /** Such as `Delete NICs`. */
  check: string;
  status: 'ok' | 'denied' | 'unknown';
  found: string;
  fix?: NextStep;
  /** Set when it is about deleting this kind, so that a dry run can warn. */
  deletes?: string;
  /** Only a watch, or a later kind that was not asked for, needs it, so its denial leaves the report healthy. */
  optional?: boolean;
}
