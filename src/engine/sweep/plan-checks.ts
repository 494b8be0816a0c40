// A plan is a file that anybody can edit, and people approve it by its names. One that misleads is refused whole.

import { UserError } from '../../common/errors.ts';
import { idKey, type ResourceRef } from '../../common/ids.ts';
import { lastSegment } from '../../common/text.ts';
import type { Scan } from '../scan/scan.ts';
import type { Plan, PlanItem } from './plan.ts';
import { isReleasedKind } from './released-kinds.ts';

/** What is wrong with a plan by itself, to follow a colon. */
export function contradictionIn({ items, skipped }: Plan): string | undefined {
  const skippedIds = new Set(skipped.map(({ id }) => idKey(id)));
  const plannedIds = new Set(items.map(({ id }) => idKey(id)));
  const seen = new Set<string>();
  for (const item of items) {
    const key = idKey(item.id);
    if (seen.has(key)) return `it lists ${item.id} twice`;
    if (skippedIds.has(key)) return `it lists ${item.id} both to delete and as skipped`;
    const later = item.after?.find((id) => plannedIds.has(idKey(id)) && !seen.has(idKey(id)));
    if (later !== undefined) return `it has ${item.id} wait for ${later}, which does not come before it`;
    seen.add(key);
    // The ids of these kinds end in their names, which can be checked even of a resource that no scan lists.
    const misnamed = [item, ...item.takes].find(
      ({ kind, id, name }) => isReleasedKind(kind) && idKey(lastSegment(id)) !== idKey(name),
    );
    if (misnamed) return `it gives the name ${misnamed.name} to ${misnamed.id}`;
  }
  return undefined;
}

/** Call it before anything is shown or journaled. A resource that has merely changed is left to the re-check. */
export function assertTruthful(plan: Plan, scan: Scan): void {
  const fault = contradictionIn(plan) ?? falsehoodIn(plan.items, scan);
  if (fault) throw new UserError('input', `Cannot use the plan: ${fault}. Nothing was deleted.`, 'Make a new plan.');
}

function falsehoodIn(items: readonly PlanItem[], { judgements, kinds }: Scan): string | undefined {
  const byUid = new Map([...judgements.values()].map(({ resource }) => [resource.uid, resource]));
  const isRepair = (kind: string): boolean => kinds.some((each) => each.isRepair && each.name === kind);
  for (const item of items) {
    const judgement = judgements.get(idKey(item.id));
    const real = judgement?.resource ?? byUid.get(item.uid);
    // A scan holds one judgement for an object, which may be the subject of several repairs.
    const kind = real && (isRepair(item.kind) || isRepair(real.kind)) ? real.kind : item.kind;
    const [fault] = [
      real && difference({ ...item, kind }, real),
      ...item.takes.map((taken) => {
        const isSame = ({ id, uid }: ResourceRef): boolean =>
          idKey(id) === idKey(taken.id) || (uid !== undefined && uid === taken.uid);
        const realTaken = judgement?.takes?.find(isSame);
        return realTaken && difference(taken, realTaken);
      }),
    ].filter(Boolean);
    if (fault) return fault;
  }
  return undefined;
}

function difference(claimed: ResourceRef, real: ResourceRef): string | undefined {
  if (idKey(claimed.id) !== idKey(real.id))
    return `it gives ${real.name} the id ${claimed.id}, and its id is ${real.id}`;
  if (claimed.kind !== real.kind) return `it calls ${real.name} ${claimed.kind}, and its kind is ${real.kind}`;
  if (idKey(claimed.name) !== idKey(real.name)) return `it gives the name ${claimed.name} to ${real.name}`;
  return undefined;
}
