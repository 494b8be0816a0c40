import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Reply } from '../http/messages.ts';
import { parseJson } from '../json.ts';
import { computeResource } from './builders.ts';
import { computeError, notFoundText } from './errors.ts';
import { operationReply } from './operations.ts';
import { pathOf } from './resources.ts';
import type { ComputeState } from './state.ts';

const requestSchema = z.object({
  name: z.string().regex(/^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/),
  sourceDisk: z.string(),
  description: z.string().optional(),
});
const NEXT_STATUS: Record<string, string | undefined> = { CREATING: 'UPLOADING', UPLOADING: 'READY' };

/** Its operation ends before the snapshot holds the data. */
export function createSnapshot(state: ComputeState, project: string, body: string): Reply {
  const asked = requestSchema.safeParse(parseJson(body)).data;
  if (!asked) return computeError('invalid');
  if (state.deniedPermissions.has('compute.disks.createSnapshot'))
    return computeError('forbidden', `Required 'compute.disks.createSnapshot' permission for '${asked.sourceDisk}'`);
  const disk = state.resources.get(pathOf(asked.sourceDisk));
  if (!disk) return computeError('notFound', notFoundText(asked.sourceDisk));
  const target = {
    ...computeResource('snapshots', asked.name, { project, ageMs: 0 }),
    description: asked.description,
    status: 'CREATING',
    sourceDisk: disk.selfLink,
    sourceDiskId: disk.id,
    diskSizeGb: disk.sizeGb,
  };
  if (state.resources.has(pathOf(target))) return computeError('alreadyExists');
  state.resources.set(pathOf(target), target);

  const startedAtMs = Date.now();
  const name = `operation-${startedAtMs}-${randomUUID().slice(0, 23)}`;
  const path = `projects/${project}/global/operations/${name}`;
  const operation = { name, path, target, startedAtMs, endsAtMs: startedAtMs, isDone: true };
  state.operations.push(operation);
  return operationReply({ ...operation, isDone: false });
}

/** A snapshot moves on to its next status each time that it is read. */
export function readSnapshot(state: ComputeState, path: string): Reply {
  const snapshot = state.resources.get(path);
  if (!snapshot) return computeError('notFound', notFoundText(path));
  state.resources.set(path, { ...snapshot, status: NEXT_STATUS[String(snapshot.status)] ?? snapshot.status });
  return { status: 200, body: snapshot };
}
