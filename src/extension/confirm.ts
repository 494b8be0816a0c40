import * as vscode from 'vscode';
import { UserError } from '../common/errors.ts';
import { counted } from '../common/text.ts';
import type { Approval, Confirmation } from '../engine/sweep/approval.ts';
import type { PreparedPlan, TargetInfo } from '../protocol/messages.ts';
import { plainText } from '../report/escape.ts';
import { canWrite } from '../report/verdicts.ts';
import { titleOf } from '../report/wording.ts';
import { withoutLinks } from './failures.ts';
import { clusterTornDown, describePlan } from './plan-wording.ts';
import { askToType } from './prompts.ts';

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

  const cluster = clusterTornDown(prepared);
  const confirmedNames = [];
  for (const [index, { name, reason }] of review.entries()) {
    const title = `${verb} ${name}${review.length > 1 ? ` (${index + 1} of ${review.length})` : ''}`;
    const typed = await (cluster === undefined
      ? askFor([name], title, `It needs review. ${reason} Type its name.`)
      : askFor([name, ''], title, `${reason} Type its name to delete it, or nothing to keep it.`));
    if (typed === undefined) return undefined;
    if (typed) confirmedNames.push(typed);
  }

  if (machines) {
    const title = `Delete ${counted(machines.machines, 'machine')} from ${titleOf(target)}`;
    const prompt = `${machines.reason} Type the number of machines in this plan.`;
    if (!(await askFor([String(machines.machines)], title, prompt))) return undefined;
  }

  const prompt = "Type the cluster's name. It confirms everything in the plan that holds no data.";
  const confirmedCluster = cluster && (await askFor([cluster], `Tear down ${titleOf(target)}`, prompt));
  if (confirmedCluster !== cluster) return undefined;

  return {
    confirmedNames,
    confirmedCluster,
    maxMachines: machines?.allowance,
    snapshotFirst: answer === SNAPSHOT_FIRST,
  };
}

export function assertWritable({ target }: TargetInfo): void {
  if (canWrite(target)) return;
  throw new UserError('input', 'Nothing can be deleted from files.', 'Connect to the cluster, and do it there.');
}

/** Nothing unless the user typed one of these answers. */
async function askFor(
  answers: readonly [string, ...string[]],
  title: string,
  prompt: string,
): Promise<string | undefined> {
  const typed = await askToType({
    title,
    prompt: withoutLinks(prompt),
    validateInput: (text) => (answers.includes(text.trim()) ? undefined : withoutLinks(`Type ${answers[0]} to go on.`)),
  });
  return answers.find((answer) => answer === typed?.trim());
}
