import type { VNode } from 'preact';
import { counted } from '../../src/common/text.ts';
import { formatDuration, SECOND } from '../../src/common/time.ts';
import type { ScanHeader } from '../../src/protocol/panel-data.ts';
import type { PlanHeader, PlanRow } from '../../src/protocol/panel-plan.ts';
import { describeCoverage } from '../../src/report/coverage.ts';
import { editorWriter } from '../../src/report/next-steps.ts';
import { effectsOf, forecastTyping, planView } from '../../src/report/views/plan.ts';
import { describeOutcomes, describeTarget } from '../../src/report/wording.ts';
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
  'dry-run': 'Re-checking…',
  applying: 'Applying…',
  stopping: 'Stopping…',
  stopped: 'Stopped',
  finished: 'Finished',
};

export function PlanSummary({ plan, rows, scan }: Props): VNode {
  const { kinds } = plan;
  const { prices } = planView(rows, kinds);
  const lines = [
    `${plan.title} in ${describeTarget(scan.target, scan.cloud)}.`,
    `From the scan of ${formatTime(plan.createdAt)}. ${prices ?? ''}`.trim(),
    describeCoverage(scan.coverage, editorWriter(scan.aim)).join(' '),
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
    const view = planView(due, kinds);
    const estimateMs = Math.max(SECOND, (plan.estimateMs * due.length) / rows.length);
    return (
      <div class="plan-summary">
        <h2 aria-live="polite">
          {plan.isRepair ? `Would make ${counted(due.length, 'repair')}` : `Would delete ${view.what}`}
        </h2>
        {due.length > 0 && (
          <p>
            {[
              ...effectsOf(view),
              `Should take about ${formatDuration(estimateMs)}.`,
              ...forecastTyping(due, plan.machineLimit),
            ].join(' ')}
          </p>
        )}
        {origin}
      </div>
    );
  }

  const isDryRun = plan.phase === 'dry-run';
  const sent = rows.filter(({ isTicked, state }) => isDryRun || (isTicked && !state.status.startsWith('would-')));
  const ended = sent.filter(({ state }) => !UNDER_WAY.includes(state.status));
  const deleted = sent.filter(({ state }) => state.status === 'deleted');
  const outcomes = describeOutcomes(sent.map(({ state }) => ({ outcome: STATUS_LOOKS[state.status].text })));
  return (
    <div class="plan-summary">
      <h2 aria-live="polite">{HEADINGS[plan.phase]}</h2>
      <p>
        {outcomes}. {isDryRun ? 'A dry run deletes nothing.' : effectsOf(planView(deleted, kinds)).join(' ')}
      </p>
      {ended.length < sent.length ? <Bar share={ended.length / sent.length} /> : origin}
    </div>
  );
}
