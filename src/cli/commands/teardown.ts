import { assertClusterConfirmed, assertRetired } from '../../app/index.ts';
import { flagsOf } from '../../report/next-steps.ts';
import { carryOut, machineLimitFlags } from '../carry-out.ts';
import { assertCanWrite } from '../confirm.ts';
import type { Context } from '../context.ts';
import type { ExitCode } from '../exit.ts';
import type { WriteOptions } from '../options.ts';
import { scanTarget, withSession } from '../session.ts';
import { narrowedCommandFor } from '../suggest.ts';

interface TeardownOptions extends WriteOptions {
  confirm?: string[];
  snapshotFirst?: boolean;
  wait?: boolean;
}

export default function teardown(context: Context, options: TeardownOptions): Promise<ExitCode> {
  const { confirm: confirmedNames = [], dryRun, yes, wait, maxMachines, snapshotFirst } = options;
  const cluster = assertRetired(options.retiredCluster);
  assertCanWrite(context, options);
  // A dry run shows what the cluster's name would confirm, and so does a prompt before it asks for it.
  const isAssumed = dryRun === true || !yes;
  const confirmedCluster = isAssumed || confirmedNames.includes(cluster) ? cluster : undefined;
  const approval = { confirmedCluster, confirmedNames, maxMachines, snapshotFirst };
  assertClusterConfirmed(cluster, approval);

  // It asks for every kind, so a list that cannot be read is a gap whichever release added it.
  return withSession(context, { ...options, allKinds: true }, async (session) => {
    const scanned = await scanTarget(context, session, options);
    const proposal = await session.plan({ type: 'teardown', scanned, wait }, context.signal);
    const carriedOver = [...flagsOf(options, ['confirm', 'snapshotFirst', 'wait']), ...machineLimitFlags(options)];
    return carryOut(context, session, options, {
      proposal,
      approval,
      realCommand: narrowedCommandFor(options, 'teardown', ...carriedOver),
    });
  });
}
