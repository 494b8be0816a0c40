import { refOf } from '../../common/ids.ts';
import type { Plan } from '../../engine/sweep/plan.ts';
import { wentWrong, type Result, type SweepReport } from '../../engine/sweep/result.ts';
import type { Proposal } from './proposal.ts';

/** Whether the user named each resource, or their cluster. Only then can one that needs review go, and a skip is a failure. */
export function isTargeted({ purpose }: Proposal): boolean {
  return purpose === 'delete' || purpose === 'repair' || purpose === 'teardown';
}

/** Whether a run did all that was asked, on a scan that saw everything. */
export function succeeded(proposal: Proposal, report: SweepReport): boolean {
  const { stopped, journalError, results, network } = report;
  const named = new Set(isTargeted(proposal) ? proposal.plan.items.map(({ id }) => id) : []);
  const isFailure = (result: Result): boolean =>
    wentWrong(result) || (named.has(result.id) && result.outcome === 'skipped');
  const isComplete = proposal.basis?.complete === true && !network?.unreadable.length;
  const failures = results.filter((result) => isFailure(result) && !isForeseen(result, proposal, report));
  return isComplete && !stopped && !journalError && failures.length === 0;
}

/** The dry run of a teardown needs no name typed, a disk's included, and waits for no grace. */
function isForeseen(
  { kind, outcome, refused }: Result,
  { teardown, kinds }: Proposal,
  { dryRun }: SweepReport,
): boolean {
  const holdsData = kinds.some((each) => each.name === kind && each.holdsData);
  return dryRun && teardown !== undefined && outcome === 'skipped' && (holdsData || !refused);
}

/** The results of a plan that the user did not confirm. */
export function declined({ items, skipped }: Plan): SweepReport {
  const results = items.map((item): Result => ({
    ...refOf(item),
    outcome: 'skipped',
    refused: true,
    reason: 'It was not confirmed, so nothing was sent.',
  }));
  return { version: 1, dryRun: false, stopped: false, results: [...results, ...skipped] };
}
