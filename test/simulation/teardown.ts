// What a teardown adds to a sweep, without the files and the connection that `src/app` would give it.
import type { Connection } from '../../src/app/connect/connection.ts';
import type { Scanned } from '../../src/app/scan/scanner.ts';
import { assertNoLife } from '../../src/app/teardown/life.ts';
import { planLeftovers } from '../../src/app/teardown/plan.ts';
import type { Plan } from '../../src/engine/sweep/plan.ts';
import type { CloudTeardown } from '../../src/providers/teardown.ts';

interface Teardown {
  cluster: string;
  cloud: CloudTeardown;
  connection: Pick<Connection, 'gateways' | 'target'>;
}

export function lookForLife({ cluster, cloud, connection }: Teardown): Promise<void> {
  return assertNoLife(cluster, cloud, connection as Connection);
}

export function teardownPlan(
  { cluster, cloud }: Teardown,
  scanned: Pick<Scanned, 'scan' | 'report'>,
  wait: boolean,
): Plan {
  return planLeftovers(scanned as Scanned, cluster, cloud, wait);
}
