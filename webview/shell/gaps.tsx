import type { VNode } from 'preact';
import { describeIncomplete, type Covered } from '../../src/report/coverage.ts';
import { Banner } from '../controls/banner.tsx';
import { Step } from '../controls/step.tsx';

/** Unreadable is not empty, so every view that counts things says what it could not see. */
export function Gaps(report: Covered): VNode {
  return (
    <>
      {describeIncomplete(report).map(({ problem, fix }) => (
        <Banner key={problem} tone="error">
          <strong>{problem}</strong> <Step step={fix} />
        </Banner>
      ))}
    </>
  );
}
