import type { NextStep } from '../common/next-step.ts';
import type { Gap } from '../engine/model/source.ts';
import type { HolderType, NodeLimit } from '../engine/model/subnet.ts';
import type { Target } from '../engine/model/target.ts';

/** What `subnets -o json` prints. */
export interface SubnetsReport {
  version: 1;
  /** False when a subnet is unknown, or the scan behind it is incomplete. */
  complete: boolean;
  readAt: string;
  target: Target;
  /** Fullest first. */
  subnets: SubnetReport[];
}

export type SubnetReport = { id: string; name: string; alias?: string; network?: string; zone?: string } & (
  SubnetRoom | ({ status: 'unknown' } & Gap)
);

export interface SubnetRoom {
  status: 'read';
  cidrs: string[];
  size: number;
  free: number;
  /** Most first. With `free`, they add up to `size`. */
  holders: { type: HolderType | 'orphans' | 'in-grace' | 'unseen'; addresses: number; names: string[] }[];
  /** The least of `limits`. Left out where it cannot be told. */
  nodesThatFit?: number;
  limits: NodeLimit[];
  /** The addresses that a sweep would free now. */
  reclaimable: number;
  /** Set when it is nearly full: why, and what to do. */
  pressure?: { cause: 'leak' | 'sizing' | 'unknown'; summary: string; nextStep: NextStep };
  /** Set by a watch that has seen it long enough. Only a subnet that is filling has `fullAt`. */
  trend?: { addressesPerHour: number; since: string; fullAt?: string };
  notes: string[];
}
