import { expect, test } from 'vitest';
import { troubleOf } from '../../src/common/trouble.ts';
import { CLOUD_SIDES, clusterIn } from '../support/clouds.ts';
import { openSession } from '../support/session.ts';

test.each(CLOUD_SIDES)('a silent cluster and a silent %s are given up early in a scan', async (side) => {
  const sandbox = await clusterIn(side);
  const env: Record<string, string> = { ...sandbox.env, FLOTSAM_REQUEST_TIMEOUT_SECONDS: '1' };
  const session = await openSession(env);
  const servers = [sandbox.cluster, sandbox[side]];
  for (const { traffic } of servers) traffic.hang({});
  sandbox.cluster.traffic.clearLog();

  const { report } = await session.scan();
  const unread = report.sources.filter(({ name }) => name !== 'azure-resource-group');
  expect(unread.filter((source) => troubleOf(source) !== 'unreachable')).toEqual([]);
  // Nodes are in the last stage.
  expect(sandbox.cluster.traffic.requests({ path: /nodes$/ })).toEqual([]);
});
