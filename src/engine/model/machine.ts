import type { Facts, Lookup } from './facts.ts';
import type { Source } from './source.ts';
import type { CloudScope } from './target.ts';

/** A cloud's machine, as lifecycle checks see it. */
export interface Machine {
  /** The id of its resource. */
  id: string;
  name: string;
  /** A stopped machine still exists, so it is `present`. */
  state: 'present' | 'terminating';
  /** Left out where the cloud's list does not say, or the machine is between the two. */
  power?: 'running' | 'stopped';
  /** Left out once it has been made, and where the cloud does not say. */
  provisioning?: 'creating' | 'failed';
  createdAt?: number;
}

export interface MachineCatalog {
  source: Source;
  /** The id that `source` would list it under. Nothing if the providerID is not one that this scope can answer for. */
  idOf(providerId: string, scope: CloudScope): string | undefined;
  /** The id that a claim's machine would have, where a cloud names machines after their claims. */
  idForClaim?(claimName: string, scope: CloudScope): string;
  /** The machines whose kubelet would use this name, where a cloud gives one name to one machine after another. */
  withNodeName?(facts: Facts, nodeName: string): Machine[];
  /** `missing` also when it is listed as terminated. Looks only with `facts.byId`. */
  find(facts: Facts, id: string): Lookup<Machine>;
}
