import type { VNode } from 'preact';
import { machinesIn } from '../../src/engine/sweep/machine-limit.ts';
import type { KindInfo } from '../../src/engine/model/kind.ts';
import { holdingsOf } from '../../src/engine/scan/summary.ts';
import { counted, listed } from '../../src/common/text.ts';
import { formatDuration, SECOND } from '../../src/common/time.ts';
import type { ScanHeader } from '../../src/protocol/panel-data.ts';
import type { PlanHeader, PlanRow } from '../../src/protocol/panel-sweeps.ts';
import { describeCoverage } from '../../src/report/coverage.ts';
import {
  countByKind,
  describeHold,
  describeOutcomes,
  describeTarget,
  formatTotalCost,
} from '../../src/report/wording.ts';
import { Bar } from '../controls/bar.tsx';
import { formatTime } from '../format.ts';
import { STATUS_LOOKS } from '../looks.ts';
import { isDue } from './ticks.ts';

interface Props {
  plan: PlanHeader;
  /** The planned rows. */
  rows: readonly PlanRow[];
  scan: ScanHeader;
}

const UNDER_WAY: readonly string[] = ['queued', 're-checking', 'writing', 'waiting'];

const HEADINGS = {
  rehearsing: 'Re-checking…',
  applying: 'Applying…',
  stopping: 'Stopping…',
  stopped: 'Stopped',
  finished: 'Finished',
};

export function PlanSummary({ plan, rows, scan }: Props): VNode {
  const { kinds } = scan;
  const { sources } = holdingsOf(rows).cost;
  const prices = sources.length > 0 ? ` Prices: ${sources.join('; ')}.` : '';
  const lines = [
    `${plan.title} in ${describeTarget(scan.target, scan.cloud)}.`,
    `From the scan of ${formatTime(plan.createdAt)}.${prices}`,
    describeCoverage(scan.coverage).join(' '),
    `Plan digest: ${plan.digest}`,
  ];
  const origin = (
    <div>
      {lines.map((line) => (
        <p key={line} class="quiet small clip" title={line}>
          {line}
        </p>
      ))}
    </div>
  );

  if (plan.phase === 'ready' || plan.phase === 'confirming') {
    const due = rows.filter(isDue);
    return (
      <div class="plan-summary">
        <h2 aria-live="polite">
          {plan.isRepair ? `Would make ${counted(due.length, 'repair')}` : `Would delete ${countByKind(due, kinds)}`}
        </h2>
        {due.length > 0 && (
          <p>
            {consequences(
              due,
              kinds,
              plan.unspentAllowance,
              plan.estimateMs && (plan.estimateMs * due.length) / rows.length,
            ).join(' ')}
          </p>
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

function consequences(
  due: readonly PlanRow[],
  kinds: readonly KindInfo[],
  unspentAllowance: number,
  estimateMs: number | undefined,
): string[] {
  const taken = due.flatMap((row) => row.takes);
  const reviews = due.filter((row) => row.verdict === 'review').length;
  return [
    taken.length > 0 && `Takes along ${countByKind(taken, kinds)}.`,
    ...gains(due),
    estimateMs !== undefined && `Should take about ${formatDuration(Math.max(SECOND, estimateMs))}.`,
    machinesIn(due, kinds).size > unspentAllowance && 'You will be asked to type the number of machines.',
    reviews > 0 && `You will be asked to type ${counted(reviews, 'name')}.`,
  ].filter((line) => line !== false);
}
