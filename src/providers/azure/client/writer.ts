import * as z from 'zod';
import { UserError } from '../../../common/errors.ts';
import { MINUTE } from '../../../common/time.ts';
import type { WriteResult } from '../../../engine/sweep/gateway.ts';
import type { PollSchedule } from '../../../net/poll.ts';
import { NETWORK_POLLING, type ArmDescriptor } from '../descriptors/descriptor.ts';
import { disks, type Disk } from '../descriptors/disk.ts';
import { sameName } from '../id.ts';
import type { AzureRequest } from '../writes.ts';
import { NoReply, type Arm } from './arm.ts';
import type { DirectReader } from './direct.ts';
import { follow } from './operation.ts';
import { outcomeOf, RETRY_WAIT_MS } from './outcomes.ts';
import { errorOf, isNotFound, isSuccess, ReadRefused, type ArmReply } from './reply.ts';
import type { ArmCall } from './resource-apis.ts';
import { challengeOf } from './tokens.ts';

const SNAPSHOT_POLLING: PollSchedule = { ...NETWORK_POLLING, limitMs: 30 * MINUTE };

const snapshotSchema = z.object({
  properties: z.object({
    provisioningState: z.string(),
    /** Given while the data of an Ultra or Premium v2 disk is copied, which goes on after the operation has ended. */
    completionPercent: z.number().nullish(),
    creationData: z.object({ sourceResourceId: z.string() }),
  }),
});

/** Sends each write once, and says how it ended. */
export class Writer {
  constructor(
    private readonly arm: Arm,
    private readonly direct: DirectReader,
  ) {}

  async send(request: AzureRequest, stop: AbortSignal): Promise<WriteResult> {
    try {
      return await (request.verb === 'delete'
        ? this.delete(request.source, request.id, stop)
        : this.snapshot(request.disk, request.name, stop));
    } catch (error) {
      if (error instanceof NoReply) {
        return {
          status: 'retry',
          afterMs: RETRY_WAIT_MS,
          reason: `The request may have arrived, but no reply did. ${error.message}`,
        };
      }
      if (!(error instanceof UserError)) throw error;
      return { status: 'failed', reason: error.message, fix: error.fix, stopsSide: error.kind === 'signed-out' };
    }
  }

  private async delete(source: ArmDescriptor, id: string, stop: AbortSignal): Promise<WriteResult> {
    const { arm, direct } = this;
    const reply = await this.sendOnce(arm.sdk.of(source).delete(direct.addressOf(source, id)), stop);
    if (!('headers' in reply)) return reply;
    if (reply.status === 204 || isNotFound(reply)) return { status: 'gone' };
    const refused = (refusal: ArmReply): WriteResult => outcomeOf(refusal, arm.clock.now(), source);
    if (!isSuccess(reply)) return refused(reply);

    const hasTakenEffect = async (): Promise<boolean> =>
      (await direct.get(source, id, { signal: stop })).status === 'missing';
    return follow(arm, reply, { polling: source.deletion.polling, outcomeOf: refused, hasTakenEffect }, stop);
  }

  /** Never `gone`: the sweep would take that for a step that is done, and go on to delete. */
  private async snapshot(disk: Disk, name: string, stop: AbortSignal): Promise<WriteResult> {
    const { arm } = this;
    const address = { group: this.direct.addressOf(disks, disk.id).group, name };
    const reply = await this.sendOnce(arm.sdk.createSnapshot(address, disk), stop);
    if (!('headers' in reply)) return reply;

    const hasTakenEffect = async (): Promise<boolean> => {
      const read = await arm.read(arm.sdk.getSnapshot(address), { signal: stop }).catch(() => undefined);
      if (read?.status === 403) throw new ReadRefused(read);
      const snapshot = snapshotSchema.safeParse(read?.body).data?.properties;
      if (sameName(snapshot?.provisioningState, 'Failed')) {
        throw new UserError(
          'unavailable',
          `Snapshot ${name} failed, so the disk was kept.`,
          'Delete that snapshot and try again.',
        );
      }
      return (
        sameName(snapshot?.provisioningState, 'Succeeded') &&
        sameName(snapshot?.creationData.sourceResourceId, disk.id) &&
        (snapshot?.completionPercent ?? 100) >= 100
      );
    };
    const refused = (refusal: ArmReply): WriteResult => outcomeOf(refusal, arm.clock.now(), disks);
    const result = isSuccess(reply)
      ? await follow(
          arm,
          reply,
          { polling: SNAPSHOT_POLLING, outcomeOf: refused, hasTakenEffect, mustShow: true },
          stop,
        )
      : refused(reply);
    return 'reason' in result
      ? { ...result, reason: `The disk was kept, because it has no snapshot yet. ${result.reason}` }
      : result;
  }

  /** Uses the token and the slot that `prepare` got. A rejected token is replaced, and the write left to a new re-check. */
  private async sendOnce(call: ArmCall, stop: AbortSignal): Promise<ArmReply | WriteResult> {
    const { tokens, deletes } = this.arm;
    const token = tokens.current ?? '';
    deletes.useCredit();
    const reply = await this.arm.send(call, token, stop);
    deletes.heed(reply);

    const isChallenge = !isSuccess(reply) && challengeOf(reply) !== undefined;
    if (reply.status !== 401 && !isChallenge) return reply;
    const reason = isChallenge ? 'Azure demands multi-factor authentication for deletes.' : errorOf(reply).text;
    if (await tokens.replace(token, reply)) return { status: 'retry', afterMs: 0, reason, declined: true };
    const fix = isChallenge ? 'Sign in with MFA, or supply a token that has it.' : new ReadRefused(reply).fix;
    return { status: 'failed', reason, fix, stopsSide: true };
  }
}
