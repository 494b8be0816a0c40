// What `sweep`, `delete` and `repair` share: confirm a plan, run it, report it.

import type { Session } from '../app/index.ts';
import { unapproved, type Approval } from '../engine/sweep/approval.ts';
import type { Plan } from '../engine/sweep/plan.ts';
import { refOf } from '../engine/model/resource.ts';
import { wentWrong, type Result, type SweepReport } from '../engine/sweep/result.ts';
import { jsonText } from '../report/escape.ts';
import type { ScanBasis } from '../report/export/plan-sheet.ts';
import { resultsOf } from '../report/export/results-sheet.ts';
import { confirm, describeWork, type Proposal } from './confirm.ts';
import type { Context } from './context.ts';
import { EXIT, type ExitCode } from './exit.ts';
import type { WriteOptions } from './options.ts';
import { printReport } from './output.ts';
import { narrowedCommandFor } from './suggest.ts';
import { followSweep } from './sweep-progress.ts';
import type { Page } from './terminal/page.ts';
import { drawCaveats, drawResults, type RunReport } from './views/results.ts';

export interface Job extends Proposal {
  /** The reading that the plan came from. */
  basis: ScanBasis;
  /** What to type to turn a dry run into the real thing. */
  realCommand: string;
}

type JobOptions = WriteOptions & { wait?: boolean; every?: string };

export async function carryOut(context: Context, session: Session, options: JobOptions, job: Job): Promise<ExitCode> {
  const answered = await (options.dryRun ? rehearse(context, session, job) : apply(context, session, options, job));
  if (!answered && options.output === 'table') {
    context.terminal.print((page) => page.text('Not confirmed, so nothing was changed.'));
    return EXIT.failed;
  }

  const { plan, digest, basis } = job;
  const report: RunReport = { missingAccess: [], ...resultsOf(answered ?? declined(plan), plan, digest, basis) };

  const draw = (page: Page): void => {
    if (!options.dryRun && job.plan.items.length > 0) page.topMargin();
    drawResults(page, report, job, session.cloud);
    if (options.every === undefined) drawNextStep(page, report, job, options);
  };
  // One document to a line, so that a reader can take each round as it comes.
  if (options.every !== undefined && options.output === 'json') context.terminal.write(`${jsonText(report)}\n`);
  else printReport(context, options, { type: 'results', data: report, basis, nouns: session.cloud }, draw);
  if (options.output !== 'table') context.terminal.tell((page) => drawCaveats(page, report));

  const isFailure = (result: Result): boolean => wentWrong(result) || (job.isTargeted && result.outcome === 'skipped');
  const isClean = basis.complete && !report.stopped && !report.journalError && !report.results.some(isFailure);
  return isClean ? EXIT.done : EXIT.failed;
}

/** For a suggested command, which would be braked without them. */
export function machineLimitFlags({ maxMachines }: WriteOptions): string[] {
  return maxMachines === undefined ? [] : ['--max-machines', String(maxMachines)];
}

async function rehearse(
  context: Context,
  session: Session,
  { plan, approval }: Job,
): Promise<SweepReport & Pick<RunReport, 'missingAccess'>> {
  const { signal } = context;
  const missingAccess = await session.missingAccess(plan, signal);
  const report = await session.rehearse(plan, { approval, signal, onEvent: followSweep(context, plan) });
  return { ...report, missingAccess };
}

/** Nothing if the user declines. */
async function apply(
  context: Context,
  session: Session,
  options: JobOptions,
  job: Job,
): Promise<SweepReport | undefined> {
  const { terminal, signal } = context;
  const { plan, digest } = job;
  const brake = await session.inspect(plan, signal);
  const mustAsk = !options.yes && plan.items.length > 0;
  const approval: Approval | undefined = mustAsk ? await confirm(context, session, job, brake) : job.approval;
  if (!approval) return undefined;

  const refusals = unapproved(plan, brake, approval);
  const items = plan.items.filter((item) => !refusals.has(item));
  if (options.yes && items.length > 0)
    terminal.tell((page) => page.text(`About to ${describeWork(session, job, items)}.`));

  const onStop = (): void =>
    terminal.tell((page) =>
      page.text('Stopping: nothing more is sent. Waiting for replies; Ctrl-C again exits at once.'),
    );
  signal.addEventListener('abort', onStop);
  try {
    return await session.apply(plan, {
      approval,
      digest,
      signal,
      wait: options.wait,
      onEvent: followSweep(context, plan),
    });
  } finally {
    signal.removeEventListener('abort', onStop);
  }
}

function declined({ items, skipped }: Plan): SweepReport {
  const results = items.map((item): Result => ({
    ...refOf(item),
    outcome: 'skipped',
    refused: true,
    reason: 'It was not confirmed, so nothing was sent.',
  }));
  return { version: 1, dryRun: false, stopped: false, results: [...results, ...skipped] };
}

function drawNextStep(page: Page, { results }: RunReport, { plan, realCommand }: Job, options: JobOptions): void {
  const has = (...outcomes: Result['outcome'][]): boolean => results.some(({ outcome }) => outcomes.includes(outcome));
  if (plan.items.length === 0 && plan.skipped.some(({ refused }) => !refused))
    page.suggestion('See why', narrowedCommandFor(options, 'scan'));
  if (has('would-delete', 'would-repair')) page.suggestion('Do it', realCommand);
  if (has('deleted', 'repaired')) page.suggestion('See the record', 'flotsam history last');
}
