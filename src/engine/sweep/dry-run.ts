import type { Plan } from './plan.ts';
import type { SweepReport } from './result.ts';
import { assertApplicable, runPlan, withStop, type SweepContext, type SweepOptions } from './run-plan.ts';

/** A dry run: everything that `apply` does, up to the write. */
export async function dryRun(plan: Plan, context: SweepContext, options: SweepOptions): Promise<SweepReport> {
  assertApplicable(plan, context);
  const results = await withStop(options.signal, (stop) =>
    runPlan(plan, { ...context, stop }, { ...options, wait: false }),
  );
  return { version: 1, dryRun: true, stopped: options.signal?.aborted ?? false, results };
}
