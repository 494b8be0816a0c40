import * as z from 'zod';
import { MINUTE, SECOND } from '../../../common/time.ts';
import { pollUntilDone, type PollSchedule } from '../../../net/poll.ts';
import type { Address } from '../address.ts';
import type { GcpConnection } from './connection.ts';

/** Most operations end within seconds. */
const UNTIL_DONE: PollSchedule = { firstWaitMs: SECOND / 10, maxWaitMs: 5 * SECOND, limitMs: 5 * MINUTE };

export const operationSchema = z.object({
  name: z.string().regex(/^[\w-]+$/),
  status: z.string(),
  targetId: z.string().optional(),
  httpErrorStatusCode: z.number().optional(),
  httpErrorMessage: z.string().optional(),
  error: z
    .object({ errors: z.object({ code: z.string(), message: z.string().optional() }).array().default([]) })
    .optional(),
});

export type Operation = z.output<typeof operationSchema>;

interface Watch {
  /** Of the resource. Its operations are in the same zone or region, or global like it. */
  address: Address;
  /** Some roles may write a resource but not read operations. The resource itself then tells. */
  hasTakenEffect: () => Promise<boolean>;
}

/** The operation once it is DONE. Nothing if it was not seen to end. */
export async function waitForOperation(
  connection: GcpConnection,
  first: Operation,
  { address, hasTakenEffect }: Watch,
  signal: AbortSignal,
): Promise<Operation | undefined> {
  if (first.status === 'DONE') return first;
  const path = `projects/${address.project}/${address.location}/operations/${first.name}`;
  let operation = first;
  const check = async (): Promise<'done' | 'signed-out' | undefined> => {
    const reply = await connection.read({ path, signal });
    if (!reply.ok && reply.signedOut) return 'signed-out';
    if (reply.ok) operation = operationSchema.safeParse(reply.body).data ?? operation;
    return (reply.ok ? operation.status === 'DONE' : await hasTakenEffect()) ? 'done' : undefined;
  };
  return (await pollUntilDone({ check }, UNTIL_DONE, connection.clock, signal)) === 'done' ? operation : undefined;
}
