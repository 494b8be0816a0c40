import { expect, test } from 'vitest';
import { leakyCluster } from './support.ts';

test('doctor tells of a role that cannot watch, and still passes', async () => {
  const { json, run, cluster } = await leakyCluster(0);
  const doctor = async () => {
    const { code, document } = await json(['doctor']);
    return { code, ...document.checks.find(({ check }: { check: string }) => check.startsWith('watch')) };
  };
  // A watch follows no pods.
  cluster.forbid('pods', ['watch']);
  expect(await doctor()).toMatchObject({ code: 0, status: 'ok' });

  cluster.forbid('leases', ['watch']);
  const found = expect.stringContaining('You may not watch leases.');
  expect(await doctor()).toMatchObject({ code: 0, status: 'denied', optional: true, found });
  expect((await run(['doctor'])).stdout).not.toContain('Every check passed');
  expect((await json(['sweep', '--dry-run'])).document.missingAccess).toEqual([]);
});
