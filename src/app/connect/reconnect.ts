import { anotherClusterAnswers } from '../../engine/model/target.ts';
import { lacksCloud } from '../scan/coverage.ts';
import { Scanner, type Scanned } from '../scan/scanner.ts';
import { openScanner } from './connect.ts';

/**
 * The cloud is chosen, and the cluster pinned, on connecting. A connection that missed either then, as when the
 * cluster had no Nodes, is replaced by one to the same cluster that remembers the same policies.
 */
export async function reconnectIfPartial(scanner: Scanner, last: Scanned | undefined): Promise<Scanner> {
  const { options, host, policies, target } = scanner;
  const isPartial = target.cluster?.uid === undefined || (last && lacksCloud(scanner.connection, last.scan));
  if (!target.cluster || !isPartial) return scanner;
  const { connection } = await openScanner(options, host);
  const [before, now] = [target.cluster, connection.target.cluster];
  if (before.uid === undefined ? before.server !== now?.server : before.uid !== now?.uid) {
    await connection.close();
    throw anotherClusterAnswers();
  }
  await scanner.close();
  return new Scanner(connection, options, host, policies);
}
