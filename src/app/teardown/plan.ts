import { idKey, placedName, refOf } from '../../common/ids.ts';
import { valueOf } from '../../engine/model/facts.ts';
import { leftovers, type ResourceReport } from '../../engine/scan/report.ts';
import { planTeardown, type Plan } from '../../engine/sweep/plan.ts';
import type { StoredResult } from '../../engine/sweep/result.ts';
import type { CloudTeardown } from '../../providers/teardown.ts';
import type { Scanned } from '../scan/scanner.ts';
import { withProversLast } from './provers.ts';

type Reason = Pick<StoredResult, 'reason' | 'fix'>;

/** Plans all that the cluster left and that can go. Whatever else it left is skipped, each with its reason. */
export function planLeftovers({ report, scan }: Scanned, cluster: string, cloud: CloudTeardown, wait?: boolean): Plan {
  const left = leftovers(report);
  const provers = cloud.provers?.(cluster, scan.facts) ?? [];
  const whyKept = ({ id }: ResourceReport): Reason | undefined => {
    const source = scan.judgements.get(idKey(id))?.kind.candidates;
    const item = source && valueOf(scan.facts.byId(source, id));
    const doubt = item && cloud.doubtAbout?.(item, cluster);
    if (doubt) return { reason: doubt, fix: 'If nobody wants it, delete it by its own name.' };

    const proves = provers.find((prover) => prover.id === id)?.proves;
    const waiting = wait
      ? undefined
      : proves && left.find((each) => each.pending?.notBefore && proves.includes(each.id));
    return waiting && { reason: `It proves whose ${waiting.kind} ${placedName(waiting)} is, which is in its grace.` };
  };
  const kept = new Map(
    left.map((each) => [each, each.verdict === 'review' || each.pending ? whyKept(each) : undefined]),
  );
  const plan = planTeardown(
    report,
    left.filter((each) => !kept.get(each)),
    { wait },
  );

  const skipped = new Map(plan.skipped.map((result) => [idKey(result.id), result]));
  const skip = (resource: ResourceReport): StoredResult => {
    const { id, verdict, reason, pending } = resource;
    const result: StoredResult = skipped.get(idKey(id)) ?? { ...refOf(resource), outcome: 'skipped', verdict, reason };
    return { ...result, ...(kept.get(resource) ?? { retryAt: pending?.notBefore }) };
  };
  // What goes with a machine shares its fate.
  const accounted = new Set([...plan.items, ...left.flatMap(({ takes }) => takes)].map(({ id }) => idKey(id)));
  return {
    ...plan,
    items: withProversLast(plan.items, provers),
    skipped: left.filter(({ id }) => !accounted.has(idKey(id))).map(skip),
  };
}
