// A load balancer as any controller keeps it.
import { createHash } from 'node:crypto';
import type { Thing } from '../world/thing.ts';
import type { Cluster, Story, World } from '../world/world.ts';
import type { Twists } from './aftermath.ts';

export const NAMESPACE = 'shop';

export interface Part {
  list: string;
  /** What the controller finds it by. An owner whose part has the key of an existing one adopts that. */
  key: string;
  /** Its place in the order of deletion. */
  rank: number;
  /** What it refers to. */
  uses?: readonly Part[];
  /** Whether that part must go first, although it does not refer to this one. */
  follows?(other: Part): boolean;
  /** Who else may have it: the whole cluster, or other Ingresses with the same backend. */
  sharedBy?: 'cluster' | 'port';
  /** It is there only while the rest is built. */
  isScaffold?: boolean;
  /** Flotsam never deletes it, and tells the user how to. */
  isClutter?: boolean;
  create(used: Thing[]): Thing;
}

export interface Design extends Pick<Twists, 'keptWith' | 'takesMarks'> {
  owner: Thing;
  /** In the order in which they are built. */
  parts: readonly Part[];
  /** Its parts of the first rank are one load balancer, such as the forwarding rules of HTTP and of HTTPS. */
  hasTwinFronts?: boolean;
  /** A part has been made or adopted. */
  onChange?(balancer: LoadBalancer): void;
  /** The last has. */
  onBuilt?(balancer: LoadBalancer): void;
  /** Its owner is gone, and the controller will not come back to it. */
  onLeak?(balancer: LoadBalancer): void;
  /** Something outside the cluster comes to depend on it, or on one of its parts. */
  meddle(balancer: LoadBalancer): void;
}

/** Creates an owner of this name, and says what its controller builds for it. Owners of one call share what they can. */
export type Maker = (world: World, cluster: Cluster) => (name: string) => Design;

export class LoadBalancer {
  /** From the moment that the owner exists, it needs whatever its controller will adopt. */
  constructor(
    private readonly world: World,
    readonly design: Design,
  ) {
    this.link();
  }

  find({ list, key }: Part): Thing | undefined {
    return this.world.everIn(list).find((thing) => thing.exists && thing.key === key);
  }

  /** What is left of the parts that `isWanted` picks. */
  things(isWanted: (part: Part) => boolean = () => true): Thing[] {
    return this.design.parts.filter(isWanted).flatMap((part) => this.find(part) ?? []);
  }

  /** What was made for this owner alone. */
  get own(): Thing[] {
    return this.things(({ sharedBy, isClutter }) => !sharedBy && !isClutter);
  }

  /** Makes what is missing, and gives up after `steps`. */
  *build(steps = Infinity): Story {
    const { world, design } = this;
    for (let step = 0; step < steps; step++) {
      yield world.beat();
      const part = design.parts.find((each) => !this.find(each));
      if (!part) break;
      const used = (part.uses ?? []).map((each) => this.find(each)!);
      const thing = part.create(used);
      thing.key = part.key;
      for (const each of used) {
        each.users.push(thing);
        world.publish(each);
      }
      this.link();
    }
    if (steps < Infinity) return;
    this.link();
    for (const scaffold of this.things(({ isScaffold }) => isScaffold === true)) world.remove(scaffold);
    design.onBuilt?.(this);
  }

  /** Deletes what no other owner needs, in any order that the cloud allows, and gives up after `steps`. */
  *dismantle(steps = Infinity): Story {
    const { world, design } = this;
    design.owner.deletingSince = world.now;
    world.publish(design.owner);
    const isFree = ({ isHeld, bars, kind, predecessors }: Thing): boolean =>
      !isHeld && bars.every(({ lastsWith }) => lastsWith === design.owner) && (kind !== 'svcneg' || !predecessors[0]);
    for (let step = 0; step < steps; step++) {
      yield world.beat();
      const free = this.things().filter(isFree);
      if (free.length === 0) return;
      world.remove(world.random.pick(free));
    }
  }

  /** Somebody strips its owner's finalizer. */
  leak(): void {
    this.world.remove(this.design.owner);
    this.design.onLeak?.(this);
  }

  removeClutter(): void {
    for (const thing of this.things(({ isClutter }) => isClutter === true))
      if (thing.bars.length === 0) this.world.remove(thing);
  }

  private link(): void {
    const { world, design } = this;
    const made = design.parts.flatMap((part) => [this.find(part)].flatMap((thing) => (thing ? { part, thing } : [])));
    for (const { part, thing } of made) {
      for (const other of made.filter((each) => each.part !== part)) {
        const isEarlier = other.part.rank < part.rank;
        if (isEarlier && part.follows?.(other.part)) addOnce(thing.follows, other.thing);
        if (part.sharedBy !== 'cluster' && (isEarlier || (design.hasTwinFronts && other.part.rank === 0)))
          addOnce(thing.ownTo, other.thing);
      }
      world.barWhile(design.owner, [thing], 'live');
    }
    design.onChange?.(this);
  }
}

export function addOnce(things: Thing[], thing: Thing): void {
  if (!things.includes(thing)) things.push(thing);
}

export function hex(digits: number, text: string, algorithm = 'sha256'): string {
  return createHash(algorithm).update(text).digest('hex').slice(0, digits);
}

/** A Service's UID, and the name that a cloud controller makes of it. */
export function newServiceUid(world: World): { uid: string; cloudName: string } {
  const digits = hex(32, world.serial());
  return { uid: digits.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'), cloudName: `a${digits.slice(0, 31)}` };
}

/** Whether the cluster has an Ingress, a Gateway or a Service with a load balancer. */
export function hasOwners(world: World, { home }: Cluster, lists = ['ingresses', 'gateways', 'services']): boolean {
  return lists
    .flatMap((list) => world.everIn(list))
    .some((each) => each.exists && each.home === home && (each.list !== 'services' || each.finalizers.length > 0));
}
