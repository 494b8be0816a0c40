import type { VNode } from 'preact';
import type { SourceReport } from '../../src/engine/report.ts';
import { describeGaps } from '../../src/report/wording.ts';
import { Banner } from '../controls/banner.tsx';

/** Unreadable is not empty, so every view that counts things says what it could not see. */
export function Gaps({ sources }: { sources: readonly SourceReport[] }): VNode {
  return (
    <>
      {describeGaps(sources).map(({ problem, fix }) => (
        <Banner key={problem} tone="error">
          <strong>{problem}</strong> {fix}
        </Banner>
      ))}
    </>
  );
}
