import type { NextStep, Notice } from '../common/next-step.ts';
import type { Gap } from '../engine/model/source.ts';
import type { HolderType, NodeLimit, UnknownSubnet } from '../engine/model/subnet.ts';
import type { Target } from '../engine/model/target.ts';
import type { Coverage } from '../engine/scan/coverage.ts';
import type { SourceReport } from '../engine/scan/report.ts';

/** What `subnets -o json` prints. */
export interface SubnetsReport {
  version: 1;
  /** False when a subnet, its holders or its limits are unknown, or the scan behind it is incomplete. */
  complete: boolean;
  readAt: string;
  target: Target;
  /** Fullest first. */
  subnets: SubnetReport[];
  /** Set when there is no subnet to show. */
  whyNone?: Gap;
  /** These three are the scan's. */
  sources?: SourceReport[];
  coverage?: Coverage;
  notices?: Notice[];
}

export type SubnetReport = { id: string; name: string; alias?: string; network?: string; zone?: string } & (
  SubnetRoom | UnknownSubnet
);

export interface SubnetRoom {
  status: 'read';
  cidrs: string[];
  size: number;
  free: number;
  /** Most first. With `free`, they add up to `size`. */
  holders: HolderShare[];
  /** Set when not all of them could be read. */
  holdersGap?: Gap;
  /** The least of `limits`. Left out where it cannot be told. */
  nodesThatFit?: number;
  limits: NodeLimit[];
  /** Set when something that may limit the Nodes could not be read. */
  limitsGap?: Gap;
  /** The addresses that a sweep would free now. */
  reclaimable: number;
  nodesThatFitAfterSweep?: number;
  /** Set when it is nearly full. */
  pressure?: Pressure;
  /** Set by a watch that has seen it long enough. */
  trend?: Trend;
  notes: string[];
}

/** What a sweep makes of a holder that is not plainly wanted. It frees only `orphans`. */
export type Fate = 'orphans' | 'in-grace' | 'review' | 'blocked' | 'unknown' | 'protected';

export interface HolderShare {
  type: HolderType | Fate | 'unseen';
  addresses: number;
  /** The first few, largest first. */
  names: string[];
  /** How many names there are in all. */
  count?: number;
}

/** Why a subnet is nearly full, and what to do. */
export interface Pressure {
  cause: 'leak' | 'sizing' | 'unknown';
  summary: string;
  nextStep: NextStep;
}

export interface Trend {
  addressesPerHour: number;
  since: string;
  /** Only a subnet that is filling has it. */
  fullAt?: string;
}
