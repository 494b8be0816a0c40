import { MINUTE } from '../../../../common/time.ts';

/** The NEG controller collects every 2 minutes, and its deletes take a while. */
export const COLLECTED_WITHIN_MS = 3 * MINUTE;
