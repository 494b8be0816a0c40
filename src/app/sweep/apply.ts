import { apply, type ApplyOptions } from '../../engine/sweep/apply.ts';
import type { Journal } from '../../engine/sweep/journal.ts';
import type { SweepReport } from '../../engine/sweep/result.ts';
import { newJournalId } from '../../files/journal-folder.ts';
import { JournalWriter } from '../../files/journal-writer.ts';
import { stateFolder } from '../../files/locations.ts';
import { recordedRaces } from '../lifecycle/recording.ts';
import { systemClock } from '../../net/clock.ts';
import type { Scanner } from '../scan/scanner.ts';
import { assertClusterConfirmed } from '../teardown/teardown.ts';
import { actorOf } from './actor.ts';
import { backgroundOf } from './background.ts';
import { endsMachines, recentMachines } from './forecast.ts';
import { inTurn } from './machine-limit-lock.ts';
import type { Proposal } from './proposal.ts';
import type { LiveContext } from './recent-scan.ts';
import { runProposal } from './run.ts';

export interface JournaledOptions extends Omit<ApplyOptions, 'digest'> {
  /** From `newSweepId`, for a face that shows the id. */
  id?: string;
}

/** The history is ordered by the time in it, so take it just before the sweep. */
export function newSweepId(): string {
  return newJournalId(systemClock.now());
}

export async function applyProposal(
  scanner: Scanner,
  proposal: Proposal,
  options: JournaledOptions,
): Promise<SweepReport> {
  const { plan, teardown } = proposal;
  if (teardown && plan.items.length > 0) assertClusterConfirmed(teardown.cluster, options.approval);
  return runProposal(proposal, options, (context) => applyJournaled(scanner, proposal, context, options));
}

async function applyJournaled(
  scanner: Scanner,
  { plan, digest, diagnosed }: Proposal,
  context: LiveContext,
  options: JournaledOptions,
): Promise<SweepReport> {
  const actor = actorOf(scanner.host, await scanner.identities());
  const background =
    plan.items.length > 0 ? backgroundOf(plan, context.scan, diagnosed, await recordedRaces(scanner)) : undefined;
  const folder = stateFolder(scanner.host.env);
  const writer = new JournalWriter(folder, options.id ?? newJournalId(context.clock.now()));
  const sweep = async (journal: Journal): Promise<SweepReport> =>
    apply(
      plan,
      { ...context, machineLimit: await recentMachines(scanner, plan), journal, actor, background },
      { ...options, digest },
    );
  try {
    return await (endsMachines(scanner, plan) ? inTurn(folder, writer, sweep) : sweep(writer));
  } finally {
    await writer.close();
  }
}
