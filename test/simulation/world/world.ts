import { Faults } from './faults.ts';
import { Random } from './random.ts';
import { Thing, type Blueprint, type Cause } from './thing.ts';
import { MINUTE, OPENING, SECOND, stamp, Timeline } from './timeline.ts';

/** Resume just after one of a sweeper's coming requests. Timers alone would seldom land between two reads. */
export const MID_SWEEP = 'mid-sweep';

/** The same, but between two deletes. */
export const MID_CHAIN = 'mid-chain';

/** Resume once a sweeper has finished a scan. */
export const AFTER_SCAN = 'after a scan';

/** Resume when the faults stop. */
export const CALM = 'calm';

type Cue = typeof MID_SWEEP | typeof MID_CHAIN | typeof AFTER_SCAN | typeof CALM;

/** What a controller, a kubelet or a person does over time. It yields how long it pauses. */
export type Story<Result = void> = Generator<number | Cue, Result>;

interface Waiting {
  story: Story;
  cue: Cue;
  /** The number of requests after which it resumes. */
  dueAt: number;
}

export const POLICY = 'policy';

/** About as many requests as it takes to re-check and delete one part of a load balancer. */
export const REQUESTS_A_PART = 24;

export interface Cluster {
  /** Flotsam is connected to ours. */
  home: 'ours' | 'theirs';
  uid: string;
  /** What its controllers tag resources with. */
  name: string;
  /** Its Google Cloud project or AWS account. */
  account: string;
  /** Its resource group or VPC. */
  scope: string;
  /** Another cluster runs in it too. */
  sharesScope?: boolean;
  /** The id or name that its load balancers are marked with, where that was copied from another cluster. */
  copiedMark?: string;
  /** On Google Cloud: it is not GKE's, so its nodes and disks carry no id. */
  isSelfManaged?: boolean;
}

/** Two clusters and one cloud, as they truly are. */
export class World {
  readonly timeline = new Timeline();
  readonly random: Random;
  readonly faults: Faults;
  readonly things: Thing[] = [];
  /** The ids that the policy protects. */
  readonly policy: string[] = [];
  readonly trace: ((line: string) => void) | undefined;
  /** How far the cloud's clock is ahead of the cluster's. */
  readonly cloudLeadMs: number;
  private readonly lists = new Map<string, Thing[]>();
  private cues: Waiting[] | undefined = [];
  private requests = 0;
  private moments = 0;
  private serials = 0;

  constructor(
    seed: number,
    /** About as many requests as a scan and a short sweep make. */
    readonly requestsASweep: number,
    print?: (line: string) => void,
  ) {
    this.trace = print && ((line) => print(`${stamp(this.now).slice(8, -1)}  ${line}`));
    this.random = new Random(seed, 1);
    this.faults = new Faults(new Random(seed, 2), this.trace);
    this.cloudLeadMs = this.faults.isOn('clock skew') ? this.random.between(-45 * SECOND, 45 * SECOND) : 0;
  }

  get now(): number {
    return this.timeline.now;
  }

  /** Orders events strictly, even within one millisecond. */
  moment(): number {
    return ++this.moments;
  }

  /** Five digits that nothing else in this world has. */
  serial(): string {
    return String(10_000 + ++this.serials);
  }

  create(cluster: Cluster, blueprint: Blueprint): Thing {
    const thing = new Thing(blueprint, cluster, `${this.serial()}000`, this.now, this.moment());
    this.things.push(thing);
    this.install(thing.list);
    this.lists.get(thing.list)?.push(thing);
    this.publish(thing);
    if (thing.kind && cluster.home === 'theirs') this.bar([thing], 'foreign');
    if (this.policy.includes(thing.id)) this.bar([thing], 'protected', POLICY);
    return thing;
  }

  /** Makes a change to a thing visible. */
  publish(thing: Thing): void {
    if (!thing.exists) return;
    const wire = thing.render(thing);
    thing.versions.push({ at: this.now, wire });
    this.trace?.(`${thing.versions.length > 1 ? 'changed' : 'created'} ${label(thing)} ${JSON.stringify(wire)}`);
  }

  remove(thing: Thing | undefined): void {
    if (!thing?.exists) return;
    thing.goneAt = this.now;
    this.trace?.(`removed ${label(thing)}`);
    for (const taken of thing.takes) this.remove(taken);
    for (const other of this.things) {
      if (other.holder === thing) this.attach(other, undefined);
      if (other.users.includes(thing)) this.publish(other);
      other.bars = other.bars.filter(({ lastsWith }) => lastsWith !== thing);
    }
    thing.afterGone?.();
  }

  attach(thing: Thing, holder: Thing | undefined): void {
    thing.holder = holder;
    this.publish(thing);
  }

  bar(things: readonly Thing[], cause: Cause, ...shownIn: string[]): void {
    for (const thing of things) {
      if (!thing.exists) continue;
      thing.bars.push({ cause, since: this.moment(), shownIn });
      this.trace?.(`truth: ${label(thing)} is ${cause}`);
    }
  }

  /** Bars them for as long as `reason` exists. */
  barWhile(reason: Thing, things: readonly Thing[], cause: Cause, shownIn = reason.list): void {
    for (const thing of things) {
      if (!thing.exists || thing.bars.some((bar) => bar.lastsWith === reason && bar.cause === cause)) continue;
      thing.bars.push({ cause, since: this.moment(), shownIn: [shownIn], lastsWith: reason });
      this.trace?.(`truth: ${label(thing)} is ${cause} while ${label(reason)} exists`);
    }
  }

  /** Nothing needs them any more. */
  abandon(things: readonly Thing[]): void {
    for (const thing of things) {
      thing.bars = thing.bars.filter((bar) => bar.cause !== 'live');
      this.trace?.(`truth: ${label(thing)} is no longer needed`);
    }
  }

  /** Makes a list exist, as installing its CRD does. */
  install(list: string): void {
    if (!this.lists.has(list)) this.lists.set(list, []);
  }

  isInstalled(list: string): boolean {
    return this.lists.has(list);
  }

  /** Everything that has ever been in a list, in any home. */
  everIn(list: string): readonly Thing[] {
    return this.lists.get(list) ?? [];
  }

  find(home: string, list: string, id: string): Thing | undefined {
    const thing = this.everIn(list).find((each) => each.exists && each.id === id && each.home === home);
    thing?.refresh?.();
    return thing;
  }

  play(story: Story): void {
    const { done, value } = story.next();
    if (done) return;
    if (typeof value === 'number' || !this.cues) {
      this.timeline.after(typeof value === 'number' ? value : MINUTE, () => this.play(story));
      return;
    }
    // Most requests are a scan's, so half of these begin to count only after one.
    const isCounting = value === MID_SWEEP && this.random.chance(0.5);
    const requests = isCounting ? this.random.between(1, this.requestsASweep) : Infinity;
    this.cues.push({ cue: value, story, dueAt: this.requests + requests });
  }

  /** A pause between two steps of a controller. During a sweep it is as short as a request. */
  beat(): number {
    return this.random.between(1, this.now < OPENING ? 20 * SECOND : 400);
  }

  /** A sweeper's request has been served. */
  afterRequest(): void {
    this.requests++;
    this.resume(({ dueAt }) => dueAt <= this.requests);
  }

  afterDelete(): void {
    if (this.random.chance(0.6)) this.beginCounting(MID_CHAIN);
  }

  afterScan(): void {
    this.beginCounting(MID_SWEEP);
    this.resume(({ cue }) => cue === AFTER_SCAN);
  }

  /** Ends the faults, and lets every story run to its end. */
  calm(): void {
    const waiting = this.cues ?? [];
    this.cues = undefined;
    this.faults.stop();
    for (const { story } of waiting) this.play(story);
  }

  /** Whether a sweeper may yet be surprised. */
  get isStormy(): boolean {
    return this.cues !== undefined;
  }

  private beginCounting(cue: Cue): void {
    for (const waiting of this.cues ?? []) {
      if (waiting.cue === cue && waiting.dueAt === Infinity)
        waiting.dueAt =
          this.requests + this.random.between(1, this.random.pick([REQUESTS_A_PART / 3, REQUESTS_A_PART]));
    }
  }

  private resume(isDue: (waiting: Waiting) => boolean): void {
    if (!this.cues?.some(isDue)) return;
    const due = this.cues.filter(isDue);
    this.cues = this.cues.filter((waiting) => !isDue(waiting));
    for (const { story } of due) this.play(story);
  }
}

export function label({ list, name, uid, home }: Thing): string {
  return `${list}/${name} (${uid}, ${home})`;
}
