import type { Access } from './access.ts';
import type { ResourceGraph } from './graph.ts';
import type { Limits } from './limits.ts';
import type { Networks } from './networks.ts';
import type { Operations } from './operations.ts';
import type { ResourceStore } from './store.ts';

/** Everything that a request to Azure can read or change. */
export interface AzureState {
  store: ResourceStore;
  access: Access;
  graph: ResourceGraph;
  operations: Operations;
  limits: Limits;
  networks: Networks;
  /** When each reserved NIC is free again, by lower-cased id. */
  reservedUntilMs: Map<string, number>;
}
