import { idKey, type ResourceRef } from '../../common/ids.ts';
import { counted } from '../../common/text.ts';
import { infoOf, type KindInfo } from '../../engine/model/kind.ts';
import { assertSameTarget } from '../../engine/model/target.ts';
import type { ScanReport } from '../../engine/scan/report.ts';
import { assertDigest, planDigest } from '../../engine/sweep/plan-digest.ts';
import { planSweep, planTargeted, type Plan } from '../../engine/sweep/plan.ts';
import { withoutLaterKinds } from '../../engine/sweep/released-kinds.ts';
import { readPlan } from '../../files/plan-file.ts';
import { basisOf, onlyItems, withoutChains, type ScanBasis } from '../../report/documents.ts';
import { planRepair } from '../lifecycle/repair.ts';
import type { Scanned, Scanner } from '../scan/scanner.ts';
import { among, resourcesWithIds } from '../scan/select.ts';
import { Teardown } from '../teardown/teardown.ts';
import type { Diagnosed } from './background.ts';
import { RecentScan } from './recent-scan.ts';

interface FromScan {
  scanned: Scanned;
  /** Nobody will be asked, so a kind that came with an upgrade goes only if it was asked for. */
  isUnattended?: boolean;
}

export type PlanRequest =
  /** Every orphan of the report, or those among `ids`. With `wait`, also what only has to outlast its grace. */
  | ({ type: 'sweep'; ids?: readonly string[]; wait?: boolean } & FromScan)
  /** Resources picked one by one, `review` ones included. */
  | { type: 'delete'; scanned: Scanned; ids: readonly string[] }
  | { type: 'repair'; name: string }
  /** All that a retired cluster left. */
  | { type: 'teardown'; scanned: Scanned; wait?: boolean }
  /** A saved plan, less what the kinds and the narrowing of the scan leave out. */
  | ({ type: 'file'; plan: Plan } & Partial<FromScan>);

/** A plan that is ready to be confirmed, with all that it was made from. It grants nothing. */
export interface Proposal {
  purpose: PlanRequest['type'];
  plan: Plan;
  /** Of the plan as it was reviewed, of which `plan` may be only a part. */
  digest: string;
  basis?: ScanBasis;
  /** Set when the digest covers items that are not shown. */
  hiddenItems?: string;
  /** Every kind that a plan for the target can hold, repairs included. */
  kinds: KindInfo[];
  recentScan: RecentScan;
  /** What a diagnosis has found, for the journal. */
  diagnosed?: Diagnosed;
  teardown?: Teardown;
}

export async function propose(scanner: Scanner, request: PlanRequest, signal?: AbortSignal): Promise<Proposal> {
  const proposal = (plan: Plan, scanned?: Scanned, report = scanned?.report): Proposal => ({
    purpose: request.type,
    plan,
    digest: planDigest(plan),
    basis: report && basisOf(report),
    kinds: [...new Set([...scanner.connection.kinds, ...scanner.plannableKinds])].map(infoOf),
    recentScan: new RecentScan(scanner, scanned),
  });
  const limited = (plan: Plan, { scanned, isUnattended }: Partial<FromScan>): Proposal => {
    const { kinds = [], allKinds } = scanner.options;
    const allowed = isUnattended && !allKinds ? withoutLaterKinds(plan, kinds) : { plan, notices: [] };
    const report = scanned && { ...scanned.report, notices: [...scanned.report.notices, ...allowed.notices] };
    return proposal(allowed.plan, scanned, report);
  };

  switch (request.type) {
    case 'sweep': {
      const { scanned, ids, wait } = request;
      const { resources } = scanned.report;
      return limited(planSweep(wholeReportOf(scanned), ids ? among(resources, ids) : resources, { wait }), request);
    }
    case 'delete': {
      const { scanned, ids } = request;
      return proposal(planTargeted(wholeReportOf(scanned), resourcesWithIds(scanned.report, ids)), scanned);
    }
    case 'repair': {
      const { plan, scanned, diagnosed } = await planRepair(scanner, request.name, signal);
      return proposal(plan, scanned, diagnosed);
    }
    case 'teardown': {
      const { scanned } = request;
      const { teardown, plan, notices } = await Teardown.plan(scanner, request, signal);
      return { ...proposal(plan, scanned, { ...scanned.report, notices }), teardown };
    }
    case 'file': {
      const { plan: saved, scanned } = request;
      assertSameTarget(saved.target, scanner.target);
      const plan = narrowSaved(saved, scanner, scanned);
      return { ...limited(plan, request), digest: planDigest(saved), hiddenItems: describeHidden(saved, plan) };
    }
  }
}

/** The proposal with only these items. Whatever the ids name, it can only get smaller. */
export function shrink(proposal: Proposal, ids: readonly string[] | undefined): Proposal {
  return { ...proposal, plan: onlyItems(proposal.plan, ids) };
}

/** Given a digest, refuses any plan but the one that has it. */
export async function openPlan(path: string, digest?: string): Promise<Plan> {
  const plan = await readPlan(path);
  if (digest !== undefined) assertDigest(plan, digest);
  return plan;
}

function wholeReportOf({ narrowed, report }: Scanned): ScanReport {
  return narrowed?.wholeReport ?? report;
}

function narrowSaved(plan: Plan, { options, kinds }: Scanner, scanned: Scanned | undefined): Plan {
  const ids = scanned?.narrowed && new Set(scanned.report.resources.map(({ id }) => idKey(id)));
  const keep = (item: ResourceRef): boolean =>
    (!options.kinds?.length || kinds.some(({ name }) => name === item.kind)) && (ids?.has(idKey(item.id)) ?? true);
  return { ...withoutChains(plan, (item) => !keep(item)), skipped: plan.skipped.filter(keep) };
}

/** Whoever approves the digest approves the whole file. */
function describeHidden(saved: Plan, shown: Plan): string | undefined {
  const count = saved.items.length - shown.items.length;
  return count > 0
    ? `The options leave out ${counted(count, 'resource')} of the saved plan, which its digest covers too.`
    : undefined;
}
