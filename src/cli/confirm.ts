import { isTargeted, type Proposal, type Session } from '../app/index.ts';
import { groupBy } from '../common/collections.ts';
import { UserError } from '../common/errors.ts';
import { counted, listed } from '../common/text.ts';
import { formatDuration, SECOND } from '../common/time.ts';
import type { Approval } from '../engine/sweep/approval.ts';
import type { PlanItem } from '../engine/sweep/plan.ts';
import { withCommands } from '../report/documents.ts';
import { withSnapshots } from '../report/views/backups.ts';
import { describeKeptBySnapshot, planView, type PlanView } from '../report/views/plan.ts';
import { countByKind, describeTarget } from '../report/wording.ts';
import type { Context } from './context.ts';
import type { WriteOptions } from './options.ts';
import { drawProblems } from './views/common.ts';
import { drawEffects, drawPlanItems } from './views/plan.ts';
import { drawStaying } from './views/teardown.ts';

/** A shorter run is not worth a forecast. */
const MIN_FORECAST_MS = 10 * SECOND;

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
  given: Approval,
): Promise<Approval | undefined> {
  const { terminal, signal } = context;
  const { plan, kinds, teardown, basis = {} } = proposal;
  const { review } = await session.confirmation(proposal, given, signal);
  terminal.tell((page) => {
    if (proposal.purpose === 'repair') for (const item of plan.items) page.text(item.reason);
    else drawPlanItems(page, plan.items);
    if (!teardown) return;
    drawStaying(page, withCommands(plan.skipped, proposal.basis));
    drawProblems(page, basis);
  });
  const named = isTargeted(proposal) ? await askForNames(context, review, given, proposal) : given;
  const approval = named && (isTargeted(proposal) ? await offerSnapshot(context, session, proposal, named) : named);
  if (!approval) return undefined;

  const { refusals, canSnapshot, snapshotCosts } = await session.confirmation(proposal, approval, signal);
  const items = plan.items.filter((item) => !refusals.has(item));
  // The engine will refuse every item, so there is nothing to ask.
  if (items.length === 0 && !teardown) return approval;
  const view = planView(approval.snapshotFirst ? withSnapshots(items, snapshotCosts) : items, kinds);
  terminal.tell((page) => {
    page.topMargin();
    for (const alike of groupBy([...refusals], ([, refusal]) => JSON.stringify(refusal)).values()) {
      const [[, { reason, fix }]] = alike;
      page.warning(`Skipping ${listed(alike.map(([{ name }]) => name))}. ${reason}`, fix);
    }
    if (items.length === 0) return;
    page.text(describeWork(session, view), { tone: 'bold' });
    const copied = approval.snapshotFirst ? canSnapshot.filter((item) => !refusals.has(item)) : [];
    if (copied.length > 0) page.text(`Snapshots ${countByKind(copied, kinds)} first.`, { indent: 2 });
    drawEffects(page, view);
    const forecastMs = session.estimateMs(items);
    if (forecastMs >= MIN_FORECAST_MS) page.text(`Takes about ${formatDuration(forecastMs)}.`, { indent: 2 });
    page.suggestion('Plan digest', proposal.digest);
    const undoing = copied.length > 0 ? 'Only what has a snapshot can be brought back.' : 'This cannot be undone.';
    page.text(`Each is checked again just before its request is sent. ${undoing}`);
  });
  if (items.length === 0) return undefined;
  const work = `${view.verb} ${counted(items.length, 'resource')}?`;
  if (teardown) {
    const typed = await terminal.ask(`${work} Type the cluster's name, ${teardown.cluster}, to go on:`, signal);
    return typed === teardown.cluster ? { ...approval, confirmedCluster: typed } : undefined;
  }
  const answer = await terminal.ask(`${work} [y/N]`, signal);
  return /^y(es)?$/i.test(answer ?? '') ? approval : undefined;
}

/** Says what is about to go, where nobody is asked. */
export async function announce(
  { terminal, signal }: Context,
  session: Session,
  proposal: Proposal,
  approval: Approval,
): Promise<void> {
  const { refusals } = await session.confirmation(proposal, approval, signal);
  const items = proposal.plan.items.filter((item) => !refusals.has(item));
  if (items.length === 0) return;
  terminal.tell((page) => {
    // The results repeat them, too late for Ctrl-C.
    if (proposal.teardown) for (const notice of proposal.basis?.notices ?? []) page.warning(notice);
    page.text(describeWork(session, planView(items, proposal.kinds)));
  });
}

function describeWork({ target, cloud }: Session, { verb, what }: PlanView): string {
  return `About to ${verb.toLowerCase()} ${what} in ${describeTarget(target, cloud)}.`;
}

async function askForNames(
  { terminal, signal }: Context,
  review: readonly PlanItem[],
  approval: Approval,
  { teardown }: Proposal,
): Promise<Approval | undefined> {
  const confirmedNames = [...(approval.confirmedNames ?? [])];
  // One name confirms everything that bears it, as a Service's NEG in each zone does.
  for (const [name, { length }] of groupBy(review, (item) => item.name)) {
    if (confirmedNames.includes(name)) continue;
    const question =
      length === 1
        ? `${name} needs review. Type its name to go on:`
        : `${length} resources named ${name} need review. Type that name to go on with all ${length}:`;
    const ofDisk = `${name} may hold data. Type its name to delete it, or nothing to keep it:`;
    const typed = await terminal.ask(teardown && length === 1 ? ofDisk : question, signal);
    if (typed === undefined) return undefined;
    if (typed === name) confirmedNames.push(name);
  }
  return { ...approval, confirmedNames };
}

async function offerSnapshot(
  { terminal, signal }: Context,
  session: Session,
  proposal: Proposal,
  approval: Approval,
): Promise<Approval | undefined> {
  const confirmation = await session.confirmation(proposal, approval, signal);
  const items = confirmation.canSnapshot.filter((item) => !confirmation.refusals.has(item));
  if (approval.snapshotFirst || items.length === 0) return approval;
  for (const line of describeKeptBySnapshot(confirmation)) terminal.tell((page) => page.text(line));
  const answer = await terminal.ask(`Snapshot ${countByKind(items, proposal.kinds)} first? [Y/n]`, signal);
  return answer === undefined ? undefined : { ...approval, snapshotFirst: !/^no?$/i.test(answer) };
}
