// The window is the one thing that the oracle excuses, so its edges are pinned here.
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { Oracle } from './oracle.ts';
import { World, type Cluster } from './world/world.ts';

const CLUSTER: Cluster = { home: 'ours', uid: 'uid', name: 'prod', account: 'account', scope: 'group' };

type Step = 'read it' | 'read owners' | 'owner appears' | 'marked keep' | 'its part is marked' | 'read parts';

/** Plays the steps, then lets a delete arrive. */
function judge(steps: Step[], { hasPrecondition = false } = {}): string[] {
  const world = new World(1);
  const create = (list: string) =>
    world.create(CLUSTER, { home: 'group', list, id: list, name: list, render: () => ({}) });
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

it.each(['oracle', 'world/world', 'world/thing', 'world/timeline', 'world/faults', 'world/random'])(
  '%s.ts shares no code with the product',
  (name) => {
    expect(readFileSync(new URL(`${name}.ts`, import.meta.url), 'utf8')).not.toMatch(/from '[./]*\/src\//);
  },
);
