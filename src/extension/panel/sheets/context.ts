import type { CloudInfo, Target } from '../../../engine/model/target.ts';
import type { ViewSheet } from '../../../report/export/view-sheet.ts';
import { terminalWriter, type StepWriter } from '../../../report/next-steps.ts';
import { watchView } from '../../../report/views/watching.ts';
import { describeTarget } from '../../../report/wording.ts';
import type { TargetState } from '../../targets.ts';
import { describeFailure } from '../target-messages.ts';

/** What an export needs to know of the shown target. */
export type ShownTarget = Pick<
  TargetState,
  | 'label'
  | 'target'
  | 'cloud'
  | 'aim'
  | 'scan'
  | 'subnets'
  | 'causes'
  | 'diagnosis'
  | 'diagnosed'
  | 'failure'
  | 'watch'
  | 'seen'
  | 'unasked'
>;

export function aboutTarget(target: Target, nouns: CloudInfo | undefined): Pick<ViewSheet, 'target' | 'mode'> {
  return { target: describeTarget(target, nouns), mode: target.mode };
}

/** A file has no buttons, so its next steps are commands. */
export function writerFor({ aim }: ShownTarget): StepWriter {
  return terminalWriter(aim);
}

/** The banners above every view after a scan has failed, or while a watch cannot see. */
export function failureWarnings(shown: ShownTarget): string[] {
  const failure = describeFailure(shown);
  const { problem } = shown.watch ? watchView(shown.watch, Date.now()) : {};
  return [...(failure ? [`What is shown is from an earlier scan. ${failure}`] : []), ...(problem ? [problem] : [])];
}

/** In the order of `ids`. What they leave out comes last. */
export function inOrder<Row extends { id: string }>(rows: readonly Row[], ids: readonly string[] = []): Row[] {
  const ranks = new Map(ids.map((id, index) => [id, index]));
  const rankOf = ({ id }: Row): number => ranks.get(id) ?? ids.length;
  return rows.toSorted((left, right) => rankOf(left) - rankOf(right));
}
