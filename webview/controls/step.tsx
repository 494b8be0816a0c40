import type { VNode } from 'preact';
import type { NextStep } from '../../src/common/next-step.ts';
import { buttonFor } from '../../src/protocol/buttons.ts';
import { editorWriter } from '../../src/report/next-steps.ts';
import { useStore } from '../state/use-store.ts';
import { Link } from './link.tsx';
/** A next step's sentence, and a button for its action where the editor has one. */
export function Step({ step, hasButton = true }: { step: NextStep | undefined; hasButton?: boolean }): VNode | null {
  const store = useStore();
  if (step === undefined) return null;
  const aim = store.data.scan?.aim;
  const button = hasButton ? buttonFor(step, aim) : undefined;
  return (
    <>
      {editorWriter(aim)(step)}{' '}
      {button && <Link onClick={() => store.send({ type: 'press', button })}>{button.title}</Link>}
    </>
  );
}
