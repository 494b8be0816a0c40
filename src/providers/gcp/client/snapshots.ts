// A disk's snapshot: done only once Compute Engine shows it READY, and as made from this very disk.
import * as z from 'zod';
import { MINUTE, SECOND } from '../../../common/time.ts';
import type { WriteResult } from '../../../engine/sweep/gateway.ts';
import { pollUntilDone, type PollSchedule } from '../../../net/poll.ts';
import type { SnapshotRequest } from '../disk/snapshot.ts';
import type { GcpConnection } from './connection.ts';
import { resultOfRefusal } from './deletion.ts';
import { operationSchema, waitForOperation } from './operations.ts';

const UNTIL_READY: PollSchedule = { firstWaitMs: SECOND / 10, maxWaitMs: 10 * SECOND, limitMs: 30 * MINUTE };

const snapshotSchema = z.object({ status: z.string(), sourceDiskId: z.string().optional() });

export async function takeSnapshot(
  connection: GcpConnection,
  request: SnapshotRequest,
  signal: AbortSignal,
): Promise<WriteResult> {
  const result = (await start(connection, request, signal)) ?? (await follow(connection, request, signal));
  return 'reason' in result
    ? { ...result, reason: `The disk was kept, because it has no snapshot yet. ${result.reason}` }
    : result;
}

/** Nothing once there is a snapshot of that name to wait for, be it an earlier run's. */
async function start(
  connection: GcpConnection,
  { snapshotOf, snapshot }: SnapshotRequest,
  signal: AbortSignal,
): Promise<WriteResult | undefined> {
  const { name, project } = snapshot;
  const sourceDisk = snapshotOf.address.id;
  const body = { name, sourceDisk, description: `Made by Flotsam before deleting ${sourceDisk}` };
  const reply = await connection.send({ method: 'POST', path: `projects/${project}/global/snapshots`, body, signal });
  if (!reply.ok) return reply.reason === 'alreadyExists' ? undefined : resultOfRefusal(reply);

  const operation = operationSchema.safeParse(reply.body).data;
  // Without the right to read operations, the snapshot itself tells.
  const watch = { address: snapshot, hasTakenEffect: () => Promise.resolve(true) };
  const ended = operation && (await waitForOperation(connection, operation, watch, signal));
  const [error] = ended?.error?.errors ?? [];
  if (!error || error.code === 'RESOURCE_ALREADY_EXISTS') return undefined;
  return {
    status: 'failed',
    reason: `Snapshot ${name} failed: ${error.message ?? error.code}`,
    fix: 'Mend that, and try again.',
  };
}

async function follow(
  connection: GcpConnection,
  { snapshotOf, snapshot: { id, name } }: SnapshotRequest,
  signal: AbortSignal,
): Promise<WriteResult> {
  const unusable = (problem: string): WriteResult => ({
    status: 'failed',
    reason: `Snapshot ${name} ${problem}.`,
    fix: 'Once no snapshot has that name, try again.',
  });
  const check = async (): Promise<WriteResult | undefined> => {
    const reply = await connection.read({ path: id, signal });
    if (!reply.ok && reply.reason === 'notFound') return unusable('was not made, or has been deleted');
    if (!reply.ok) return reply.isTransient || reply.status === undefined ? undefined : resultOfRefusal(reply);
    const { status, sourceDiskId } = snapshotSchema.safeParse(reply.body).data ?? {};
    if (status === 'FAILED' || status === 'DELETING') return unusable(`is ${status}`);
    if (status !== 'READY') return undefined;
    return sourceDiskId === snapshotOf.uid ? { status: 'done' } : unusable('was made from another disk');
  };
  const result = await pollUntilDone({ check }, UNTIL_READY, connection.clock, signal);
  return result ?? { status: 'deferred', afterMs: MINUTE, reason: `Snapshot ${name} has not been seen to be READY.` };
}
