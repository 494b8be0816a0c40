import type { Cluster } from './world.ts';

/**
 * - `live`: something needs it.
 * - `data`: it holds data, or runs a workload, that somebody wants.
 * - `protected`: a keep mark or a policy entry covers it.
 * - `foreign`: it is not this cluster's.
 */
export type Cause = 'live' | 'data' | 'protected' | 'foreign';

/** A true reason why a thing must not be deleted. Stories set these; no rule can see them. */
export interface Bar {
  cause: Cause;
  /** The moment from which it has held. */
  since: number;
  /** The lists that together show it. None if nothing does, or if it has held from the thing's creation. */
  shownIn: readonly string[];
  /** It holds only for as long as this exists. */
  lastsWith?: Thing;
}

/**
 * - `from lists`: only a read by its id shows it.
 * - `wholly`: every read says that it does not exist.
 * - `by a proxy`: lists leave it out, and a read by its id is forbidden.
 */
export type Hiding = 'from lists' | 'wholly' | 'by a proxy';

export interface Version {
  at: number;
  /** As the API sends it. */
  wire: object;
  /** The gateway's cache of what the source's `parse` made of it. */
  parsed?: unknown;
}

export interface Blueprint {
  /** The cluster or the cloud scope that it is in. */
  home: string;
  /** The name of the list that it is in. */
  list: string;
  id: string;
  name: string;
  /** Set on what Flotsam could delete: its kind, or the repair that removes it. */
  kind?: string;
  /** Only a person may decide to delete it. */
  needsReview?: boolean;
  /** The values by which its list can be filtered to it. */
  filters?: readonly string[];
  marks?: Record<string, string>;
  finalizers?: string[];
  render(thing: Thing): object;
}

/** A cluster object or a cloud resource, with the truth about it. */
export class Thing {
  readonly home: string;
  readonly list: string;
  readonly id: string;
  readonly name: string;
  readonly render: Blueprint['render'];
  readonly filters: readonly string[];
  readonly versions: Version[] = [];
  kind: string | undefined;
  needsReview: boolean;
  /** It needs no review in a sweep that deletes one of these too. */
  goesUnaskedWith: Thing[] = [];
  /** It was made for the same owner as these, so a name that is typed for one of them confirms it. */
  ownTo: Thing[] = [];
  /** Nothing shows whose it is, so Flotsam may ask for a review. */
  isDoubtful = false;
  /** What its controller finds it by. */
  key: string | undefined = undefined;
  hidden: Hiding | undefined = undefined;
  /** The cloud deletes it when its cluster is deleted. */
  goesWithCluster = false;
  /** The index never skips its row. */
  isAlwaysIndexed = false;
  /** The service that manages it, such as EKS Auto Mode. */
  operator: string | undefined = undefined;
  /** When the last scan that was remembered, and found it in use, began. */
  seenInUseAt: number | undefined = undefined;
  marks: Record<string, string>;
  finalizers: string[];
  deletingSince: number | undefined = undefined;
  goneAt: number | undefined = undefined;
  bars: Bar[] = [];
  /** What it is attached to. The cloud refuses to delete it meanwhile. */
  holder: Thing | undefined = undefined;
  /** What has referred to it. The cloud refuses to delete it while one of them exists. */
  users: Thing[] = [];
  /** The cloud goes on refusing until then, although its users are gone. */
  releasedAt = 0;
  reservedUntil = 0;
  /** What the cloud deletes along with it. */
  takes: Thing[] = [];
  /** What is attached to it, and outlasts it. */
  keeps: Thing[] = [];
  /** The machine that a controller ends, or empties of pods, once this is deleted. */
  dooms: Thing | undefined = undefined;
  /** What controllers do once a sweeper has deleted it, or has asked to. */
  afterDelete: (() => void) | undefined = undefined;
  /** What the cloud does once it is gone, whoever deleted it. */
  afterGone: (() => void) | undefined = undefined;
  /** What else must go first, although nothing enforces that. */
  follows: Thing[] = [];
  /** While one of these is barred, nobody expects this one to be removed. */
  tiedTo: Thing[] = [];
  /** Nor while one of these holds. */
  excuses: (() => boolean)[] = [];
  hasSnapshot = false;
  /** Brings it up to date before it is looked at, so that a heartbeat needs no timer. */
  refresh: (() => void) | undefined = undefined;

  constructor(
    blueprint: Blueprint,
    /** The one that made it. */
    readonly cluster: Cluster,
    readonly uid: string,
    readonly createdAt: number,
    /** The moment of its creation. */
    readonly born: number,
  ) {
    this.home = blueprint.home;
    this.list = blueprint.list;
    this.id = blueprint.id;
    this.name = blueprint.name;
    this.kind = blueprint.kind;
    this.render = blueprint.render;
    this.filters = blueprint.filters ?? [];
    this.needsReview = blueprint.needsReview ?? false;
    this.marks = blueprint.marks ?? {};
    this.finalizers = blueprint.finalizers ?? [];
  }

  get exists(): boolean {
    return this.goneAt === undefined;
  }

  get isHeld(): boolean {
    return this.holder !== undefined || this.users.some((user) => user.exists);
  }

  /** What must go before it, and has not. */
  get predecessors(): Thing[] {
    return [...this.users, ...this.follows].filter((thing) => thing.exists);
  }

  isBarred(cause: Cause): boolean {
    return this.bars.some((bar) => bar.cause === cause);
  }
}

export function tie(things: Thing[]): void {
  for (const thing of things) thing.tiedTo = things;
}
