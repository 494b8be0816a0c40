import type { Session } from '../app/index.ts';
import { unapproved, type Approval } from '../engine/sweep/approval.ts';
import type { MachineLimitFacts } from '../engine/sweep/machine-limit.ts';
import { UserError } from '../common/errors.ts';
import type { KindInfo } from '../engine/model/kind.ts';
import type { Plan, PlanItem } from '../engine/sweep/plan.ts';
import { counted, listed } from '../common/text.ts';
import { formatDuration, SECOND } from '../common/time.ts';
import { countByKind, describeTarget } from '../report/wording.ts';
import type { Context } from './context.ts';
import type { WriteOptions } from './options.ts';
import { drawEffects, drawPlanItems } from './views/plan.ts';

/** A shorter run is not worth a forecast. */
const MIN_FORECAST_MS = 10 * SECOND;

export interface Proposal {
  plan: Plan;
  /** Of the plan, or of the saved one that the options have narrowed. */
  digest: string;
  kinds: readonly KindInfo[];
  isRepair?: boolean;
  /** What the options have approved already. */
  approval: Approval;
  /** The user named each resource. Only then can one that needs review go, and a skip is a failure. */
  isTargeted: boolean;
}

/** Refuses, before anything is contacted, a run that could never be confirmed. */
export function assertCanWrite({ terminal }: Context, { from, dryRun, yes }: WriteOptions): void {
  if (from)
    throw new UserError(
      'input',
      '--from is read-only, so nothing was deleted.',
      'Use scan, or connect to the cluster.',
    );
  if (dryRun || yes || terminal.isInteractive) return;
  throw new UserError(
    'input',
    'There is no terminal to ask at, so nothing was deleted.',
    'See what would happen with --dry-run, then add --yes.',
  );
}

/** Shows the plan and asks. Nothing if the user declines. */
export async function confirm(
  context: Context,
  session: Session,
  proposal: Proposal,
  brake: MachineLimitFacts,
): Promise<Approval | undefined> {
  const { terminal, signal } = context;
  const { plan, kinds } = proposal;
  terminal.tell((page) => {
    if (proposal.isRepair) for (const item of plan.items) page.text(item.reason);
    else drawPlanItems(page, plan.items);
  });
  const approval = proposal.isTargeted ? await askAboutEach(context, proposal, brake) : proposal.approval;
  if (!approval) return undefined;

  const refusals = unapproved(plan, brake, approval);
  const items = plan.items.filter((item) => !refusals.has(item));
  // The engine will refuse every item, so there is nothing to ask.
  if (items.length === 0) return approval;

  terminal.tell((page) => {
    page.topMargin();
    const causes = new Map([...refusals.values()].map(({ reason, fix }) => [reason, fix]));
    for (const [reason, fix] of causes) page.warning(reason, fix);
    page.text(`About to ${describeWork(session, proposal, items)}.`, { tone: 'bold' });
    drawEffects(page, items, kinds);
    const forecastMs = session.estimateMs({ ...plan, items });
    if (forecastMs >= MIN_FORECAST_MS) page.text(`Takes about ${formatDuration(forecastMs)}.`, { indent: 2 });
    page.suggestion('Plan digest', proposal.digest);
    page.text('Each is checked again just before its request is sent. This cannot be undone.');
  });
  const answer = await terminal.ask(
    `${proposal.isRepair ? 'Repair' : 'Delete'} ${counted(items.length, 'resource')}? [y/N]`,
    signal,
  );
  return /^y(es)?$/i.test(answer ?? '') ? approval : undefined;
}

/** `delete 435 NICs in cluster prod, subscription …`. */
export function describeWork(session: Session, { kinds, isRepair }: Proposal, items: readonly PlanItem[]): string {
  const work = isRepair ? `repair ${listed(items.map(({ name }) => name))}` : `delete ${countByKind(items, kinds)}`;
  return `${work} in ${describeTarget(session.target, session.cloud)}`;
}

/** Has the name of each `review` item typed, and offers a snapshot where there is data. */
async function askAboutEach(
  { terminal, signal }: Context,
  proposal: Proposal,
  brake: MachineLimitFacts,
): Promise<Approval | undefined> {
  const { plan, kinds, approval } = proposal;
  const confirmedNames = [...(approval.confirmedNames ?? [])];
  for (const { name, verdict } of plan.items) {
    if (verdict !== 'review' || confirmedNames.includes(name)) continue;
    const typed = await terminal.ask(`${name} needs review. Type its name to go on:`, signal);
    if (typed === undefined) return undefined;
    if (typed === name) confirmedNames.push(name);
  }

  const refusals = unapproved(plan, brake, { ...approval, confirmedNames });
  const withData = plan.items.filter(
    (item) => !refusals.has(item) && kinds.some((kind) => kind.name === item.kind && kind.canSnapshot),
  );
  if (approval.snapshotFirst || withData.length === 0) return { ...approval, confirmedNames };
  const answer = await terminal.ask(`Snapshot ${countByKind(withData, kinds)} first? [Y/n]`, signal);
  return answer === undefined ? undefined : { ...approval, confirmedNames, snapshotFirst: !/^no?$/i.test(answer) };
}
