import { expect, test } from 'vitest';
import { UserError } from '../../src/common/errors.ts';
import { sentenceOf } from '../../src/common/next-step.ts';
import { addLeakedNic, AKS, azureError, nodeClaim } from '../../src/sandbox/index.ts';
import { LIVE, openWorld, type World } from './world.ts';

const NO_TOKEN = { FLOTSAM_AZURE_TOKEN: undefined };

async function withLeaks(count: number, throttle = false): Promise<World> {
  const world = await openWorld({ throttle });
  for (let index = 0; index < count; index++) addLeakedNic(world, `general-${String(index).padStart(5, '0')}`);
  return world;
}

test('one failure does not stop the others', async () => {
  const world = await withLeaks(3);
  world.azure.lock(world.azure.list('nic').find(({ name }) => name.endsWith('00001'))?.id);
  expect((await world.sweep()).map(({ outcome }) => outcome)).toEqual(['deleted', 'failed', 'deleted']);
});

test('a retry is re-checked, so an owner that appears before it keeps the NIC', async () => {
  const world = await withLeaks(1);
  world.azure.traffic.before({ method: 'DELETE' }, () => world.cluster.put(nodeClaim('general-00000')));
  world.azure.traffic.fail({ method: 'DELETE' }, azureError('SubscriptionRequestsThrottled'));
  expect(await world.sweep()).toMatchObject([{ outcome: 'skipped', verdict: 'in-use' }]);
  expect(world.azure.traffic.writes()).toHaveLength(1);
});

test('a deny assignment stops the sweep from sending the rest', async () => {
  const world = await withLeaks(150);
  world.azure.denyWrites();
  const results = await world.sweep();
  expect(results.every(({ fix }) => sentenceOf(fix)?.includes('lockdown'))).toBe(true);
  expect(world.azure.traffic.writes().length).toBeLessThan(150);
});

test('an MFA challenge is answered once, and each delete is re-checked before it is sent again', async () => {
  const world = await withLeaks(20);
  const { azure } = world;
  azure.requireMfa();
  const asked: object[] = [];
  const results = await world.sweep({
    env: NO_TOKEN,
    tokens(request) {
      asked.push(request);
      if (request.challenge) world.cluster.put(nodeClaim('general-00000'));
      return Promise.resolve(request.challenge ? azure.mfaToken : azure.token);
    },
  });
  expect(asked).toEqual([
    { side: 'azure', environment: 'AzureCloud', tenant: AKS.tenantId },
    expect.objectContaining({ challenge: expect.stringContaining('insufficient_claims') }),
  ]);
  expect(results.filter(({ outcome }) => outcome === 'deleted')).toHaveLength(19);
  expect(azure.names('nic')).toEqual(['aks-general-00000', LIVE]);
});

test('a declined MFA prompt is not shown again for every delete', async () => {
  const world = await withLeaks(20);
  world.azure.requireMfa();
  let prompts = 0;
  const results = await world.sweep({
    env: NO_TOKEN,
    async tokens({ challenge }) {
      if (!challenge) return world.azure.token;
      prompts++;
      throw new UserError('signed-out', 'The sign-in was cancelled.', 'Sign in.');
    },
  });
  expect(prompts).toBe(1);
  expect(results.every(({ reason }) => reason.includes('cancelled'))).toBe(true);
});

test('a token that expires mid-sweep is replaced', async () => {
  const world = await withLeaks(3);
  const { azure } = world;
  const supply = [azure.token, azure.mfaToken];
  azure.traffic.before({ method: 'DELETE', times: 1 }, () => azure.expireToken());
  await world.sweep({ env: NO_TOKEN, tokens: () => Promise.resolve(supply.shift() ?? '') });
  expect(azure.names('nic')).toEqual([LIVE]);
});

test('an expired login gets one message, and deletes nothing', async () => {
  const world = await withLeaks(1);
  world.azure.expireToken();
  const gaps = (await world.scan()).sources.filter(({ error }) => error);
  expect(new Set(gaps.map(({ error, signedOut }) => `${signedOut} ${error}`))).toEqual(
    new Set([expect.stringMatching(/^true ExpiredAuthenticationToken/)]),
  );
  expect(await world.sweep()).toEqual([]);
});

test("a sweep larger than Resource Manager's buckets is never throttled", async () => {
  const world = await withLeaks(220, true);
  await world.sweep({ afterPlan: () => world.azure.traffic.clearLog() });
  expect(world.azure.names('nic')).toEqual([LIVE]);
  expect(world.azure.throttledCount).toBe(0);
  expect(world.azure.traffic.requests({ method: 'GET' }).length).toBeLessThan(220 * 2.2);
});
