// What `sweep`, `delete`, `teardown` and `repair` share: confirm a plan, run it, report it.
import { declined, succeeded, type Proposal, type Session } from '../app/index.ts';
import type { Approval } from '../engine/sweep/approval.ts';
import type { Result, SweepEvent, SweepReport } from '../engine/sweep/result.ts';
import { resultsOf, withCommands, type PlanResults } from '../report/documents.ts';
import { withWrittenSteps } from '../report/export/written-steps.ts';
import { terminalWriter } from '../report/next-steps.ts';
import { describeSent, isWithService, resultsView } from '../report/views/results.ts';
import { announce, confirm } from './confirm.ts';
import type { Context } from './context.ts';
import { EXIT, type ExitCode } from './exit.ts';
import type { WriteOptions } from './options.ts';
import { printReport } from './output.ts';
import { printRound } from './round.ts';
import { narrowedCommandFor } from './suggest.ts';
import { followSweep } from './sweep-progress.ts';
import type { Page } from './terminal/page.ts';
import { suggestWaiting } from './views/held.ts';
import { drawInstructions } from './views/past.ts';
import { drawCaveats, drawResults } from './views/results.ts';
import { drawAftermath, drawStaying } from './views/teardown.ts';

export interface Job {
  proposal: Proposal;
  /** What the options have approved already. */
  approval: Approval;
  /** What to type to turn a dry run into the real thing. */
  realCommand: string;
  /** Set for a round of `sweep --every`. */
  roundId?: string;
}

type JobOptions = WriteOptions & { wait?: boolean };

export async function carryOut(context: Context, session: Session, options: JobOptions, job: Job): Promise<ExitCode> {
  const { terminal } = context;
  const { plan, digest, kinds, hiddenItems, teardown } = job.proposal;
  const missingAccess = options.dryRun ? await session.missingAccess(job.proposal, context.signal) : [];
  const answered = await (options.dryRun ? dryRun(context, session, job) : apply(context, session, options, job));
  if (!answered && options.output === 'table') {
    terminal.print((page) => page.text('Not confirmed, so nothing was changed.'));
    return EXIT.failed;
  }

  const scan = job.proposal.basis;
  const basis = scan && hiddenItems ? { ...scan, notices: [...scan.notices, hiddenItems] } : scan;
  const report = { ...resultsOf(answered ?? declined(plan), plan, digest, basis), missingAccess };
  const view = resultsView(report, kinds, basis);
  const skipped = withCommands(plan.skipped, basis);
  const drawLeft = (page: Page): void => {
    if (teardown) drawAftermath(page, report, skipped);
    if (job.proposal.purpose === 'delete')
      drawStaying(
        page,
        skipped.filter(({ refused }) => !refused),
        'These do not go with it:',
      );
  };
  const draw = (page: Page): void => {
    if (!options.dryRun && plan.items.length > 0) page.topMargin();
    drawResults(page, report, view, session.cloud, () => drawLeft(page));
    if (job.roundId === undefined) drawNextStep(page, report, job, options);
  };
  if (job.roundId === undefined || options.output !== 'json')
    printReport(context, options, { type: 'results', data: report, kinds, basis, nouns: session.cloud }, draw);
  if (options.output !== 'table') terminal.tell((page) => drawCaveats(page, view));
  // CSV has no place for these.
  if (options.output === 'csv') {
    for (const lines of view.instructions) terminal.tell((page) => drawInstructions(page, lines));
    if (teardown) terminal.tell(drawLeft);
  }
  if (job.roundId !== undefined) {
    const document = withWrittenSteps(report, terminalWriter(options));
    printRound(context, options, { id: job.roundId, document, report });
  }
  return succeeded(job.proposal, report) ? EXIT.done : EXIT.failed;
}

/** For a suggested command, which would exceed the limit without them. */
export function machineLimitFlags({ maxMachines }: WriteOptions): string[] {
  return maxMachines === undefined ? [] : ['--max-machines', String(maxMachines)];
}

function dryRun(context: Context, session: Session, { proposal, approval }: Job): Promise<SweepReport> {
  return session.dryRun(proposal, { approval, signal: context.signal, onEvent: followSweep(context, proposal.plan) });
}

/** Nothing if the user declines. */
async function apply(
  context: Context,
  session: Session,
  options: JobOptions,
  job: Job,
): Promise<SweepReport | undefined> {
  const { terminal, signal } = context;
  const { proposal } = job;
  const mustAsk = !options.yes && proposal.plan.items.length > 0;
  const approval = mustAsk ? await confirm(context, session, proposal, job.approval) : job.approval;
  if (!approval) return undefined;
  if (options.yes) await announce(context, session, proposal, approval);

  const latest = new Map<string, SweepEvent>();
  const showProgress = followSweep(context, proposal.plan);
  const onEvent = (event: SweepEvent): void => {
    latest.set(event.id, event);
    showProgress(event);
  };
  const onStop = (): void =>
    terminal.tell((page) => {
      page.text('Stopping: nothing more is sent. Waiting for replies; Ctrl-C again exits at once.');
      const sent = describeSent(proposal.plan.items.filter(({ id }) => isWithService(latest.get(id))));
      if (sent) page.text(sent);
    });
  signal.addEventListener('abort', onStop);
  try {
    return await session.apply(proposal, { approval, signal, wait: options.wait, onEvent, id: job.roundId });
  } finally {
    signal.removeEventListener('abort', onStop);
  }
}

function drawNextStep(
  page: Page,
  { results, ripening = [] }: PlanResults,
  { proposal: { plan, kinds, teardown }, realCommand }: Job,
  options: JobOptions,
): void {
  const has = (...outcomes: Result['outcome'][]): boolean => results.some(({ outcome }) => outcomes.includes(outcome));
  if (teardown && plan.skipped.some(({ retryAt }) => retryAt))
    page.suggestion('Wait that out, then go on', `${realCommand} --wait`);
  if (!teardown && plan.items.length === 0 && plan.skipped.some(({ refused }) => !refused))
    page.suggestion('See why', narrowedCommandFor(options, 'scan'));
  if (plan.items.length === 0 && ripening.length > 0) suggestWaiting(page, options);
  if (has('would-delete', 'would-repair')) page.suggestion('Do it', realCommand);
  const losesData = ({ kind, outcome, backup }: Result): boolean =>
    outcome === 'would-delete' && !backup && kinds.some(({ name, canBackUp }) => name === kind && canBackUp);
  if (results.some(losesData)) page.suggestion('To keep a copy', `${realCommand} --snapshot-first`);
  if (has('deleted', 'repaired')) page.suggestion('See the record', 'flotsam history last');
}
