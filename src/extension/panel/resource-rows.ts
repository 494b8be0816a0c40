import { patchOf } from '../../common/list-patch.ts';
import type { ResourceReport } from '../../engine/scan/report.ts';
import type { Cause } from '../../lifecycle/diagnosis.ts';
import { CHUNK_ITEMS } from '../../protocol/chunks.ts';
import { causesById } from '../cause-ids.ts';
import type { Outbox } from './outbox.ts';
import { resourceRow } from './rows.ts';

/** A row is a fifth of a resource, so this is as much as one chunk from the server. */
const MAX_PATCH_STEPS = 5 * CHUNK_ITEMS;

interface Listed {
  resources: readonly ResourceReport[];
  causes: readonly Cause[];
}

/** Sends the rows of `now`. Given what the page has, only those that differ, if they are few. */
export function sendResources(outbox: Outbox, now: Listed, before?: Listed): void {
  if (now.resources === before?.resources && now.causes === before.causes) return;
  if (before && sendPatch(outbox, now, before)) return;
  const causeOf = new Map<string, string>();
  for (const [id, { resourceIds }] of causesById(now.causes))
    outbox.prepare(resourceIds, (resourceId) => causeOf.set(resourceId, id));
  outbox.sendList('resources', now.resources, (resource) => resourceRow(resource, causeOf.get(resource.id)));
}

function sendPatch(outbox: Outbox, now: Listed, before: Listed): boolean {
  const [causesNow, causesBefore] = [causesById(now.causes), causesById(before.causes)];
  const [was, is] = [membersOfChanged(causesBefore, causesNow), membersOfChanged(causesNow, causesBefore)];
  const indexes = new Map(before.resources.map((resource, index) => [resource, index]));
  const patch = patchOf(
    now.resources,
    (resource) => (was.get(resource.id) === is.get(resource.id) ? indexes.get(resource) : undefined),
    (resource) => resource,
  );
  if (patch.length > MAX_PATCH_STEPS) return false;

  const causeOf = new Map<string, string | undefined>(
    patch.flatMap((step) => (Array.isArray(step) ? [] : [[step.id, undefined]])),
  );
  for (const [id, { resourceIds }] of causesNow)
    for (const resourceId of resourceIds) if (causeOf.has(resourceId)) causeOf.set(resourceId, id);
  outbox.sendPatch(
    'resources',
    patch.map((step) => (Array.isArray(step) ? step : resourceRow(step, causeOf.get(step.id)))),
  );
  return true;
}

/** By resource, the id of its cause, for the causes that `others` does not have just so. */
function membersOfChanged(causes: ReadonlyMap<string, Cause>, others: ReadonlyMap<string, Cause>): Map<string, string> {
  const changed = [...causes].filter(([id, cause]) => others.get(id) !== cause);
  return new Map(changed.flatMap(([id, { resourceIds }]) => resourceIds.map((member) => [member, id] as const)));
}
