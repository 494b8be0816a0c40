import type { VNode } from 'preact';
import type { BeforeDestroy } from '../../src/lifecycle/diagnosis.ts';
import type { Aim } from '../../src/report/next-steps.ts';
import { BEFORE_DESTROY } from '../../src/report/views/diagnosis.ts';
import { StepList } from '../resources/release-steps.tsx';

/** Advice and no fault, so it is folded away under the findings. */
export function BeforeDestroySection({ advice, aim }: { advice: BeforeDestroy; aim: Aim }): VNode {
  return (
    <details class="before-destroy">
      <summary>{BEFORE_DESTROY}</summary>
      <p>{advice.summary}</p>
      {advice.steps.length > 0 && <StepList steps={advice.steps} aim={aim} />}
    </details>
  );
}
