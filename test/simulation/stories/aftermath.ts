import type { Fault } from '../world/faults.ts';
import type { Thing } from '../world/thing.ts';
import { MID_CHAIN, MID_SWEEP, POLICY, type Story, type World } from '../world/world.ts';

export interface Twists {
  /** Something comes to need it again. */
  revive?(): Story;
  /** It is deleted, and something else is created under its name. */
  reuseName?(): Story;
  /** What protecting one of them protects. By default, only that one. */
  keptWith?(marked: Thing): Thing[];
  /** Whether a keep mark can be put on it. By default, on any. */
  takesMarks?(thing: Thing): boolean;
  /** They go one after another, so the twist can come between two deletes. */
  isChain?: boolean;
}

/** What may befall a leak, most often while it is being swept. The first of `leaked` stands for the whole. */
export function* aftermath(world: World, leaked: readonly [Thing, ...Thing[]], twists: Twists = {}): Story {
  const { random } = world;
  const twist = random.pick(['none', 'mark', 'policy', 'revive', 'revive', 'reuse', 'reuse', 'collect']);
  if (twist === 'none') return;
  const isLate = random.chance(0.85);
  const cue = twists.isChain && random.chance(0.7) ? MID_CHAIN : MID_SWEEP;
  yield isLate ? cue : world.beat();
  if (!leaked[0].exists) return;

  const note = (fault: Fault): void => {
    if (!isLate || !world.isStormy) return;
    world.faults.note(fault);
    if (cue === MID_CHAIN) world.faults.note('change between two deletes');
  };
  const left = leaked.filter((thing) => thing.exists && (twist !== 'mark' || twists.takesMarks?.(thing) !== false));
  if (left.length === 0) return;
  const chosen = random.pick(left);
  const kept = twists.keptWith?.(chosen) ?? [chosen];
  if (twist === 'mark') {
    note('late keep mark');
    chosen.marks = { ...chosen.marks, [random.pick(['flotsam-keep', 'Flotsam-Keep'])]: '' };
    world.publish(chosen);
    world.barWhile(chosen, kept, 'protected');
  } else if (twist === 'policy' && chosen.home !== 'theirs') {
    note('late policy entry');
    world.policy.push(chosen.id);
    world.barWhile(chosen, kept, 'protected', POLICY);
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
