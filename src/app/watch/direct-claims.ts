import { gatewayFor } from '../../engine/model/ports.ts';
import type { Reading } from '../../engine/model/source.ts';
import { nodeClaims, type NodeClaim } from '../../providers/kubernetes/sources.ts';
import type { Connection } from '../connect/connection.ts';
import { Alarm } from './alarm.ts';
import type { Pace } from './pace.ts';

/** These lists take at most one part in this many of the time, however large the cluster. */
const LIST_PARTS = 5;

interface Parts {
  pace: Pace;
  signal: AbortSignal;
  /** Asks for a round. */
  onRead(): void;
}

/** Lists the claims for an instance that names none, since a stream that is alive can still be behind. No round waits for it. */
export class DirectClaims {
  private readonly wanted = new Set<string>();
  private answers = new Map<string, Reading<NodeClaim>>();
  private readonly alarm: Alarm;

  constructor(
    private readonly connection: Connection,
    private readonly parts: Parts,
  ) {
    this.alarm = new Alarm(connection.clock, parts.signal);
  }

  /** The list that was begun for this instance, once. If there is none, it asks for one. */
  take(instanceId: string): Reading<NodeClaim> | undefined {
    const claims = this.answers.get(instanceId);
    if (this.answers.delete(instanceId)) return claims;
    this.wanted.add(instanceId);
    this.alarm.set();
    return undefined;
  }

  async run(): Promise<void> {
    const { clock } = this.connection;
    const { pace, signal } = this.parts;
    while (await this.alarm.wait(pace.pollMs)) {
      if (this.wanted.size === 0) continue;
      const [ids, startedAt] = [[...this.wanted], clock.now()];
      const claims = await this.list();
      // A list that the stop cut short has not failed.
      if (signal.aborted) return;
      this.answers = new Map(ids.map((id) => [id, claims]));
      for (const id of ids) this.wanted.delete(id);
      this.parts.onRead();
      await clock.sleep(Math.max(pace.directReadMs, (clock.now() - startedAt) * LIST_PARTS), signal);
      // A rival that the list showed may have gone since.
      this.parts.onRead();
    }
  }

  private async list(): Promise<Reading<NodeClaim>> {
    const { pace, signal } = this.parts;
    const cluster = gatewayFor(nodeClaims.side, this.connection.gateways);
    // Node 20 can collect an AbortSignal.timeout that only AbortSignal.any holds, and it then never fires.
    const overdue = new AbortController();
    const timer = setTimeout(() => overdue.abort(), pace.lookMs);
    try {
      return await cluster.listDirectly(nodeClaims, undefined, AbortSignal.any([signal, overdue.signal]));
    } finally {
      clearTimeout(timer);
    }
  }
}
