import { messageOf } from '../../common/errors.ts';
import { isoTime } from '../../common/time.ts';
import { gatewayFor, type Clock } from '../model/ports.ts';
import { backupMade, type Gateways, type SendResult } from './gateway.ts';
import type { Journal } from './journal.ts';
import type { Clearance } from './recheck.ts';

export interface DoorContext {
  gateways: Gateways;
  journal: Journal;
  clock: Clock;
  /** After this fires no request leaves. */
  stopSending: AbortSignal;
  /** After this fires, requests in flight are no longer waited for. */
  stopWaiting: AbortSignal;
  /** Told when a reply could not be journaled. The reply is still returned, because it is true. */
  onJournalError(error: unknown): void;
}

/** The only way out for a write: journal the intent, send it once while it is fresh, journal the reply. */
export class Door {
  private readonly spent = new WeakSet<Clearance>();

  constructor(private readonly context: DoorContext) {}

  /** Throws, having sent nothing, if the intent cannot be journaled. */
  async pass(clearance: Clearance, { isLastTry = false } = {}): Promise<SendResult> {
    if (this.spent.has(clearance)) throw new Error('A clearance is good for one request.');
    this.spent.add(clearance);

    const { journal, clock } = this.context;
    const { item, write, evidence, states } = clearance;
    await journal.append({
      type: 'intent',
      at: isoTime(clock.now()),
      id: item.id,
      write: write.summary,
      evidence,
      ...states,
    });

    const sent = await this.send(clearance);
    const reason = 'reason' in sent ? sent.reason : undefined;
    // Not left to the result, which a crash during the delete would lose.
    const backup = backupMade(write, sent);
    try {
      await journal.append({
        type: 'reply',
        at: isoTime(clock.now()),
        id: item.id,
        status: sent.status,
        reason,
        backup,
      });
      const failure =
        sent.status === 'failed' || sent.status === 'kept' || (isLastTry && sent.status === 'retry')
          ? clearance.toRecordFailure(sent.reason, clock.now())
          : undefined;
      if (failure) await this.pass(failure);
    } catch (error) {
      this.context.onJournalError(error);
    }
    return sent;
  }

  private async send(clearance: Clearance): Promise<SendResult> {
    const { gateways, clock, stopSending, stopWaiting } = this.context;
    // Checked after the journal write, because a slow disk ages evidence too.
    if (stopSending.aborted || !clearance.isFresh(clock.now())) return { status: 'not-sent' };
    try {
      return await gatewayFor(clearance.write.side, gateways).sendWrite(clearance, stopWaiting);
    } catch (error) {
      return { status: 'failed', reason: messageOf(error), fix: 'Scan to see whether it is still there.' };
    }
  }
}
