import type { Cloud } from '../../../src/engine/cloud.ts';
import type { CloudScope } from '../../../src/engine/target.ts';
import type { Cluster, Story, World } from '../world/world.ts';

export type Plot = (world: World, cluster: Cluster) => Story;

/** How one cloud behaves, and what happens in it. */
export interface CloudModel {
  /** The production kinds that are under test. */
  cloud: Cloud;
  /** Scans read from an index, which lags and skips rows. */
  hasIndex?: boolean;
  /** Even a direct read may miss a resource that is younger than this. */
  hidesNewForMs?: number;
  /** Nothing is ever in use without a visible owner, so `--grace 0` must be safe too. */
  needsNoGrace?: boolean;
  /** Takes away what only a scan is told. */
  readDirectly?<T>(item: T): T;
  /** Where Flotsam looks for a cluster's resources, and the `home` of what it finds there. */
  locate(cluster: Cluster): { scope: CloudScope; home: string };
  decode(request: unknown): { verb: 'delete' | 'snapshot'; list: string; id: string };
  /** Creates what a cluster always has. */
  found(world: World, cluster: Cluster): void;
  plots: readonly Plot[];
}
