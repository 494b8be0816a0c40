import { expect, test } from 'vitest';
import { doctorOf } from '../../src/app/doctor.ts';
import { clusterIn } from '../support/clouds.ts';
import { isolatedEnv } from '../support/session.ts';

const examine = (env: Record<string, string | undefined>) => doctorOf({}, { face: 'editor', env: isolatedEnv(env) });

test('a cluster that cannot be connected to is a failed check, with its fix', async () => {
  const { cluster, env } = await clusterIn('azure');
  const renew = cluster.expireToken();
  const report = await examine(env);
  expect(report).toMatchObject({ healthy: false, coverage: { examined: [] } });
  expect(report.checks).toMatchObject([
    { side: 'kubernetes', check: 'Connect', status: 'denied', fix: expect.anything() },
    { check: 'Journal', status: 'ok' },
  ]);
  renew();
  expect((await examine(env)).healthy).toBe(true);
});

test('when only its cloud cannot be, the cluster is still checked', async () => {
  const { env } = await clusterIn('azure');
  const { healthy, checks, coverage } = await examine({ ...env, FLOTSAM_AZURE_TOKEN: 'not a token' });
  expect(healthy).toBe(false);
  expect(checks[0]).toMatchObject({ side: 'azure', check: 'Connect', status: 'denied' });
  expect(checks).toContainEqual(expect.objectContaining({ side: 'kubernetes', check: 'Scan', status: 'ok' }));
  expect(coverage).toMatchObject({ examined: ['node-lease'], notExamined: [{ what: 'the cloud' }] });
});
