import type { VNode } from 'preact';
import type { ScanHeader } from '../../src/protocol/panel-data.ts';
import type { PlanHeader, PlanRow } from '../../src/protocol/panel-plan.ts';
import { summarizePlan } from '../../src/protocol/plan-summary.ts';
import { describeCoverage } from '../../src/report/coverage.ts';
import { editorWriter } from '../../src/report/next-steps.ts';
import { describeTarget } from '../../src/report/wording.ts';
import { Bar } from '../controls/bar.tsx';
import { formatTime } from '../format.ts';

interface Props {
  plan: PlanHeader;
  /** The planned rows. */
  rows: readonly PlanRow[];
  scan: ScanHeader;
}

export function PlanSummary({ plan, rows, scan }: Props): VNode {
  const { heading, sentences, progress } = summarizePlan(plan, rows);
  const origin = [
    `${plan.title} in ${describeTarget(scan.target, scan.cloud)}.`,
    `From the scan of ${formatTime(plan.createdAt)}.`,
    describeCoverage((plan.covered ?? scan).coverage, editorWriter(scan.aim), plan.kinds).join(' '),
    `Plan digest: ${plan.digest}`,
  ];
  return (
    <div class="plan-summary">
      <h2 aria-live="polite">{heading}</h2>
      {sentences.length > 0 && <p>{sentences.join(' ')}</p>}
      {progress === undefined ? (
        <div>
          {origin.map((line) => (
            <p key={line} class="quiet small clip" title={line}>
              {line}
            </p>
          ))}
        </div>
      ) : (
        <Bar share={progress} />
      )}
    </div>
  );
}
