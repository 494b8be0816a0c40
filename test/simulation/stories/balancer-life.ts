import { MINUTE, SECOND } from '../world/timeline.ts';
import { CALM, MID_SWEEP, type Cluster, type Story, type World } from '../world/world.ts';
import { aftermath } from './aftermath.ts';
import { LoadBalancer, type Maker } from './load-balancer.ts';

const FATES = [
  'serves',
  'stalled',
  'being deleted',
  'half built',
  'half deleted',
  'leaked',
  'leaked',
  'leaked',
] as const;

export type Fate = (typeof FATES)[number];

/** Creates an owner of this name. Its load balancer has yet to be built. */
export type Deploy = (name: string) => LoadBalancer;

/** Every cluster numbers its owners alike, so neighbours have the same names. */
const deployed = new WeakMap<Cluster, number>();

export function deployer(world: World, cluster: Cluster, maker: Maker): Deploy {
  const design = maker(world, cluster);
  return (name) => new LoadBalancer(world, design(name));
}

/** An owner gets a load balancer, and most often leaves it behind. A second owner may share some of its parts. */
export function* balancerLife(world: World, cluster: Cluster, maker: Maker, fate?: Fate): Story {
  const { random } = world;
  const number = (deployed.get(cluster) ?? 0) + 1;
  deployed.set(cluster, number);
  const deploy = deployer(world, cluster, maker);

  if (random.chance(0.3)) {
    const sibling = deploy(`api${number}`);
    yield* sibling.build();
    if (random.chance(0.4)) world.play(leave(world, sibling));
  }

  const name = `web${number}`;
  const balancer = deploy(name);
  const someSteps = random.between(1, balancer.design.parts.length - 1);
  fate ??= random.pick(FATES);
  yield* balancer.build(fate === 'stalled' || fate === 'half built' ? someSteps : Infinity);
  if (fate === 'serves' || fate === 'stalled') return;
  if (fate === 'being deleted') {
    yield MID_SWEEP;
    yield* balancer.dismantle(someSteps);
    yield random.between(SECOND, 5 * MINUTE);
    yield* balancer.dismantle();
  }
  if (fate === 'half deleted') yield* balancer.dismantle(someSteps);
  world.play(leave(world, balancer));
  yield* afterLeak(world, balancer, () => deploy(name));
}

/** What Flotsam cannot delete of it goes at once, or when the user runs the commands that Flotsam printed. */
function* leave(world: World, balancer: LoadBalancer): Story {
  balancer.leak();
  if (world.random.chance(0.3)) yield CALM;
  balancer.removeClutter();
}

function* afterLeak(world: World, balancer: LoadBalancer, deployAgain: () => LoadBalancer): Story {
  const { design } = balancer;
  // What is built first goes last, and so stands for the whole.
  const [first, ...rest] = balancer.own;
  if (!first || balancer.own.some(({ bars }) => bars.length > 0)) return;
  yield* aftermath(world, [first, ...rest], {
    isChain: true,
    keptWith: design.keptWith,
    takesMarks: design.takesMarks,
    *revive() {
      if (world.random.chance(0.4)) return design.meddle(balancer);
      const again = deployAgain();
      // Until the controller gets to it, nothing in the cloud shows that its parts are wanted.
      yield world.random.pick([0, MINUTE]);
      yield* again.build();
    },
    *reuseName() {
      for (const thing of [first, ...rest]) world.remove(thing);
      yield* deployAgain().build();
    },
  });
}
