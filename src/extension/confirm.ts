import * as vscode from 'vscode';
import { UserError } from '../common/errors.ts';
import { counted } from '../common/text.ts';
import type { Approval, Confirmation } from '../engine/sweep/approval.ts';
import type { PreparedPlan, TargetInfo } from '../protocol/messages.ts';
import { plainText } from '../report/escape.ts';
import { canWrite } from '../report/verdicts.ts';
import { titleOf } from '../report/wording.ts';
import { withoutLinks } from './failures.ts';
import { describePlan } from './plan-wording.ts';

const SNAPSHOT_FIRST = 'Snapshot, Then Delete';
const WITHOUT_SNAPSHOT = 'Delete Without a Snapshot';

/** Asks for everything that the plan needs confirmed. Backing out of any step approves nothing. */
export async function confirmPlan(
  target: TargetInfo,
  prepared: PreparedPlan,
  confirmation: Confirmation,
  notes: readonly string[],
): Promise<Approval | undefined> {
  const { review, machines, canSnapshot } = confirmation;
  assertWritable(target);

  const { question, detail, verb } = describePlan(target, prepared, confirmation);
  const said = [...notes.map(plainText), detail].join('\n\n');
  const buttons = canSnapshot.length > 0 ? [SNAPSHOT_FIRST, WITHOUT_SNAPSHOT] : [verb];
  const answer = await vscode.window.showWarningMessage(question, { modal: true, detail: said }, ...buttons);
  if (answer === undefined) return undefined;

  for (const [index, { name, reason }] of review.entries()) {
    const step = review.length > 1 ? ` (${index + 1} of ${review.length})` : '';
    if (!(await isTyped(name, `${verb} ${name}${step}`, `It needs review. ${reason} Type its name.`))) return undefined;
  }

  if (machines) {
    const title = `Delete ${counted(machines.machines, 'machine')} from ${titleOf(target)}`;
    const prompt = `${machines.reason} Type the number of machines in this plan.`;
    if (!(await isTyped(String(machines.machines), title, prompt))) return undefined;
  }

  return {
    confirmedNames: review.map((item) => item.name),
    maxMachines: machines?.allowance,
    snapshotFirst: answer === SNAPSHOT_FIRST,
  };
}

export function assertWritable({ target }: TargetInfo): void {
  if (canWrite(target)) return;
  throw new UserError('input', 'Nothing can be deleted from files.', 'Connect to the cluster, and do it there.');
}

async function isTyped(expected: string, title: string, prompt: string): Promise<boolean> {
  const typed = await vscode.window.showInputBox({
    title,
    prompt: withoutLinks(prompt),
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() === expected ? undefined : withoutLinks(`Type ${expected} to go on.`)),
  });
  return typed?.trim() === expected;
}
