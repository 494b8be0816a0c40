import { Faults } from './faults.ts';
import { Random } from './random.ts';
import { Thing, type Blueprint, type Cause } from './thing.ts';
import { MINUTE, OPENING, SECOND, stamp, Timeline } from './timeline.ts';

/** Resume just after one of a sweeper's coming requests. Timers alone would seldom land between two reads. */
export const MID_SWEEP = 'mid-sweep';

/** What a controller, a kubelet or a person does over time. It yields how long it pauses. */
export type Story<Result = void> = Generator<number | typeof MID_SWEEP, Result>;

export const POLICY = 'policy';

/** About as many requests as a scan and its sweep make. */
const MAX_CUE_REQUESTS = 36;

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
  private cues: { dueAt: number; story: Story }[] | undefined = [];
  private requests = 0;
  private moments = 0;
  private serials = 0;

  constructor(seed: number, print?: (line: string) => void) {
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
    const thing = new Thing(blueprint, `${this.serial()}000`, this.now, this.moment());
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
    for (const held of this.things) if (held.holder === thing) this.attach(held, undefined);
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
    if (value !== MID_SWEEP) this.timeline.after(value, () => this.play(story));
    else if (this.cues) this.cues.push({ story, dueAt: this.requests + this.random.between(1, MAX_CUE_REQUESTS) });
    else this.timeline.after(MINUTE, () => this.play(story));
  }

  /** A pause between two steps of a controller. During a sweep it is as short as a request. */
  beat(): number {
    return this.random.between(1, this.now < OPENING ? 20 * SECOND : 400);
  }

  /** A sweeper's request has been served. */
  afterRequest(): void {
    this.requests++;
    if (!this.cues?.some((cue) => cue.dueAt <= this.requests)) return;
    const due = this.cues.filter((cue) => cue.dueAt <= this.requests);
    this.cues = this.cues.filter((cue) => cue.dueAt > this.requests);
    for (const { story } of due) this.play(story);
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
}

export function label({ list, name, uid, home }: Thing): string {
  return `${list}/${name} (${uid}, ${home})`;
}
