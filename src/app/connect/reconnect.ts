import { anotherClusterAnswers } from '../../engine/model/target.ts';
import { connect } from './connect.ts';
import { lacksCloud } from '../scan/coverage.ts';
import { Session } from '../scan/scanner.ts';

/**
 * The cloud is chosen, and the cluster pinned, on connecting. A session that missed either then, as when the
 * cluster had no Nodes, is replaced by one to the same cluster that remembers the same policies.
 */
export async function reconnectIfPartial(session: Session): Promise<Session> {
  const { options, host, policies, target } = session;
  if (!target.cluster || (target.cluster.uid !== undefined && !lacksCloud(session))) return session;
  const { connection } = await connect(options, host);
  const [before, now] = [target.cluster, connection.target.cluster];
  if (before.uid === undefined ? before.server !== now?.server : before.uid !== now?.uid) {
    await connection.close();
    throw anotherClusterAnswers();
  }
  await session.close();
  return new Session(connection, options, host, policies);
}
