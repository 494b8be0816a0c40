import { refOf } from '../../common/ids.ts';
import type { Plan } from '../../engine/sweep/plan.ts';
import { wentWrong, type Result, type SweepReport } from '../../engine/sweep/result.ts';
import type { Proposal } from './proposal.ts';

/** Whether the user named each resource. Only then can one that needs review go, and a skip is a failure. */
export function isTargeted({ purpose }: Proposal): boolean {
  return purpose === 'delete' || purpose === 'repair';
}

/** Whether a run did all that was asked, on a scan that saw everything. */
export function succeeded(proposal: Proposal, { stopped, journalError, results }: SweepReport): boolean {
  const named = new Set(isTargeted(proposal) ? proposal.plan.items.map(({ id }) => id) : []);
  const isFailure = (result: Result): boolean =>
    wentWrong(result) || (named.has(result.id) && result.outcome === 'skipped');
  return proposal.basis?.complete === true && !stopped && !journalError && !results.some(isFailure);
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
