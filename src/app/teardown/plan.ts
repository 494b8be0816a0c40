import { idKey, placedName, refOf } from '../../common/ids.ts';
import { valueOf } from '../../engine/model/facts.ts';
import { leftovers, type ResourceReport } from '../../engine/scan/report.ts';
import { planTeardown, type Plan } from '../../engine/sweep/plan.ts';
import type { StoredResult } from '../../engine/sweep/result.ts';
import type { CloudTeardown, Prover } from '../../providers/teardown.ts';
import type { Scanned } from '../scan/scanner.ts';
import { withProversLast } from './provers.ts';

/** Why a resource that could go is kept out of the plan. */
type Kept = Map<ResourceReport, Pick<StoredResult, 'reason' | 'fix'>>;

/** Plans all that the cluster left and that can go. Whatever else it left is skipped, each with its reason. */
export function planLeftovers({ report, scan }: Scanned, cluster: string, cloud: CloudTeardown, wait?: boolean): Plan {
  const left = leftovers(report);
  const provers = cloud.provers?.(cluster, scan.facts) ?? [];
  const kept: Kept = new Map();
  for (const resource of left.filter(({ verdict, pending }) => verdict === 'review' || pending)) {
    const source = scan.judgements.get(idKey(resource.id))?.kind.candidates;
    const item = source && valueOf(scan.facts.byId(source, resource.id));
    const reason = item && cloud.doubtAbout?.(item, cluster, scan.facts);
    if (reason) kept.set(resource, { reason, fix: 'If nobody wants it, delete it by its own name.' });
  }

  let plan: Plan;
  do
    plan = planTeardown(
      report,
      left.filter((each) => !kept.has(each)),
      { wait },
    );
  while (keepProver(plan, left, provers, kept));

  const skipped = new Map(plan.skipped.map((result) => [idKey(result.id), result]));
  const skip = (resource: ResourceReport): StoredResult => {
    const { id, verdict, reason, pending } = resource;
    const result: StoredResult = skipped.get(idKey(id)) ?? { ...refOf(resource), outcome: 'skipped', verdict, reason };
    return { ...result, ...(kept.get(resource) ?? { retryAt: pending?.notBefore }) };
  };
  return { ...plan, items: withProversLast(plan.items, provers), skipped: unplanned(plan, left).map(skip) };
}

/** What goes with a machine shares its fate, and is not told of by itself. */
function unplanned({ items }: Plan, left: readonly ResourceReport[]): ResourceReport[] {
  const accounted = new Set([...items, ...left.flatMap(({ takes }) => takes)].map(({ id }) => idKey(id)));
  return left.filter(({ id }) => !accounted.has(idKey(id)));
}

/** Keeps one planned prover that a later teardown will need. Returns whether there was one. */
function keepProver(plan: Plan, left: readonly ResourceReport[], provers: readonly Prover[], kept: Kept): boolean {
  const staying = unplanned(plan, left);
  for (const { id, proves } of provers) {
    const prover = left.find((each) => each.id === id && !staying.includes(each) && !kept.has(each));
    const proved = staying.find((each) => each.verdict !== 'protected' && proves.includes(each.id));
    if (!prover || !proved) continue;
    kept.set(prover, { reason: `It proves whose ${proved.kind} ${placedName(proved)} is, which stays.` });
    return true;
  }
  return false;
}
