// Why a delete that the user asked for leaves something alone.
import { UserError } from '../common/errors.ts';
import { placedName } from '../common/ids.ts';
import { counted, listed } from '../common/text.ts';
import type { PlanItem } from '../engine/sweep/plan.ts';
import type { StoredResult } from '../engine/sweep/result.ts';
import type { PreparedPlan } from '../protocol/messages.ts';

const REASONS_SHOWN = 3;

export function describeUnticked(items: readonly PlanItem[]): string | undefined {
  if (items.length === 0) return undefined;
  return `Left out, because you unticked ${items.length === 1 ? 'it' : 'them'}: ${listed(items.map(placedName))}.`;
}

/** One line for each of the first few. */
export function describeRefused(refused: readonly StoredResult[]): string[] {
  const more = refused.length - REASONS_SHOWN;
  return [
    ...refused
      .slice(0, REASONS_SHOWN)
      .map(
        ({ id, name, verdict, reason }) =>
          `${placedName({ id, name })} is left alone${verdict ? ` (${verdict})` : ''}. ${reason}`,
      ),
    ...(more > 0 ? [`${counted(more, 'more is', 'more are')} left alone: Dry Run gives each reason.`] : []),
  ];
}

/** For a plan of which nothing is left to confirm. */
export function refusalOf({ plan, purpose }: PreparedPlan, unticked: readonly PlanItem[]): UserError {
  const refused = purpose === 'sweep' ? [] : plan.skipped;
  const message = ['Nothing was deleted.', describeUnticked(unticked), ...describeRefused(refused)];
  const fix = unticked.length > 0 ? 'To include what you unticked, run Dry Run and tick it there.' : refused[0]?.fix;
  return new UserError('refused', message.filter(Boolean).join(' '), fix ?? '');
}
