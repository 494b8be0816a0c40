import { idKey, refOf } from '../../common/ids.ts';
import { valueOf } from '../../engine/model/facts.ts';
import { leftovers, type ResourceReport } from '../../engine/scan/report.ts';
import { planTeardown, type Plan } from '../../engine/sweep/plan.ts';
import type { StoredResult } from '../../engine/sweep/result.ts';
import type { CloudTeardown } from '../../providers/teardown.ts';
import type { Scanned } from '../scan/scanner.ts';

/** Plans all that the cluster left and that can go. Whatever else it left is skipped, each with its reason. */
export function planLeftovers({ report, scan }: Scanned, cluster: string, cloud: CloudTeardown, wait?: boolean): Plan {
  const doubtAbout = ({ id }: ResourceReport): string | undefined => {
    const source = scan.judgements.get(idKey(id))?.kind.candidates;
    const item = source && valueOf(scan.facts.byId(source, id));
    return item && cloud.doubtAbout?.(item, cluster);
  };
  const left = leftovers(report);
  const plan = planTeardown(
    report,
    left.filter((each) => doubtAbout(each) === undefined),
    { wait },
  );

  const skipped = new Map(plan.skipped.map((result) => [idKey(result.id), result]));
  const skip = (resource: ResourceReport): StoredResult => {
    const { id, verdict, reason, pending } = resource;
    const result: StoredResult = skipped.get(idKey(id)) ?? { ...refOf(resource), outcome: 'skipped', verdict, reason };
    const doubt = verdict === 'review' || pending ? doubtAbout(resource) : undefined;
    if (doubt) return { ...result, reason: doubt, fix: 'If nobody wants it, delete it by its own name.' };
    return { ...result, retryAt: pending?.notBefore };
  };
  // What goes with a machine shares its fate.
  const accounted = new Set([...plan.items, ...left.flatMap(({ takes }) => takes)].map(({ id }) => idKey(id)));
  return { ...plan, skipped: left.filter(({ id }) => !accounted.has(idKey(id))).map(skip) };
}
