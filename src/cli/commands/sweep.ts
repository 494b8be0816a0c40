import { parseDuration, readPlan, writePlan, type Session } from '../../app/index.ts';
import { UserError } from '../../common/errors.ts';
import { assertDigest, planDigest } from '../../engine/sweep/plan-digest.ts';
import { planSweep, shrinkPlan, type Plan } from '../../engine/sweep/plan.ts';
import { withoutLaterKinds } from '../../engine/sweep/released-kinds.ts';
import type { ScanReport } from '../../engine/scan/report.ts';
import { idKey, type ResourceRef } from '../../engine/model/resource.ts';
import { assertSameTarget } from '../../engine/model/target.ts';
import { counted } from '../../common/text.ts';
import { SECOND } from '../../common/time.ts';
import { machineLimitFlags, carryOut } from '../carry-out.ts';
import { assertCanWrite } from '../confirm.ts';
import type { Context } from '../context.ts';
import type { ExitCode } from '../exit.ts';
import type { WriteOptions } from '../options.ts';
import { repeat } from '../repeat.ts';
import { scanTarget, withSession } from '../session.ts';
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
  const round = (session: Session): Promise<ExitCode> => sweepOnce(context, session, options, saved);
  return intervalMs === undefined ? withSession(context, options, round) : repeat(context, options, intervalMs, round);
}

async function sweepOnce(context: Context, session: Session, options: SweepOptions, saved?: Plan): Promise<ExitCode> {
  if (saved) assertSameTarget(saved.target, session.target);
  const { whole, chosen } = await scanTarget(context, session, options);
  const asked = saved ? narrowPlan(saved, chosen, options) : planSweep(whole, chosen.resources, { wait: options.wait });
  const isScripted = options.yes && !options.allKinds;
  const { plan, notices } = isScripted ? withoutLaterKinds(asked, options.kind ?? []) : { plan: asked, notices: [] };
  const { save, maxMachines } = options;
  if (save !== undefined) {
    await writePlan(save, plan);
    context.terminal.tell((page) => page.text(`Saved the plan to ${save}.`));
  }

  const planFile = save ?? options.plan;
  // That of the file, where there is one, since it is what `--digest` will be held against.
  const digest = planDigest(save === undefined ? (saved ?? plan) : plan);
  const hidden = saved && save === undefined ? describeHidden(saved, asked) : [];
  const carriedOver = [
    ...(planFile === undefined ? [] : ['--plan', planFile, '--digest', digest]),
    ...machineLimitFlags(options),
    ...(options.wait ? ['--wait'] : []),
    ...(options.allKinds ? ['--all-kinds'] : []),
  ];
  return carryOut(context, session, options, {
    plan,
    digest,
    basis: { ...chosen, notices: [...chosen.notices, ...notices, ...hidden] },
    kinds: session.connection.kinds,
    approval: { maxMachines },
    isTargeted: false,
    realCommand: narrowedCommandFor(options, 'sweep', ...carriedOver),
  });
}

async function savedPlanOf({ plan: path, digest }: SweepOptions): Promise<Plan | undefined> {
  if (path === undefined) {
    if (digest === undefined) return undefined;
    throw new UserError('input', '--digest checks a saved plan, and none was given.', 'Add --plan FILE.');
  }
  const plan = await readPlan(path);
  if (digest !== undefined) assertDigest(plan, digest);
  return plan;
}

/** Takes out of a saved plan what the options do not ask about. */
function narrowPlan(plan: Plan, chosen: ScanReport, { kind, subnet, namespace }: SweepOptions): Plan {
  const ids = new Set(chosen.resources.map(({ id }) => idKey(id)));
  const keep = (item: ResourceRef): boolean =>
    (kind === undefined || chosen.kinds.some(({ name }) => name === item.kind)) &&
    ((subnet === undefined && namespace === undefined) || ids.has(idKey(item.id)));
  return { ...shrinkPlan(plan, keep), skipped: plan.skipped.filter(keep) };
}

/** Whoever approves the digest approves the whole file. */
function describeHidden(saved: Plan, shown: Plan): string[] {
  const count = saved.items.length - shown.items.length;
  if (count === 0) return [];
  return [`The options leave out ${counted(count, 'resource')} of the saved plan, which its digest covers too.`];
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
