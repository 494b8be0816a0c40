import type { NextStep } from '../../common/next-step.ts';
import type { Gap } from './source.ts';

/** Something that keeps a network from being deleted. It is only reported. */
export interface NetworkHolder {
  /** The id of the network that it holds. */
  network: string;
  /** As in a sentence: `ENI`. */
  type: string;
  /** That of the resource, where Flotsam has a kind for it. */
  id: string;
  name: string;
  /** Whose it is, as far as the cloud tells. */
  whose: string;
  fix?: NextStep;
}

/** What holds the networks that a retired cluster was in. */
export interface NetworkReport {
  /** What the cloud calls one: `VPC`. */
  noun: string;
  /** Empty when nothing names them. */
  ids: string[];
  holders: NetworkHolder[];
  /** The lists that could have shown more. */
  unreadable: (Gap & { source: string })[];
  /** What holds a network too, and is never read. */
  notExamined: readonly string[];
}
