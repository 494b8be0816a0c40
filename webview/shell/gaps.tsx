import type { VNode } from 'preact';
import { describeIncompleteOnce, type Covered } from '../../src/report/coverage.ts';
import { Banner } from '../controls/banner.tsx';
import { Step } from '../controls/step.tsx';
import { useShownWatch } from './watch-status.tsx';

/** Unreadable is not empty, so every view that counts things says what it could not see. */
export function Gaps(report: Covered): VNode | null {
  const watch = useShownWatch();
  const problems = describeIncompleteOnce(report, watch?.error);
  if (problems.length === 0) return null;
  return (
    <Banner tone={watch?.problem ? 'warning' : 'error'}>
      {problems.map(({ problem, fix }) => (
        <p key={problem}>
          <strong>{problem}</strong> <Step step={fix} />
        </p>
      ))}
    </Banner>
  );
}
