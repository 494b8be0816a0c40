import type { VNode } from 'preact';
import { sentenceOf, type NextStep } from '../../src/common/next-step.ts';
import { plainText } from '../../src/report/escape.ts';
import { forEditor, type Aim } from '../../src/report/next-steps.ts';
import { TO_RELEASE } from '../../src/report/views/resource.ts';
import { Section } from '../controls/section.tsx';
import { Step } from '../controls/step.tsx';

interface Props {
  steps: readonly NextStep[];
  aim: Aim;
}

export function ReleaseSteps(props: Props): VNode {
  return (
    <Section title={TO_RELEASE}>
      <StepList {...props} />
    </Section>
  );
}

/** Each command stands by itself, so that one click selects it. */
export function StepList({ steps, aim }: Props): VNode {
  return (
    <ol class="release">
      {steps.map((step) => {
        const { text, command } = forEditor(step, aim);
        return (
          <li key={sentenceOf(step)}>
            {command ? (
              <>
                {text} <code>{plainText(command)}</code>
              </>
            ) : (
              <Step step={step} />
            )}
          </li>
        );
      })}
    </ol>
  );
}
