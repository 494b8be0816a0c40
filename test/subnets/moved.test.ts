import { expect, test } from 'vitest';
import { addLeakedNic, karpenterNic } from '../../src/sandbox/index.ts';
import { leakyCluster, namesWith } from '../cli/support.ts';

test('a NIC that has left the subnet that it was planned for is skipped, and one that stayed goes', async () => {
  const { sandbox, azure, run, json, path, leaked } = await leakyCluster(1);
  const moved = addLeakedNic(sandbox, 'general-moved', { subnet: 'nodes-a' });
  await run(['sweep', '--dry-run', '--subnet', 'nodes-a', '--save', path('plan.json')]);
  const { ipConfigurations } = karpenterNic(moved.name, { subnet: 'db' }).properties as { ipConfigurations: [] };
  azure.patch(moved.id, { properties: { ipConfigurations } });

  const { results } = (await json(['sweep', '--yes', '--plan', path('plan.json')])).document;
  expect(namesWith(results, 'deleted')).toEqual(leaked);
  expect(results).toContainEqual(
    expect.objectContaining({ name: moved.name, outcome: 'skipped', reason: expect.stringContaining('subnet db') }),
  );
  expect(azure.has(moved.id)).toBe(true);
});

test('a name that lies outside the subnet asked for is not said to be unknown everywhere', async () => {
  const { sandbox, run, leaked } = await leakyCluster(1);
  addLeakedNic(sandbox, 'general-other', { subnet: 'db' });
  const { code, stderr } = await run(['delete', leaked[0]!, '--subnet', 'db', '--yes']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('Whatever is outside subnet db was not looked at.')]);
});
