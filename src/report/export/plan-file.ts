import { withDigest } from '../../engine/sweep/plan-digest.ts';
import type { Plan } from '../../engine/sweep/plan.ts';

/** What `flotsam sweep --plan` reads. */
export function planFileOf(plan: Plan): Plan & { digest: string } {
  return withDigest(plan);
}
