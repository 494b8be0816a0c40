import * as vscode from 'vscode';
import { sentenceOf } from '../common/next-step.ts';
import { formatNumber } from '../common/text.ts';
import type { SweepReport } from '../engine/sweep/result.ts';
import { planView } from '../report/views/plan.ts';
import { isLeftOver, worstResult } from '../report/views/results.ts';
import { describeOutcomes } from '../report/wording.ts';
import { showFailure, withoutLinks } from './failures.ts';
import { withProgress } from './progress.ts';
import type { Services } from './services.ts';
import type { SweepState } from './sweeps.ts';

const SHOW_RESULTS = 'Show Results';

/** For every sweep, wherever it was started: shows its progress, says how it ended, and scans again. */
export function reportSweeps(services: Services): vscode.Disposable {
  const followed = new WeakSet<SweepState>();
  return services.sweeps.onDidChange(({ sweep, events }) => {
    const isStop = !sweep.dryRun && sweep.status === 'stopping' && events.length === 0;
    if (isStop) services.log.info('Stopping the sweep. Waiting for requests in flight.');
    if (sweep.dryRun || followed.has(sweep)) return;
    followed.add(sweep);
    follow(services, sweep).catch((error: unknown) => showFailure(error, services));
  });
}

async function follow(services: Services, sweep: SweepState): Promise<void> {
  const { targets, sweeps } = services;
  const { targetId, kinds } = sweep.prepared;
  const { label } = targets.get(targetId);
  const total = sweep.plan.items.length;
  const title = withoutLinks(
    `${planView(sweep.plan.items, kinds).verb === 'Repair' ? 'Repairing' : 'Deleting'} in ${label}`,
  );
  const isRunning = (): boolean => targets.all().some(({ id }) => sweeps.isApplying(id));

  void vscode.commands.executeCommand('setContext', 'flotsam.sweeping', true);
  await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Notification, title, cancellable: true },
    (progress, cancel) =>
      new Promise<void>((resolve) => {
        let shown = 0;
        cancel.onCancellationRequested(() => sweeps.stop(targetId));
        const listener = sweeps.onDidChange(() => {
          const message = `${formatNumber(sweep.finished)} of ${formatNumber(total)}`;
          progress.report({ message, increment: (100 * (sweep.finished - shown)) / total });
          shown = sweep.finished;
          if (sweep.status !== 'ended') return;
          listener.dispose();
          resolve();
        });
      }),
  );
  void vscode.commands.executeCommand('setContext', 'flotsam.sweeping', isRunning());

  if (!sweep.report) return;
  void announce(services, sweep, sweep.report, label);
  const target = targets.find(targetId);
  if (!target) return;
  await targets.scan(targetId, { background: true });
  const { diagnosed } = target;
  // A subject that has just been removed could no longer be diagnosed.
  const again = { ...diagnosed, subject: undefined };
  if (diagnosed) await withProgress(`Diagnosing ${label}`, (options) => targets.diagnose(targetId, again, options));
}

async function announce(
  { panel, log }: Services,
  sweep: SweepState,
  report: SweepReport,
  label: string,
): Promise<void> {
  const results = report.results.slice(0, sweep.plan.items.length);
  const example = worstResult({ ...report, results });
  const message = [
    `${report.stopped ? 'Stopped. ' : ''}${label}: ${describeOutcomes(results)}.`,
    example && `${example.name}: ${example.reason}`,
    sentenceOf(example?.fix),
    report.journalError,
  ]
    .filter(Boolean)
    .join(' ');
  log.info(message);

  const isSmooth = !results.some(isLeftOver) && report.journalError === undefined;
  const answer = isSmooth
    ? await vscode.window.showInformationMessage(withoutLinks(message), SHOW_RESULTS)
    : await vscode.window.showWarningMessage(withoutLinks(message), SHOW_RESULTS);
  if (answer) panel.open({ view: 'plan', targetId: sweep.prepared.targetId });
}
