import type { VNode } from 'preact';
import type { Exploration } from '../../src/lifecycle/diagnosis.ts';
import { Button } from '../controls/button.tsx';
import { Status } from '../controls/status.tsx';
import { LANE_TITLES } from '../lifecycle/lanes.ts';
import { useStore } from '../state/use-store.ts';

const OBJECTS = ['claim', 'instance', 'node', 'lease'] as const;

export function Trace({ title, trace }: Pick<Exploration['leaks'][number], 'title' | 'trace'>): VNode {
  const store = useStore();
  const last = trace.length - 1;
  const step = Math.min(store.choices.step, last);
  const goTo = (index: number): void => store.choose({ step: Math.max(0, Math.min(last, index)) });
  const after = trace[step]?.after;
  const before = trace[step - 1]?.after;

  return (
    <>
      <div class="stepper">
        <Button label="Previous Step" icon="arrow-left" onClick={() => goTo(step - 1)} />
        <Button label="Next Step" icon="arrow-right" appearance="primary" onClick={() => goTo(step + 1)} />
        <span role="status">
          Step {step + 1} of {trace.length}
        </span>
        {step === last && <Status look={{ icon: 'error', tone: 'error' }} text={title} />}
      </div>
      <dl class="objects">
        {OBJECTS.map((object) => (
          <div
            key={object}
            class={before && before[object] !== after?.[object] ? `lane-${object} changed` : `lane-${object}`}
          >
            <dt>{LANE_TITLES[object]}</dt>
            <dd>{after?.[object]}</dd>
          </div>
        ))}
      </dl>
      <ol class="trace" aria-label="Steps">
        {trace.map(({ actor, action }, index) => (
          <li key={index}>
            <button
              type="button"
              class={index > step ? 'quiet' : undefined}
              aria-current={index === step ? 'step' : undefined}
              onClick={() => goTo(index)}
            >
              <span class="number">{index + 1}</span>
              <strong>{actor}</strong>
              <span>{action}</span>
            </button>
          </li>
        ))}
      </ol>
    </>
  );
}
