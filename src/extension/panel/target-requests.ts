import * as vscode from 'vscode';
import { UserError } from '../../common/errors.ts';
import type { NextStep } from '../../common/next-step.ts';
import { SECOND } from '../../common/time.ts';
import type { Finding } from '../../engine/model/finding.ts';
import type { TargetRequest } from '../../protocol/panel.ts';
import { plainText } from '../../report/escape.ts';
import { forTerminal } from '../../report/next-steps.ts';
import { describeOutOfDate } from '../../report/views/diagnosis.ts';
import type { Subject } from '../commands/subjects.ts';
import { pressButton } from '../failures.ts';
import type { Services } from '../services.ts';
import type { TargetState } from '../targets.ts';
import { changedAtOf, isOfWatch } from '../watch-state.ts';
import type { Outbox } from './outbox.ts';
import type { Plans } from './plans.ts';
import { findingsById } from './rows.ts';

const COPIED_NOTE_MS = 3 * SECOND;

interface Context extends Pick<Services, 'sweeps' | 'targets'> {
  target: TargetState;
  plans: Plans;
  outbox: Outbox | undefined;
}

/** Most requests run the tree's own commands, so that both ask the same questions and stay in step. */
export async function serveTarget(request: TargetRequest, context: Context): Promise<void> {
  const { target, plans, sweeps, targets, outbox } = context;
  const run = async (command: string, subject?: Subject): Promise<void> => {
    await vscode.commands.executeCommand(`flotsam.${command}`, { targetId: target.id, ...subject });
  };

  switch (request.type) {
    case 'scan':
    case 'openPlan':
    case 'diagnoseWithLogs':
      return run(request.type);
    case 'dryRun':
    case 'delete':
    case 'protect':
    case 'unprotect':
    case 'reveal':
    case 'copyId':
    case 'openInPortal':
      return run(request.type, { ids: request.ids });
    case 'openResource':
      return run(request.type, request.object);
    case 'repair':
      return run(request.isDryRun ? 'dryRun' : 'repair', { object: findingOf(target, request.findingId).object });
    case 'diagnose':
      if (target.diagnosing || (!request.isAgain && hasCurrentDiagnosis(target))) return;
      await targets.diagnose(target.id, { ...targets.get(target.id).diagnosed, subject: undefined });
      if (request.isAgain) targets.watches.show(target.id, false);
      return;
    case 'showWatch':
      targets.watches.show(target.id, request.isShown);
      return;
    case 'inspect': {
      const resource = target.scan?.resources.find(({ id }) => id === request.id);
      outbox?.sendValues({ resource: resource ?? null });
      return;
    }
    case 'press':
      return pressButton(request.button, target.id);
    case 'openEvidence':
      return openLine(findingOf(target, request.findingId).evidence[request.index]?.location);
    case 'copyCommand':
      return copyCommand(findingOf(target, request.findingId).chain?.[request.index]?.nextStep, target);
    case 'tick':
      plans.tick(plans.named(target.id, request.planId), request.ids, request.isTicked);
      return;
    case 'apply':
      return plans.apply(plans.named(target.id, request.planId), request.ids);
    case 'recheck':
      return plans.recheck(plans.named(target.id, request.planId));
    case 'savePlan':
      return plans.save(plans.named(target.id, request.planId));
    case 'stop':
      sweeps.stop(target.id);
      return;
  }
}

/** What a watch saw is replaced only when the user asks. */
function hasCurrentDiagnosis(target: TargetState): boolean {
  if (isOfWatch(target)) return true;
  const { diagnosis } = target;
  return diagnosis !== undefined && !describeOutOfDate(diagnosis, { scannedAt: changedAtOf(target) });
}

function findingOf({ diagnosis }: TargetState, id: string): Finding {
  const finding = findingsById(diagnosis?.findings ?? []).get(id);
  if (!finding) throw new UserError('input', 'The last diagnosis no longer has that finding.', 'Choose another.');
  return finding;
}

async function copyCommand(step: NextStep | undefined, { aim }: TargetState): Promise<void> {
  const command = step && forTerminal(step, aim).command;
  if (!command) throw new UserError('input', 'The last diagnosis no longer has that step.', 'Choose another.');
  await vscode.env.clipboard.writeText(plainText(command));
  vscode.window.setStatusBarMessage('Copied the command.', COPIED_NOTE_MS);
}

async function openLine(location: { file: string; line: number } | undefined): Promise<void> {
  if (!location) return;
  const selection = new vscode.Range(location.line - 1, 0, location.line - 1, 0);
  await vscode.window.showTextDocument(vscode.Uri.file(location.file), { selection });
}
