import type { VNode } from 'preact';
import { DEFAULT_MAX_MACHINES } from '../../src/engine/approval.ts';
import type { KindInfo } from '../../src/engine/kind.ts';
import { holdingsOf } from '../../src/engine/summary.ts';
import { counted, listed } from '../../src/engine/text.ts';
import { formatDuration, SECOND } from '../../src/engine/time.ts';
import type { PlanHeader, PlanRow } from '../../src/protocol/panel-data.ts';
import { countByKind, describeHold, describeOutcomes, formatTotalCost } from '../../src/report/wording.ts';
import { Bar } from '../controls/bar.tsx';
import { formatTime } from '../format.ts';
import { STATUS_LOOKS } from '../looks.ts';
import { isDue } from './ticks.ts';

interface Props {
  plan: PlanHeader;
  /** The planned rows. */
  rows: readonly PlanRow[];
  kinds: readonly KindInfo[];
}

const UNDER_WAY: readonly string[] = ['queued', 're-checking', 'writing', 'waiting'];

const HEADINGS = {
  rehearsing: 'Re-checking…',
  applying: 'Applying…',
  stopping: 'Stopping…',
  stopped: 'Stopped',
  finished: 'Finished',
};

export function PlanSummary({ plan, rows, kinds }: Props): VNode {
  const { sources } = holdingsOf(rows).cost;
  const prices = sources.length > 0 ? ` Prices: ${sources.join('; ')}.` : '';
  const basis = `${plan.title}, from the scan of ${formatTime(plan.createdAt)}.${prices}`;
  const origin = (
    <p class="quiet small clip" title={basis}>
      {basis}
    </p>
  );

  if (plan.phase === 'ready' || plan.phase === 'confirming') {
    const due = rows.filter(isDue);
    return (
      <div class="plan-summary">
        <h2 aria-live="polite">
          {plan.isRepair ? `Would make ${counted(due.length, 'repair')}` : `Would delete ${countByKind(due, kinds)}`}
        </h2>
        {due.length > 0 && (
          <p>{consequences(due, kinds, plan.estimateMs && (plan.estimateMs * due.length) / rows.length).join(' ')}</p>
        )}
        {origin}
      </div>
    );
  }

  const isRehearsal = plan.phase === 'rehearsing';
  const sent = rows.filter(({ isTicked, state }) => isRehearsal || (isTicked && !state.status.startsWith('would-')));
  const ended = sent.filter(({ state }) => !UNDER_WAY.includes(state.status));
  const deleted = sent.filter(({ state }) => state.status === 'deleted');
  const outcomes = describeOutcomes(sent.map(({ state }) => ({ outcome: STATUS_LOOKS[state.status].text })));
  return (
    <div class="plan-summary">
      <h2 aria-live="polite">{HEADINGS[plan.phase]}</h2>
      <p>
        {outcomes}. {isRehearsal ? 'A dry run deletes nothing.' : gains(deleted).join(' ')}
      </p>
      {ended.length < sent.length ? <Bar share={ended.length / sent.length} /> : origin}
    </div>
  );
}

function gains(rows: readonly PlanRow[]): string[] {
  const holdings = holdingsOf(rows);
  const cost = formatTotalCost(holdings);
  const saving = holdings.cost.priced > 0 ? `an estimated ${cost} a month` : 'an unknown amount';
  return [
    holdings.subnets.length > 0 && `Frees ${listed(holdings.subnets.map(describeHold))}.`,
    cost !== '' && `Saves ${saving}.`,
  ].filter((line) => line !== false);
}

function consequences(due: readonly PlanRow[], kinds: readonly KindInfo[], estimateMs: number | undefined): string[] {
  const taken = due.flatMap((row) => row.takes);
  const machines = due.filter((row) => kinds.some(({ name, isMachine }) => isMachine && name === row.kind)).length;
  const reviews = due.filter((row) => row.verdict === 'review').length;
  return [
    taken.length > 0 && `Takes along ${countByKind(taken, kinds)}.`,
    ...gains(due),
    estimateMs !== undefined && `Should take about ${formatDuration(Math.max(SECOND, estimateMs))}.`,
    machines > DEFAULT_MAX_MACHINES && 'You will be asked to type the number of machines.',
    reviews > 0 && `You will be asked to type ${counted(reviews, 'name')}.`,
  ].filter((line) => line !== false);
}
