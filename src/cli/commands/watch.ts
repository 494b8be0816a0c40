import type { Session, WatchUpdate } from '../../app/index.ts';
import { UserError } from '../../common/errors.ts';
import { watchLine } from '../../report/export/watch-line.ts';
import { terminalWriter } from '../../report/next-steps.ts';
import type { Context } from '../context.ts';
import { EXIT, type ExitCode } from '../exit.ts';
import { playIncident } from '../incident.ts';
import type { MetricsServer } from '../metrics/server.ts';
import type { TargetOptions } from '../options.ts';
import { watchReading, withSession } from '../session.ts';
import { WatchView } from '../views/watch.ts';

interface WatchOptions extends TargetOptions {
  metrics?: string;
  metricsCluster?: string;
}

/** Runs until it is interrupted, or its output is closed. It then fails if a gap is open. */
export default async function watch(context: Context, options: WatchOptions): Promise<ExitCode> {
  const { metrics: address, metricsCluster } = options;
  const work = (session: Session, metrics?: MetricsServer): Promise<ExitCode> =>
    follow(context, options, session, metrics);
  if (address !== undefined) {
    const { withMetrics } = await import('../metrics/session.ts');
    return withMetrics(context, { ...options, metrics: address }, work);
  }
  if (metricsCluster !== undefined)
    throw new UserError('input', '--metrics-cluster labels metrics, and none are served.', 'Add --metrics HOST:PORT.');
  return withSession(context, options, work);
}

async function follow(
  context: Context,
  options: TargetOptions,
  session: Session,
  metrics?: MetricsServer,
): Promise<ExitCode> {
  const { terminal } = context;
  const outputClosed = new AbortController();
  const signal = AbortSignal.any([context.signal, outputClosed.signal]);
  const view = new WatchView(session.cloud);
  let isComplete = false as boolean;
  let incident: Promise<void> | undefined;
  const onUpdate = (update: WatchUpdate): void => {
    isComplete = update.scanned.report.complete;
    metrics?.update(update);
    if (terminal.outputError) outputClosed.abort();
    else if (options.output === 'table') terminal.print((page) => view.draw(page, update));
    else terminal.write(update.events.map((event) => watchLine(event, terminalWriter(options))).join(''));
    if (session.hasIncident) incident ??= playIncident(terminal, session, signal);
  };
  await session.watch({ ...watchReading(context), signal, wide: options.wholeSubscription, onUpdate }).done;
  return isComplete ? EXIT.done : EXIT.failed;
}
