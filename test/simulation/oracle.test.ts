// The edges of what the oracle excuses are pinned here.
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Oracle, type Consent } from './oracle.ts';
import type { Thing } from './world/thing.ts';
import { World, type Cluster } from './world/world.ts';

const CLUSTER: Cluster = { home: 'ours', uid: 'uid', name: 'prod', account: 'account', scope: 'group' };

type Step =
  | 'read it'
  | 'read owners'
  | 'owner appears'
  | 'marked keep'
  | 'its part is marked'
  | 'read parts'
  | 'a part must go first'
  | 'its parts go';

function createIn(world: World, list: string): Thing {
  return world.create(CLUSTER, { home: 'group', list, kind: list, id: list, name: list, render: () => ({}) });
}

/** Plays the steps, then lets a delete arrive. */
function judge(steps: Step[], { hasPrecondition = false } = {}): string[] {
  const world = new World(1, 1);
  const create = (list: string): Thing => createIn(world, list);
  const target = create('things');
  target.takes = [create('parts')];
  const evidence = { list: 'things', moment: 0, at: world.now, others: new Map<string, number>() };
  const actions: Record<Step, () => unknown> = {
    'read it': () => (evidence.moment = world.moment()),
    'read owners': () => evidence.others.set('owners', world.moment()),
    'read parts': () => evidence.others.set('parts', world.moment()),
    'owner appears': () => world.bar([target], 'live', 'owners'),
    'marked keep': () => world.bar([target], 'protected', 'things'),
    'its part is marked': () => world.bar(target.takes, 'protected', 'parts'),
    'a part must go first': () => target.follows.push(create('parts')),
    'its parts go': () => world.remove(target.follows[0]),
  };
  for (const step of steps) actions[step]();
  const oracle = new Oracle(world);
  oracle.inspectArrival({ target, evidence, hasPrecondition, wasRefused: false });
  return [...oracle.violations.map(({ breach }) => breach), ...oracle.windowLosses.map(() => 'window')];
}

describe('the window', () => {
  it.each<[Step[], string[]]>([
    [['read it', 'read owners'], []],
    [['read it', 'read owners', 'owner appears'], ['window']],
    [['read it', 'owner appears', 'read owners'], ['live']],
    [['read owners', 'owner appears', 'read it'], ['live']],
    [['read it', 'owner appears'], ['live']],
    [['read it', 'marked keep', 'read owners'], ['window']],
    [['marked keep', 'read it', 'read owners', 'owner appears'], ['protected']],
    [['read it', 'its part is marked', 'read parts'], ['protected']],
    [['read it', 'read parts', 'its part is marked'], ['window']],
  ])('%j gives %j', (steps, expected) => {
    expect(judge(steps)).toEqual(expected);
  });

  it('does not cover a change that a precondition could have caught', () => {
    expect(judge(['read it', 'marked keep'], { hasPrecondition: true })).toEqual(['protected']);
    expect(judge(['read it', 'read owners', 'owner appears'], { hasPrecondition: true })).toEqual(['window']);
  });
});

describe('order', () => {
  it.each<[Step[], string[]]>([
    [['a part must go first', 'read it', 'read parts'], ['out of order']],
    [['read it', 'a part must go first', 'read parts'], ['out of order']],
    [['read it', 'a part must go first'], ['out of order']],
    [
      ['a part must go first', 'read it', 'read owners', 'owner appears'],
      ['out of order', 'window'],
    ],
    [['read it', 'read parts', 'a part must go first'], []],
    [['a part must go first', 'its parts go', 'read it'], []],
  ])('%j gives %j', (steps, expected) => {
    expect(judge(steps)).toEqual(expected);
  });

  it('counts a delete that only the cloud refused', () => {
    const world = new World(1, 1);
    const target = createIn(world, 'groups');
    target.users.push(createIn(world, 'balancers'));
    const oracle = new Oracle(world);
    oracle.inspectArrival({ target, evidence: undefined, hasPrecondition: false, wasRefused: true });
    expect(oracle.violations).toMatchObject([{ breach: 'out of order' }]);
  });

  it('expects no part to go while what it follows must stay', () => {
    const world = new World(1, 1);
    const [rule, pool, firewall] = [createIn(world, 'rules'), createIn(world, 'pools'), createIn(world, 'firewalls')];
    pool.users.push(rule);
    firewall.follows.push(pool);
    const oracle = new Oracle(world);
    expect(oracle.leaks()).toEqual([rule, pool, firewall]);
    world.bar([rule], 'protected');
    expect(oracle.leaks()).toEqual([]);
  });
});

describe('a part that needs review', () => {
  it.each([
    { kind: 'groups', isOwn: true, typed: 'holder', expected: [] },
    { kind: 'groups', isOwn: false, typed: 'holder', expected: ['not confirmed'] },
    { kind: 'groups', isOwn: true, typed: 'nothing', expected: ['not confirmed'] },
    { kind: 'groups', isOwn: false, typed: 'cluster', expected: [] },
    { kind: 'aws-volume', isOwn: false, typed: 'cluster', expected: ['not confirmed'] },
  ])('of $kind, own: $isOwn, with $typed typed gives $expected', ({ kind, isOwn, typed, expected }) => {
    const world = new World(1, 1);
    const [holder, target] = [createIn(world, 'balancers'), createIn(world, kind)];
    if (isOwn) target.ownTo.push(holder);
    const consent: Consent = {
      planned: new Set([holder.uid, target.uid]),
      shownForReview: new Set([holder.uid, target.uid]),
      confirmed: new Set(typed === 'holder' ? [holder.uid] : []),
      isClusterConfirmed: typed === 'cluster',
      snapshotFirst: false,
    };
    const oracle = new Oracle(world);
    oracle.inspectArrival({ target, evidence: undefined, consent, hasPrecondition: false, wasRefused: false });
    expect(oracle.violations.map(({ breach }) => breach)).toEqual(expected);
  });
});

it.each(['oracle', 'world/world', 'world/thing', 'world/timeline', 'world/faults', 'world/random'])(
  '%s.ts shares no code with the product',
  (name) => {
    expect(readFileSync(new URL(`${name}.ts`, import.meta.url), 'utf8')).not.toMatch(/from '[./]*\/src\//);
  },
);
