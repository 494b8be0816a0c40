import type { TokenBucket } from '../http/token-bucket.ts';
import type { Elb } from './elb/elb.ts';
import type { Snapshots } from './snapshots.ts';
import type { Ec2Store } from './store.ts';
import type { Subnets } from './subnets.ts';

export interface Ec2State {
  store: Ec2Store;
  elb: Elb;
  snapshots: Snapshots;
  subnets: Subnets;
  accessKeyId: string;
  deniedActions: Set<string>;
  /** Instances with termination protection. */
  protectedIds: Set<string>;
  limits: { reads: TokenBucket; writes: TokenBucket };
  maxPageSize: number;
}
