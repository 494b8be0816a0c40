import { describe, expect, test } from 'vitest';
import { UserError } from '../../src/common/errors.ts';
import { MINUTE, SECOND } from '../../src/common/time.ts';
import { objection } from '../../src/engine/model/verdict.ts';
import { outcomesOf } from '../support/session.ts';
import { toyWorld } from './toy.ts';

async function planned(ids = ['a'], kindChanges = {}) {
  const { world, look } = toyWorld(kindChanges);
  for (const id of ids) world.add(id);
  const seen = await look();
  world.log.length = 0;
  return { world, ...seen };
}
const many = (count: number) => Array.from({ length: count }, (_, index) => `t${String(index).padStart(3, '0')}`);

test('a delete gets its slot, reads the candidate, then the owner, and journals before it leaves', async () => {
  const { world, apply } = await planned();
  expect(outcomesOf(await apply())).toEqual({ a: 'deleted' });
  expect(world.log).toEqual([
    'journal begin',
    'prepare',
    'get a',
    'list owners',
    'journal intent',
    'send a',
    'journal reply',
    'journal result',
    'journal end',
  ]);
  expect(world.journal[1]).toMatchObject({ state: { id: 'a', uid: 'uid-a' } });
});

test('a dry run re-checks, and neither sends nor journals', async () => {
  const { world, dryRun } = await planned(['a', 'b']);
  world.owners.add('b');
  expect(outcomesOf(await dryRun())).toEqual({ a: 'would-delete', b: 'skipped' });
  expect([world.sent, world.journal]).toEqual([[], []]);
});

describe('nothing is sent when, after the plan,', () => {
  type World = Awaited<ReturnType<typeof planned>>['world'];
  test.each<[string, (world: World) => unknown, RegExp]>([
    ['an owner appears', (world) => world.owners.add('a'), /has an owner/],
    ['the owners become unreadable', (world) => (world.ownersForbidden = true), /Could not read owners/],
    ['it is marked to keep', (world) => world.add('a', { marks: { 'Flotsam-Keep': '' } }), /marked Flotsam-Keep/],
    ['a policy entry is added', (world) => world.protect.push({ name: 'A*' }), /protects it/],
    ['the policy breaks', (world) => (world.policyBroken = true), /policy is broken/],
    ['its name is reused', (world) => world.add('a', { uid: 'other' }), /created again/],
    ['it comes to need review', (world) => world.add('a', { holdsData: true }), /holds data/],
    ['it would take more along', (world) => world.add('a', { takes: [{ id: 'disk', uid: 'd' }] }), /take disk too/],
    ['another cluster answers', (world) => (world.clusterUid = 'cluster-b'), /Another cluster/],
  ])('%s', async (_, change, reason) => {
    const { world, apply } = await planned();
    change(world);
    expect((await apply()).results).toMatchObject([{ outcome: 'skipped', reason: expect.stringMatching(reason) }]);
    expect(world.sent).toEqual([]);
  });
});

test.each([
  ['cluster', { cluster: { name: 'a', server: 'https://a', uid: 'cluster-b' } }],
  ['scope', { cloud: { side: 'toy', account: 'other' } }],
  ['retired cluster', { retiredCluster: 'cluster-a' }],
])('a plan for another %s is refused whole', async (_, change) => {
  const { world, apply, plan } = await planned();
  await expect(apply({}, { ...plan, target: { ...plan.target, ...change } })).rejects.toThrow(/plan was made for/);
  expect(world.log).toEqual([]);
});

test('a plan edited to call a live resource an orphan grants nothing', async () => {
  const { world, apply, plan } = await planned();
  world.add('live');
  world.owners.add('live');
  const forged = { ...plan, items: [{ ...plan.items[0], id: 'live', name: 'live', uid: 'uid-live' }] };
  expect(outcomesOf(await apply({}, forged))).toEqual({ live: 'skipped' });
});

describe('evidence', () => {
  test.each(['list owners', 'journal intent'])(
    'that ages during "%s" is gathered again, three times at most',
    async (slow) => {
      const { world, apply } = await planned();
      world.on = (event) => (world.now += event === slow ? 10 * SECOND + 1 : 0);
      expect(outcomesOf(await apply())).toEqual({ a: 'deferred' });
      expect(world.log.filter((event) => event === 'get a')).toHaveLength(3);
      expect(world.sent).toEqual([]);
    },
  );

  test('does not age while the rate slot is awaited', async () => {
    const { world, apply } = await planned();
    world.on = (event) => (world.now += event === 'prepare' ? MINUTE : 0);
    expect(outcomesOf(await apply())).toEqual({ a: 'deleted' });
  });

  test('is gathered again before a retry', async () => {
    const { world, apply } = await planned();
    world.answer = (id) => (world.owners.add(id), { status: 'retry', afterMs: SECOND, reason: 'Throttled.' });
    expect(outcomesOf(await apply())).toEqual({ a: 'skipped' });
    expect(world.sent).toEqual(['a']);
  });
});

test('retries end, and one failure does not stop the others', async () => {
  const { world, apply } = await planned(['a', 'b', 'c']);
  world.answer = (id) => {
    if (id === 'b') throw new Error('Broken.');
    return id === 'a' ? { status: 'retry', afterMs: 0, reason: 'Busy.' } : undefined;
  };
  expect(outcomesOf(await apply())).toEqual({ a: 'failed', b: 'failed', c: 'deleted' });
});

test('at most 100 writes are in flight', async () => {
  const { world, apply } = await planned(many(260));
  let [inFlight, most] = [0, 0];
  world.answer = async () => {
    most = Math.max(most, ++inFlight);
    await new Promise((resolve) => setImmediate(resolve));
    inFlight--;
    return undefined;
  };
  await apply();
  expect([most, world.things.size]).toEqual([100, 0]);
});

describe('waiting', () => {
  test.each([
    [false, 'deferred'],
    [true, 'deleted'],
  ])('with wait %s, a reserved resource is %s', async (wait, outcome) => {
    const { world, apply } = await planned();
    const freeAt = world.now + 3 * MINUTE;
    world.answer = () =>
      world.now < freeAt ? { status: 'deferred', afterMs: 3 * MINUTE, reason: 'Reserved.' } : undefined;
    expect(outcomesOf(await apply({ wait }))).toEqual({ a: outcome });
  });

  test('outlasts a grace, and spares what gains an owner meanwhile', async () => {
    const { world, look } = toyWorld();
    for (const id of ['leak', 'launching']) world.add(id, { createdAt: world.now });
    const { apply } = await look();
    world.owners.add('launching');
    expect(outcomesOf(await apply({ wait: true }))).toEqual({ leak: 'deleted', launching: 'skipped' });
  });
});

describe('the machine limit', () => {
  test.each([
    [10, undefined, 10],
    [11, undefined, 0],
    [11, 11, 11],
    [1, 0, 0],
    [1, NaN, 0],
  ])('with %i machines and a limit of %s lets %i through', async (count, maxMachines, sent) => {
    const { world, apply } = await planned(many(count), { isMachine: true });
    await apply({ approval: { maxMachines } });
    expect(world.sent).toHaveLength(sent);
  });
});

test('a resource under review is never swept, and is deleted only by its name', async () => {
  const { world, look } = toyWorld();
  world.add('disk', { holdsData: true });
  const { apply, targeted } = await look();
  await apply({ approval: { confirmedNames: ['disk'] } });
  await apply({ approval: { confirmedNames: ['other'] } }, targeted);
  expect(world.sent).toEqual([]);
  expect(outcomesOf(await apply({ approval: { confirmedNames: ['disk'] } }, targeted))).toEqual({ disk: 'deleted' });
});

describe('the journal', () => {
  const failOn = (line: string) => (event: string) => {
    if (event === line) throw new UserError('unavailable', 'The disk is full.', 'Free some.');
  };

  test('that cannot take an intent lets nothing leave', async () => {
    const { world, apply } = await planned(['a', 'b']);
    world.on = failOn('journal intent');
    const { results } = await apply();
    expect(results).toMatchObject(Array(2).fill({ outcome: 'skipped', refused: true, reason: 'The disk is full.' }));
    expect(world.sent).toEqual([]);
  });

  test('that fails after a request still has that request reported, and stops the rest', async () => {
    const { world, apply } = await planned(many(200));
    world.on = failOn('journal reply');
    const report = await apply();
    expect(report.journalError).toMatch(/disk is full/);
    expect(world.sent.length).toBeLessThan(200);
    expect(report.results.filter(({ outcome }) => outcome === 'deleted').map(({ id }) => id)).toEqual(world.sent);
  });
});

test('a stop sends nothing more, and accounts for every item', async () => {
  const { world, apply } = await planned(many(120));
  const stop = new AbortController();
  world.on = (event) => event === 'send t002' && stop.abort();
  const report = await apply({ signal: stop.signal });
  expect(world.sent).toEqual(['t000', 't001', 't002']);
  expect(report.stopped).toBe(true);
  expect(report.results.map(({ outcome }) => outcome)).toEqual([
    ...Array(3).fill('deleted'),
    ...Array(117).fill('skipped'),
  ]);
});

test.each([
  [{ holdsData: true }, 'skipped', []],
  [{}, 'deleted', ['a']],
])('asked for a copy first, a kind %j that cannot make one is %s', async (kindChanges, outcome, sent) => {
  const { world, apply } = await planned(['a'], kindChanges);
  expect(outcomesOf(await apply({ approval: { snapshotFirst: true } }))).toEqual({ a: outcome });
  expect(world.sent).toEqual(sent);
});

test.each([
  [false, 'deferred'],
  [true, 'deleted'],
])('a delete whose reply was lost and which is still running is, with wait %s, %s', async (wait, outcome) => {
  let isDeleting = false;
  const deleting = { check: 'State', source: 'things', ...objection('in-flight', 'It is being deleted.') };
  const { world, apply } = await planned(['a'], {
    judge: () => ({ reason: 'Unowned.', checks: isDeleting ? [deleting] : [] }),
  });
  const endsAt = world.now + 2 * MINUTE;
  world.on = () => void (world.now >= endsAt && world.things.delete('a'));
  world.answer = () => {
    isDeleting = true;
    return { status: 'retry', afterMs: SECOND, reason: 'No reply came.' };
  };
  expect(outcomesOf(await apply({ wait }))).toEqual({ a: outcome });
  expect(world.sent).toEqual(['a']);
});

describe.each(['retry', 'deferred'] as const)('what is gone after a %s', (status) => {
  test.each([
    [undefined, 'deleted'],
    [true, 'already-gone'],
  ])('with declined %s is %s, whether a read or a second request finds it so', async (declined, outcome) => {
    const { world, apply } = await planned(['read', 'sent']);
    world.answer = (id) => {
      const isFirst = world.sent.filter((each) => each === id).length === 1;
      if (id === 'read' || !isFirst) world.things.delete(id);
      return isFirst ? { status, afterMs: SECOND, reason: 'Not now.', declined } : undefined;
    };
    expect(outcomesOf(await apply({ wait: true }))).toEqual({ read: outcome, sent: outcome });
  });
});

test.each([1, 2, 3, 4, 5, 6])(
  'a retry that is due in %i ms is not overslept while the clock ticks',
  async (afterMs) => {
    const { world, apply } = await planned();
    const startedAt = world.now;
    let now = startedAt;
    Object.defineProperty(world, 'now', { get: () => now++, set: (time: number) => (now = time) });
    world.answer = () => (world.sent.length === 1 ? { status: 'retry', afterMs, reason: 'Busy.' } : undefined);
    const times: number[] = [];
    await apply({ onEvent: ({ type }) => void (type === 'waiting' || type === 're-checking' ? times.push(now) : 0) });
    expect(times[2]! - times[1]!).toBeLessThan(SECOND);
  },
);
