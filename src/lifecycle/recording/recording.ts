import { groupBy } from '../../common/collections.ts';
import { machineKey } from '../../providers/kubernetes/lookups.ts';
import type { RecordingReport } from '../diagnosis.ts';
import { coverageOf, type Period } from './periods.ts';
import type { Transition } from './transitions.ts';

/** A name that is reused must not grow without end. */
const MAX_TRANSITIONS_PER_STORY = 64;

/** One object's transitions, oldest first. */
export type Life = readonly [Transition, ...Transition[]];

/** A recording as files and snapshots hold it. */
export interface StoredRecording {
  periods: Period[];
  /** Those of the stories that have a race in them. */
  races: Transition[];
  transitions: Transition[];
  problems: RecordingReport['problems'];
}

export function lastOf(life: Life): Transition {
  return life.at(-1) ?? life[0];
}

export function stepOf(life: readonly Transition[], step: Transition['step']): Transition | undefined {
  return life.find((transition) => transition.step === step);
}

/** The transitions of each name. Past the limit, the name that has been quiet for longest is forgotten. */
class Stories {
  private readonly ordinary = new Map<string, Transition[]>();
  /** They have a limit of their own, so that no number of ordinary stories pushes one out. */
  private readonly kept = new Map<string, Transition[]>();
  /** By `machineKey`. */
  private readonly byMachine = new Map<string, string[]>();

  constructor(private readonly limit: number) {}

  /** False if it was known, as when two watches saw it. */
  add(name: string, transition: Transition): boolean {
    const story = this.of(name);
    const copy = story.find((known) => isCopyOf(known, transition));
    if (copy && (!copy.isInferred || transition.isInferred)) return false;
    const told = [...story.filter((known) => known !== copy), transition].sort((left, right) => left.at - right.at);
    this.put(this.isKept(name) ? this.kept : this.ordinary, name, told.slice(-MAX_TRANSITIONS_PER_STORY));
    const key = machineKey(transition.providerId);
    const names = this.namesOnMachine(key);
    if (key !== undefined && !names.includes(name)) this.byMachine.set(key, [...names, name]);
    return true;
  }

  keep(name: string): void {
    this.put(this.kept, name, [...this.of(name)]);
    this.ordinary.delete(name);
  }

  isKept(name: string): boolean {
    return this.kept.has(name);
  }

  /** Oldest first. */
  of(name: string): readonly Transition[] {
    return this.kept.get(name) ?? this.ordinary.get(name) ?? [];
  }

  /** One for each object of this kind that has had the name. */
  livesOf(name: string, kind: Transition['kind']): Life[] {
    return [...groupBy(this.of(name), (each) => (each.kind === kind ? each.uid : undefined)).values()];
  }

  names(): string[] {
    return [...this.kept.keys(), ...this.ordinary.keys()];
  }

  namesOnMachine(key: string | undefined): readonly string[] {
    return this.byMachine.get(key ?? '') ?? [];
  }

  /** Those whose story has such a transition. */
  namesWith(fits: (transition: Transition) => boolean | undefined): string[] {
    const names: string[] = [];
    for (const stories of [this.kept, this.ordinary])
      for (const [name, story] of stories) if (story.some(fits)) names.push(name);
    return names;
  }

  private put(stories: Map<string, Transition[]>, name: string, story: Transition[]): void {
    stories.delete(name);
    stories.set(name, story);
    if (stories.size > this.limit) this.forget(stories, stories.keys().next().value ?? name);
  }

  private forget(stories: Map<string, Transition[]>, name: string): void {
    for (const { providerId } of stories.get(name) ?? []) {
      const key = machineKey(providerId) ?? '';
      const others = this.namesOnMachine(key).filter((each) => each !== name);
      if (others.length > 0) this.byMachine.set(key, others);
      else this.byMachine.delete(key);
    }
    stories.delete(name);
  }
}

/** What watches have seen of one cluster. It explains what is there, and no verdict, repair or delete rests on it. */
export class Recording {
  /** With the instances that claims left. */
  readonly claims: Stories;
  /** With the Leases of their names. */
  readonly nodes: Stories;
  periods: Period[];
  readonly problems: RecordingReport['problems'];

  /** `limit` is how many stories it holds of each sort. */
  constructor(stored?: StoredRecording, limit = Infinity) {
    this.claims = new Stories(limit);
    this.nodes = new Stories(limit);
    this.periods = stored?.periods ?? [];
    this.problems = stored?.problems ?? [];
    for (const transition of stored?.races ?? []) {
      this.add(transition);
      this.keep(transition);
    }
    for (const transition of stored?.transitions ?? []) this.add(transition);
  }

  /** False if it was known. */
  add(transition: Transition): boolean {
    return this.storiesOf(transition).add(storyName(transition), transition);
  }

  /** Sets apart the story that it belongs to, and returns that. */
  keep(transition: Transition): readonly Transition[] {
    const [stories, name] = [this.storiesOf(transition), storyName(transition)];
    stories.keep(name);
    return stories.of(name);
  }

  isKept(transition: Transition): boolean {
    return this.storiesOf(transition).isKept(storyName(transition));
  }

  livesOnMachine(kind: 'claim' | 'node', providerId: string | undefined): readonly Life[] {
    const stories = kind === 'claim' ? this.claims : this.nodes;
    const key = machineKey(providerId);
    return stories
      .namesOnMachine(key)
      .flatMap((name) => stories.livesOf(name, kind))
      .filter((life) => life.some((each) => machineKey(each.providerId) === key));
  }

  /** Nothing if no watch has left anything. */
  report(): RecordingReport | undefined {
    const isEmpty = this.periods.length + this.problems.length + this.claims.names().length === 0;
    return isEmpty ? undefined : { ...coverageOf(this.periods), problems: this.problems };
  }

  private storiesOf({ kind }: Transition): Stories {
    return kind === 'claim' || kind === 'instance' ? this.claims : this.nodes;
  }
}

function storyName({ name, instance }: Transition): string {
  return instance?.claim ?? name;
}

function isCopyOf(known: Transition, other: Transition): boolean {
  if (known.uid !== other.uid || known.kind !== other.kind || known.step !== other.step) return false;
  const state = ['providerId', 'isRegistered', 'isInitialized', 'isDeleting'] as const;
  return known.step !== 'listed' || state.every((field) => known[field] === other[field]);
}
