import * as vscode from 'vscode';
import type { Approval } from '../engine/sweep/approval.ts';
import type { ExceededMachineLimit } from '../engine/sweep/machine-limit.ts';
import { UserError } from '../common/errors.ts';
import { counted } from '../common/text.ts';
import type { PreparedPlan, TargetInfo } from '../protocol/messages.ts';
import { withoutLinks } from './failures.ts';
import { describePlan } from './plan-wording.ts';

const SNAPSHOT_FIRST = 'Snapshot, Then Delete';
const WITHOUT_SNAPSHOT = 'Delete Without a Snapshot';

/** Asks for everything that the plan needs confirmed. Backing out of any step approves nothing. */
export async function confirmPlan(
  target: TargetInfo,
  prepared: PreparedPlan,
  brake: ExceededMachineLimit | null,
): Promise<Approval | undefined> {
  const { plan, kinds } = prepared;
  assertWritable(target);
  if (plan.items.length === 0) return undefined;

  const { question, detail, verb } = describePlan(target, prepared);
  const canSnapshot = kinds.some((kind) => kind.canSnapshot && plan.items.some((item) => item.kind === kind.name));
  const buttons = canSnapshot ? [SNAPSHOT_FIRST, WITHOUT_SNAPSHOT] : [verb];
  const answer = await vscode.window.showWarningMessage(question, { modal: true, detail }, ...buttons);
  if (answer === undefined) return undefined;

  const reviewed = plan.items.filter((item) => item.verdict === 'review');
  for (const [index, { name, reason }] of reviewed.entries()) {
    const step = reviewed.length > 1 ? ` (${index + 1} of ${reviewed.length})` : '';
    if (!(await isTyped(name, `${verb} ${name}${step}`, `It needs review. ${reason} Type its name.`))) return undefined;
  }

  if (brake) {
    const title = `Delete ${counted(brake.machines, 'machine')} from ${target.label}`;
    const prompt = `${brake.reason} Type the number of machines in this plan.`;
    if (!(await isTyped(String(brake.machines), title, prompt))) return undefined;
  }

  return {
    confirmedNames: reviewed.map((item) => item.name),
    maxMachines: brake?.allowance,
    snapshotFirst: answer === SNAPSHOT_FIRST,
  };
}

export function assertWritable({ target }: TargetInfo): void {
  if (target.mode !== 'files') return;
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
