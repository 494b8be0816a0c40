import type { Cloud } from '../../../src/providers/cloud.ts';
import type { CloudTeardown } from '../../../src/providers/teardown.ts';
import type { CloudScope } from '../../../src/engine/model/target.ts';
import type { Thing } from '../world/thing.ts';
import type { Cluster, Story, World } from '../world/world.ts';
import type { Maker } from './load-balancer.ts';

export type Plot = (world: World, cluster: Cluster) => Story;

/** A machine that Karpenter has just launched. */
export interface Launched {
  machine: Thing;
  providerId: string;
  nodeName: string;
  /** Karpenter has registered its Node. */
  onRegistered?(): void;
  /** Attaches a disk that holds data and would be deleted with the machine. */
  attachData(): void;
  /** Attaches a pod's volume, which would outlast the machine. */
  mountVolume(): void;
}

/** A cloud resource that nothing in the cloud holds, and the cluster objects that need it. */
export interface Holding {
  resource: Thing;
  /** The one that its marks name comes first. */
  owners: Thing[];
  /** Creates that one again. Set where the cloud cannot make the resource again. */
  createOwner?(): Thing;
}

/** How one cloud behaves, and what happens in it. */
export interface CloudModel {
  /** The production kinds that are under test. */
  cloud: Cloud;
  teardown?: CloudTeardown;
  /** About as many as a scan and a short sweep make. */
  requestsASweep: number;
  /** Scans read from an index, which lags and skips rows. */
  hasIndex?: boolean;
  /** Even a direct read may miss a resource that is younger than this. */
  hidesNewForMs?: number;
  /** Nothing is ever in use without a visible owner, so `--grace 0` must be safe too. */
  needsNoGrace?: boolean;
  /** Takes away what only a scan is told. */
  readDirectly?<T>(item: T): T;
  /** The lists that a re-check gets without their tags. */
  relistsWithoutTags?: readonly string[];
  /** Where Flotsam looks when it is aimed at a cluster's resources, and the `home` of what it finds there. */
  locate(cluster: Cluster, connected: Cluster): { scope: CloudScope; home: string };
  decode(request: unknown): { verb: 'delete' | 'snapshot'; list: string; id: string };
  /** Creates what a cluster always has, besides Nodes. */
  found?(world: World, cluster: Cluster): void;
  /** Creates a machine that is not Karpenter's, and returns its providerID. */
  createSystemMachine(world: World, cluster: Cluster, name: string): string;
  /** Launches a claim's machine at one go, under a given Node name where addresses give those. Only with Karpenter. */
  launch?(world: World, cluster: Cluster, claimName: string, nodeName?: string): Launched;
  holdings: readonly ((world: World, cluster: Cluster) => Holding)[];
  plots: readonly Plot[];
  /** The controllers that make load balancers in it, by name. */
  makers?: Readonly<Record<string, Maker>>;
}
