import type { Connection } from 'vscode-languageserver/node.js';
import { planRepair, protect, readPlan, writePlan } from '../app/index.ts';
import { exceededMachineLimit, unspentAllowance } from '../engine/sweep/machine-limit.ts';
import { UserError } from '../common/errors.ts';
import { infoOf } from '../engine/model/kind.ts';
import { planDigest } from '../engine/sweep/plan-digest.ts';
import { planSweep, planTargeted, shrinkPlan, type Plan } from '../engine/sweep/plan.ts';
import type { ResourceReport, ScanReport } from '../engine/scan/report.ts';
import { idKey } from '../engine/model/resource.ts';
import { assertSameTarget } from '../engine/model/target.ts';
import { listed } from '../common/text.ts';
import type { OfPlan, PlanSubject } from '../protocol/messages.ts';
import { SWEEP_RUNNING } from '../protocol/refusals.ts';
import type { ScanBasis } from '../report/export/plan-sheet.ts';
import { serve } from './calls.ts';
import type { OpenTarget, Sessions } from './sessions.ts';

/** More than an editor has open at once, and few enough that large ones do not pile up. */
const MAX_KEPT_PLANS = 20;

/** The requests that make plans and carry them out. */
export function servePlans(connection: Connection, sessions: Sessions): void {
  const plans = new Map<string, { targetId: string; plan: Plan; digest: string }>();
  const applying = new Set<string>();

  sessions.onDidChange(() => {
    for (const [planId, { targetId }] of plans) if (!sessions.find(targetId)) plans.delete(planId);
  });

  function planFor({ targetId, planId, only }: OfPlan): Plan {
    const kept = plans.get(planId);
    if (kept?.targetId !== targetId) throw new UserError('input', 'That plan has expired.', 'Run Dry Run again.');
    const wanted = new Set(only);
    return only ? shrinkPlan(kept.plan, (item) => wanted.has(item.id)) : kept.plan;
  }

  serve(connection, 'flotsam/plan', ({ targetId, of }, call) =>
    sessions.run(targetId, call, async (signal) => {
      const target = sessions.get(targetId);
      const { session } = target;
      const plan = await makePlan(target, of, signal);
      const digest = planDigest(plan);
      // A plan from a scan is true as it stands, so without machines it needs no further look.
      const needsLook = of.type === 'file' || session.endsMachines(plan);
      const facts = needsLook && session.connection.live ? await session.inspect(plan, signal) : undefined;
      const planId = crypto.randomUUID();
      plans.set(planId, { targetId, plan, digest });
      for (const old of [...plans.keys()].slice(0, -MAX_KEPT_PLANS)) plans.delete(old);

      const missingAccess = await session.missingAccess(plan, signal);
      const kinds = session.plannableKinds.map(infoOf);
      return {
        targetId,
        planId,
        purpose: of.type,
        plan,
        digest,
        basis: basisOf(target),
        unspentAllowance: facts ? unspentAllowance(facts) : 0,
        kinds,
        estimateMs: session.estimateMs(plan),
        missingAccess,
      };
    }),
  );

  serve(connection, 'flotsam/savePlan', async (params) => {
    const plan = planFor(params);
    await writePlan(params.path, plan);
    return { digest: planDigest(plan) };
  });

  serve(connection, 'flotsam/brake', (params, call) =>
    sessions.run(params.targetId, call, async (signal) => {
      const { session } = sessions.get(params.targetId);
      const plan = planFor(params);
      if (!session.endsMachines(plan)) return null;
      return exceededMachineLimit(plan.items, await session.inspect(plan, signal)) ?? null;
    }),
  );

  serve(connection, 'flotsam/dryRun', (params, call) =>
    sessions.run(params.targetId, call, async (signal) => {
      const target = sessions.get(params.targetId);
      const plan = planFor(params);
      await widenFor(plan, target, signal);
      // It shows what would happen once the user has typed what Apply will ask for.
      const approval = { confirmedNames: plan.items.map((item) => item.name), maxMachines: Infinity };
      return target.session.rehearse(plan, { approval, signal, onEvent: call.onEvent });
    }),
  );

  serve(connection, 'flotsam/apply', (params, call) =>
    sessions.run(params.targetId, call, async (signal) => {
      const { targetId, approval, wait } = params;
      const target = sessions.get(targetId);
      const plan = planFor(params);
      const digest = plans.get(params.planId)?.digest;
      if (applying.has(targetId)) throw new UserError(...SWEEP_RUNNING);
      applying.add(targetId);
      try {
        await widenFor(plan, target, signal);
        return await target.session.apply(plan, { approval, digest, wait, signal, onEvent: call.onEvent });
      } finally {
        applying.delete(targetId);
      }
    }),
  );

  serve(connection, 'flotsam/protect', async ({ targetId, ids }) => {
    const target = sessions.get(targetId);
    return { policyPath: (await protect(target.session, pick(shownScan(target), ids))).policy };
  });
}

async function makePlan(target: OpenTarget, subject: PlanSubject, signal: AbortSignal): Promise<Plan> {
  switch (subject.type) {
    case 'sweep': {
      const scan = shownScan(target);
      return planSweep(scan, subject.ids ? among(scan, subject.ids) : scan.resources);
    }
    case 'delete':
      return planTargeted(shownScan(target), pick(shownScan(target), subject.ids));
    case 'repair':
      return planRepair(target.session, subject.object.id ?? subject.object.name, signal);
    case 'file': {
      const plan = await readPlan(subject.path);
      assertSameTarget(plan.target, target.session.target);
      return plan;
    }
  }
}

/** A re-check takes ages from the last scan, and a diagnosis may since have scanned without the other groups. */
async function widenFor({ items }: Plan, { session, shown }: OpenTarget, signal: AbortSignal): Promise<void> {
  const lost = items.map(({ id }) => id).filter((id) => !session.lastScan?.scan.judgements.has(idKey(id)));
  if (shown && among(shown, lost).length > 0) await session.scan({ wide: true, signal });
}

function basisOf({ shown, session }: OpenTarget): ScanBasis | undefined {
  const report = shown ?? session.lastScan?.report;
  if (!report) return undefined;
  const { complete, sources, coverage, notices, summary, target } = report;
  return { complete, sources, coverage, notices, summary, target };
}

function shownScan({ shown, label }: OpenTarget): ScanReport {
  if (!shown) throw new UserError('input', `${label} has not been scanned.`, 'Run Flotsam: Scan.');
  return shown;
}

function among({ resources }: ScanReport, ids: readonly string[]): ResourceReport[] {
  const keys = new Set(ids.map(idKey));
  return resources.filter(({ id }) => keys.has(idKey(id)));
}

/** Each of the resources that the user picked, or an error. */
function pick(scan: ScanReport, ids: readonly string[]): ResourceReport[] {
  const found = among(scan, ids);
  const keys = new Set(found.map(({ id }) => idKey(id)));
  const lost = ids.filter((id) => !keys.has(idKey(id)));
  if (lost.length > 0) throw new UserError('input', `The last scan did not find ${listed(lost)}.`, 'Scan again.');
  return found;
}
