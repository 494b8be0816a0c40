import { UserError } from '../../common/errors.ts';
import type { SweepReport } from '../../engine/sweep/result.ts';
import type { SweepOptions } from '../../engine/sweep/run-plan.ts';
import type { Proposal } from './proposal.ts';
import type { LiveContext } from './recent-scan.ts';

/** What a dry run and a real one share. A teardown looks for signs of life first and as it goes, and then at its networks. */
export async function runProposal(
  { plan, recentScan, teardown }: Proposal,
  { approval, signal }: SweepOptions,
  run: (context: LiveContext) => Promise<SweepReport>,
): Promise<SweepReport> {
  if (!teardown && approval.confirmedCluster !== undefined)
    throw new UserError('refused', "A cluster's name confirms only a teardown.", 'Confirm each resource by name.');
  const context = await recentScan.contextFor(plan, signal);
  if (!teardown) return run(context);

  await teardown.assertNoLife(signal);
  const report = await run({
    ...context,
    async recentScan(stop) {
      await teardown.assertStillNoLife(stop);
      return (await context.recentScan?.(stop)) ?? context.scan;
    },
  });
  return report.stopped ? report : { ...report, network: await teardown.survey(signal) };
}
