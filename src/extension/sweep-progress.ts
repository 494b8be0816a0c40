import * as vscode from 'vscode';
import { placedName } from '../common/ids.ts';
import { sentenceOf } from '../common/next-step.ts';
import { formatNumber } from '../common/text.ts';
import type { SweepReport } from '../engine/sweep/result.ts';
import { resultsOf } from '../report/documents.ts';
import { canWrite } from '../report/verdicts.ts';
import { planView } from '../report/views/plan.ts';
import { describeSent, isLeftOver, isWithService, worstResult } from '../report/views/results.ts';
import { networkView } from '../report/views/teardown.ts';
import { describeOutcomes, titleOf } from '../report/wording.ts';
import { clusterKey } from './cluster-key.ts';
import { showFailure, withoutLinks } from './failures.ts';
import { withProgress } from './progress.ts';
import { refresh } from './refresh.ts';
import type { Services } from './services.ts';
import type { Sweeps, SweepState } from './sweeps.ts';

const SHOW_RESULTS = 'Show Results';

/** For every sweep, wherever it was started: shows its progress, says how it ended, and scans again. */
export function reportSweeps(services: Services): vscode.Disposable {
  const followed = new WeakSet<SweepState>();
  return services.sweeps.onDidChange(({ sweep }) => {
    if (sweep.dryRun || followed.has(sweep)) return;
    followed.add(sweep);
    follow(services, sweep).catch((error: unknown) => showFailure(error, services));
  });
}

async function follow(services: Services, sweep: SweepState): Promise<void> {
  const { targets, sweeps, log } = services;
  const { targetId, kinds } = sweep.prepared;
  const label = titleOf(targets.get(targetId));
  const doing = planView(sweep.plan.items, kinds).verb === 'Repair' ? 'Repairing' : 'Deleting';
  const counting = (): string => `${formatNumber(sweep.finished)} of ${formatNumber(sweep.plan.items.length)}`;
  const stopping = (): string => {
    const sent = sweep.plan.items.filter(({ id }) => isWithService(sweep.events.get(id)));
    return `Nothing more is sent. ${describeSent(sent) ?? ''}`;
  };

  void vscode.commands.executeCommand('setContext', 'flotsam.sweeping', true);
  await showWhile('running', sweeps, sweep, `${doing} in ${label}`, counting);
  if (sweep.status === 'stopping') log.info(`Stopping in ${label}. ${stopping()}`);
  // Cancel closes the first notification, so the wait for replies has its own.
  await showWhile('stopping', sweeps, sweep, `Stopping in ${label}`, stopping);
  const isAnyRunning = targets.all().some(({ id }) => sweeps.isApplying(id));
  void vscode.commands.executeCommand('setContext', 'flotsam.sweeping', isAnyRunning);

  if (sweep.report) void announce(services, sweep, sweep.report, label);
  const target = targets.find(targetId);
  if (!target) return;
  for (const other of targets.all()) {
    const isTwin = other !== target && canWrite(other.target) && clusterKey(other.target) === clusterKey(target.target);
    if (isTwin) refresh(other.id, services);
  }
  await targets.scan(targetId, { background: true });
  const { diagnosed } = target;
  // A subject that has just been removed could no longer be diagnosed.
  const again = { ...diagnosed, subject: undefined };
  if (diagnosed) await withProgress(`Diagnosing ${label}`, (options) => targets.diagnose(targetId, again, options));
}

async function showWhile(
  status: SweepState['status'],
  sweeps: Sweeps,
  sweep: SweepState,
  title: string,
  describe: () => string,
): Promise<void> {
  if (sweep.status !== status) return;
  const location = vscode.ProgressLocation.Notification;
  await vscode.window.withProgress(
    { location, title: withoutLinks(title), cancellable: status === 'running' },
    (progress, cancel) =>
      new Promise<void>((resolve) => {
        let shown = 0;
        const show = (): void => {
          const increment = (100 * (sweep.finished - shown)) / sweep.plan.items.length;
          progress.report({ message: withoutLinks(describe()), increment });
          shown = sweep.finished;
          if (sweep.status === status) return;
          listener.dispose();
          resolve();
        };
        const listener = sweeps.onDidChange(show);
        cancel.onCancellationRequested(() => sweeps.stop(sweep.prepared.targetId));
        show();
      }),
  );
}

async function announce(
  { panel, log }: Services,
  sweep: SweepState,
  report: SweepReport,
  label: string,
): Promise<void> {
  const { results: all, network } = resultsOf(report, sweep.plan, sweep.prepared.digest);
  const results = all.slice(0, sweep.plan.items.length);
  const example = worstResult({ ...report, results });
  const message = [
    `${report.stopped ? 'Stopped. ' : ''}${label}: ${describeOutcomes(results)}.`,
    describeSent(results.filter(({ sent }) => sent)),
    example && `${placedName(example)}: ${example.reason}`,
    sentenceOf(example?.fix),
    results.some(({ backup }) => backup) &&
      'A snapshot stays, and is billed. The results say how to restore or remove it.',
    ...(network ? networkView(network, false).sections.map(({ headline }) => headline) : []),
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
