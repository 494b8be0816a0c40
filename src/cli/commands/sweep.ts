import { newSweepId, openPlan, parseDuration, runRounds, type Scanned, type Session } from '../../app/index.ts';
import { UserError } from '../../common/errors.ts';
import { isoTime, SECOND } from '../../common/time.ts';
import type { Plan } from '../../engine/sweep/plan.ts';
import { flagsOf } from '../../report/next-steps.ts';
import { carryOut, machineLimitFlags } from '../carry-out.ts';
import { assertCanWrite } from '../confirm.ts';
import type { Context } from '../context.ts';
import { EXIT, type ExitCode } from '../exit.ts';
import { failureDocument, tellFailure } from '../failure.ts';
import type { WriteOptions } from '../options.ts';
import { printRound } from '../round.ts';
import { connectArguments, scanTarget, withSession } from '../session.ts';
import { narrowedCommandFor } from '../suggest.ts';

const MIN_INTERVAL_MS = SECOND;

interface SweepOptions extends WriteOptions {
  save?: string;
  plan?: string;
  digest?: string;
  wait?: boolean;
  every?: string;
}

export default async function sweep(context: Context, options: SweepOptions): Promise<ExitCode> {
  const intervalMs = intervalOf(options);
  const saved = await savedPlanOf(options);
  assertCanWrite(context, options);
  if (intervalMs !== undefined) return sweepRepeatedly(context, options, intervalMs);
  return withSession(context, options, async (session) => {
    if (saved) session.assertTargetOf(saved);
    return sweepOnce(context, session, options, await scanTarget(context, session, options), saved);
  });
}

async function sweepOnce(
  context: Context,
  session: Session,
  options: SweepOptions,
  scanned: Scanned,
  saved?: Plan,
): Promise<ExitCode> {
  const { save, maxMachines, wait, yes: isUnattended } = options;
  let proposal = await session.plan(
    saved ? { type: 'file', plan: saved, scanned, isUnattended } : { type: 'sweep', scanned, wait, isUnattended },
  );
  if (save !== undefined) {
    proposal = await session.savePlan(proposal, save);
    context.terminal.tell((page) => page.text(`Saved the plan to ${save}.`));
  }

  const planFile = save ?? options.plan;
  const carriedOver = [
    ...(planFile === undefined ? [] : ['--plan', planFile, '--digest', proposal.digest]),
    ...machineLimitFlags(options),
    ...flagsOf(options, ['wait', 'allKinds']),
  ];
  return carryOut(context, session, options, {
    proposal,
    approval: { maxMachines },
    realCommand: narrowedCommandFor(options, 'sweep', ...carriedOver),
    roundId: options.every === undefined ? undefined : newSweepId(),
  });
}

/** Returns the exit code of the last round. */
async function sweepRepeatedly(context: Context, options: SweepOptions, intervalMs: number): Promise<ExitCode> {
  const { terminal } = context;
  let code: ExitCode = EXIT.failed;
  await runRounds(...connectArguments(context, options), {
    intervalMs,
    async run(session) {
      const scanned = await scanTarget(context, session, options);
      code = await sweepOnce(context, session, options, scanned);
      return scanned;
    },
    onFailure(error) {
      const problem = tellFailure(context, error);
      printRound(context, options, { id: newSweepId(), document: failureDocument(context, options, problem) });
      code = EXIT.failed;
    },
    isOver: async () => (await terminal.drain()) !== undefined,
    onPause: (until) =>
      terminal.tell((page) => page.text(`Next round at ${isoTime(until)}. Ctrl-C stops.`, { tone: 'dim' })),
  });
  return code;
}

async function savedPlanOf({ plan: path, digest }: SweepOptions): Promise<Plan | undefined> {
  if (path === undefined) {
    if (digest === undefined) return undefined;
    throw new UserError('input', '--digest checks a saved plan, and none was given.', 'Add --plan FILE.');
  }
  return openPlan(path, digest);
}

function intervalOf({ every, plan, save, yes, dryRun }: SweepOptions): number | undefined {
  if (every === undefined) return undefined;
  const intervalMs = parseDuration('--every', every);
  if (intervalMs < MIN_INTERVAL_MS) throw new UserError('input', '--every must be 1s or more.', 'Try --every 5m.');
  if (plan !== undefined || save !== undefined) {
    throw new UserError('input', '--every makes a new plan for each round.', 'Leave out --plan and --save.');
  }
  if (!yes && !dryRun)
    throw new UserError('input', '--every does not ask before each round.', 'Add --yes, or --dry-run.');
  return intervalMs;
}
