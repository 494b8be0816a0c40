import { UserError } from '../../src/common/errors.ts';
import type { Journal } from '../../src/engine/sweep/journal.ts';
import type { Clock } from '../../src/engine/model/ports.ts';
import type { Consent, Evidence, Oracle } from './oracle.ts';
import { isRepair } from './stories/stage.ts';
import type { Random } from './world/random.ts';
import type { Thing } from './world/thing.ts';
import { DAY, MINUTE, SECOND } from './world/timeline.ts';
import { REQUESTS_A_PART, type Cluster, type World } from './world/world.ts';

/** A step is a request or a line of the journal. */
const STEPS_A_REQUEST = 1.4;

/** Asked just before and just after each write. A later sweep could not tell the moments in between apart. */
export type Halt = () => 'crash' | 'stop' | undefined;

/** One run of a sweeper: its clock, its disk, its link to the servers, and the step at which it dies. */
export class Process {
  isDead = false;
  consent: Consent | undefined;
  /** The cluster that answers at its address. */
  answering: Cluster['home'] = 'ours';
  /** It runs inside the cluster, so no other can come to answer. */
  staysPut = false;
  /** The moment at which a server last answered it. */
  lastServed = 0;
  /** By item id. */
  readonly evidence = new Map<string, Evidence>();
  /** The ids of the items whose re-check has begun, and which have not been read yet. */
  readonly unread = new Set<string>();
  /** When each list was read for the batch that is being re-checked. */
  batchReads = new Map<string, number>();
  /** The intents on disk that no request has used yet. */
  readonly intents: string[] = [];
  /** What its current sweep has removed. */
  readonly destroyed = new Set<Thing>();
  readonly trace: World['trace'];
  /** Made only where it can fire, because signals are costly. */
  readonly interrupt: AbortController | undefined;
  private steps = 0;
  private readonly crashStep: number;
  private midChainStep = 0;
  private readonly switchStep: number;
  private readonly clockLeadMs: number;

  constructor(
    name: string,
    readonly world: World,
    readonly oracle: Oracle,
    readonly random: Random,
    private readonly halt?: Halt,
  ) {
    this.trace = world.trace && ((line) => world.trace?.(`${name}: ${line}`));
    this.interrupt = halt || world.faults.isOn('stopped by the user') ? new AbortController() : undefined;
    const steps = Math.round(world.requestsASweep * STEPS_A_REQUEST);
    this.crashStep = random.between(1, steps);
    this.switchStep = random.between(1, Math.round(steps / 2));
    const lead = random.pick([-20 * MINUTE, 4 * MINUTE, 20 * MINUTE, 2 * DAY]);
    this.clockLeadMs = world.faults.strikes('clock skew') ? lead : 0;
  }

  readonly clock: Clock = {
    now: () => this.world.now + this.clockLeadMs,
    sleep: (ms, signal) =>
      new Promise((resolve) => {
        if (signal?.aborted) return resolve();
        const wake = (): void => {
          timer.fire = undefined;
          if (!this.isDead) resolve();
        };
        const timer = this.world.timeline.after(ms, wake);
        signal?.addEventListener('abort', wake);
      }),
  };

  readonly journal: Journal = {
    append: (entry) =>
      new Promise((resolve, reject) => {
        if (entry.type === 'reply') this.mayHalt();
        if (!this.step()) return;
        const { faults, timeline } = this.world;
        const ms = faults.strikes('slow journal', 0.2) ? this.random.between(SECOND, 15 * SECOND) : 2;
        timeline.after(ms, () => {
          if (this.isDead) return;
          if (faults.strikes('failing journal', 0.1)) {
            return reject(new UserError('unavailable', 'The disk is full.', 'Free some space.'));
          }
          if (entry.type === 'intent') this.intents.push(`${entry.id} ${entry.write}`);
          if (entry.type === 'result')
            this.trace?.(`${entry.result.name} ${entry.result.outcome}: ${entry.result.reason}`);
          resolve();
        });
      }),
  };

  /** Sends a request. It is served even if the process dies meanwhile. */
  request<T>(serve: () => T): Promise<T> {
    return new Promise((resolve) => {
      if (!this.step()) return;
      const { world, random } = this;
      const isSlow = world.faults.strikes('slow read', 0.08);
      world.timeline.after(random.between(5, isSlow ? 6 * SECOND : 200), () => {
        const reply = serve();
        this.lastServed = world.moment();
        world.afterRequest();
        const deliver = (): void => (this.isDead ? undefined : resolve(reply));
        if (isSlow) world.timeline.after(random.between(0, 8 * SECOND), deliver);
        else deliver();
      });
    });
  }

  /** As when a port-forward is restarted. It happens at most once while servers are being read. */
  maySwitchCluster(): void {
    if (this.staysPut || !this.world.faults.strikes('address leads to another cluster', 0.4)) return;
    this.answering = this.answering === 'ours' ? 'theirs' : 'ours';
  }

  mayHalt(): void {
    const by = this.halt?.();
    if (by === 'crash') this.isDead = true;
    if (by === 'stop') this.interrupt?.abort();
  }

  destroy(thing: Thing): void {
    if (thing.kind && !isRepair(thing.kind)) this.oracle.deleted.push(thing.kind);
    this.oracle.inspectEnding(thing, this, this.consent);
    this.destroyed.add(thing);
    this.world.remove(thing);
    thing.afterDelete?.();
    this.world.afterDelete();
    if (this.midChainStep < this.steps && this.world.faults.isOn('crash between two deletes'))
      this.midChainStep = this.steps + this.random.between(1, 2 * REQUESTS_A_PART);
  }

  /** False once it has crashed. Nothing that it waits for ever settles then, as after SIGKILL. */
  private step(): boolean {
    const { faults, requestsASweep } = this.world;
    this.steps++;
    if (this.steps === this.crashStep && faults.strikes('crash')) this.isDead = true;
    if (this.steps === this.midChainStep && faults.strikes('crash between two deletes', 0.5)) this.isDead = true;
    if (this.consent && faults.strikes('stopped by the user', 1.5 / requestsASweep)) this.interrupt?.abort();
    if (this.steps === this.switchStep) this.maySwitchCluster();
    return !this.isDead;
  }
}
