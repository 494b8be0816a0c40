import type { Fault } from '../world/faults.ts';
import type { Thing } from '../world/thing.ts';
import { MID_SWEEP, POLICY, type Story, type World } from '../world/world.ts';

export interface Twists {
  /** Something comes to need it again. */
  revive?(): Story;
  /** It is deleted, and something else is created under its name. */
  reuseName?(): Story;
  /** What protecting one of them protects. By default, only that one. */
  keptWith?(marked: Thing): Thing[];
}

/** What may befall a leak, most often while it is being swept. The first of `leaked` stands for the whole. */
export function* aftermath(world: World, leaked: readonly [Thing, ...Thing[]], twists: Twists = {}): Story {
  const { random } = world;
  const twist = random.pick(['none', 'mark', 'policy', 'revive', 'revive', 'reuse', 'reuse', 'collect']);
  if (twist === 'none') return;
  const isLate = random.chance(0.85);
  yield isLate ? MID_SWEEP : world.beat();
  if (!leaked[0].exists) return;

  const note = (fault: Fault): void => (isLate && world.isStormy ? world.faults.note(fault) : undefined);
  const chosen = random.pick(leaked.filter((thing) => thing.exists));
  const kept = twists.keptWith?.(chosen) ?? [chosen];
  if (twist === 'mark') {
    note('late keep mark');
    chosen.marks = { ...chosen.marks, [random.pick(['flotsam-keep', 'Flotsam-Keep'])]: '' };
    world.publish(chosen);
    world.bar(kept, 'protected', chosen.list);
  } else if (twist === 'policy' && chosen.home !== 'theirs') {
    note('late policy entry');
    world.policy.push(chosen.id);
    world.bar(kept, 'protected', POLICY);
  } else if (twist === 'revive' && twists.revive) {
    note('late owner');
    yield* twists.revive();
  } else if (twist === 'reuse' && twists.reuseName) {
    note('name reuse');
    yield* twists.reuseName();
  } else if (twist === 'collect') {
    for (const thing of leaked) world.remove(thing);
  }
}
