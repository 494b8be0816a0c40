// States in which a load balancer that is needed looks like one that has leaked.
import { awsModel } from '../stories/aws.ts';
import { balancerLife, deployer } from '../stories/balancer-life.ts';
import { ingressUid } from '../stories/gcp-project.ts';
import { SERVICE_MAKERS } from '../stories/gcp-services.ts';
import type { LoadBalancer, Maker } from '../stories/load-balancer.ts';
import type { Stage } from '../stories/stage.ts';
import type { Thing } from '../world/thing.ts';
import { DAY } from '../world/timeline.ts';
import type { Cluster, Story } from '../world/world.ts';

/** A neighbour in the same project or account has Services and Ingresses of the same names as those that we deleted. */
export function* namesakes(stage: Stage): Story {
  const { world, ours, theirs } = stage;
  stage.placeTheirs(world.random.pick(['in our scope', 'in our account']));
  stage.found(ours);
  stage.found(theirs);
  const maker = pickMaker(stage);
  yield* balancerLife(world, theirs, maker, world.random.pick(['serves', 'stalled', 'leaked']));
  yield* balancerLife(world, ours, maker, 'leaked');
}

/** A neighbour's controller marks its load balancers as ours does: with a copied `ingress-uid`, or our cluster's name. */
export function* copiedMark(stage: Stage): Story {
  const { world, model, ours, theirs } = stage;
  const isAws = model === awsModel;
  stage.placeTheirs('in our scope');
  theirs.copiedMark = isAws ? ours.name : ingressUid(ours);
  stage.found(ours);
  stage.found(theirs);
  // Owners of one name would have the very same parts.
  const maker = isAws ? pickMaker(stage) : SERVICE_MAKERS['target pool'];
  const balancer = deployer(world, theirs, maker)('theirs');
  yield* balancer.build(isAws && world.random.chance(0.5) ? world.random.between(1, 3) : Infinity);
  yield* balancerLife(world, ours, maker, 'leaked');
}

/** An access proxy leaves the owner of a load balancer out of lists, and forbids reading it by name. */
export function* hiddenOwner(stage: Stage): Story {
  const { ours } = stage;
  stage.found(ours);
  // A group has no object that could be asked for.
  const balancer = yield* serving(stage, ours, pickMaker(stage, 'Ingress group'));
  balancer.design.owner.hidden = 'by a proxy';
}

/** Our cluster was deleted with its Services and Ingresses still in it, beside a neighbour whose own have the same names. */
export function* retiredCluster(stage: Stage): Story {
  const { world, model, ours, theirs } = stage;
  const { random } = world;
  stage.placeTheirs('in our scope');
  declareRetired(stage);
  stage.found(theirs);
  const balancers: LoadBalancer[] = [];
  for (const name of ['web', 'api'].slice(random.between(0, 1))) {
    const maker = pickMaker(stage);
    balancers.push(yield* serving(stage, ours, maker, name));
    if (random.chance(0.6)) yield* serving(stage, theirs, maker, name);
  }
  if (model === awsModel) {
    world.abandon([model.holdings[0]!(world, ours).resource]);
    if (random.chance(0.5)) stage.leakMachine(ours);
  }

  yield stage.until(random.pick([DAY, 2 * DAY]));
  for (const balancer of balancers) balancer.leak();
  for (const balancer of balancers) balancer.removeClutter();
  const own = world.things.filter(({ cluster }) => cluster === ours);
  for (const thing of own) if (thing.home === ours.home || thing.goesWithCluster) world.remove(thing);
  if (model !== awsModel) excuseUnproven(own);
}

/** On Google Cloud the declared UID proves only what was named or described after it. What proves the rest stays with it. */
function excuseUnproven(own: readonly Thing[]): void {
  const unproven = own.filter(({ kind, name }) => kind && kind !== 'gce-neg' && !name.startsWith('k8s2-'));
  for (const thing of unproven) thing.excuses.push(() => true);
  for (const thing of own.filter(({ kind }) => kind === 'gce-neg' || kind === 'gce-firewall'))
    thing.excuses.push(() => unproven.some(({ exists }) => exists));
}

/** The user tears down a cluster that is alive, though none of its load balancers has a healthy target. */
export function* mistakenTeardown(stage: Stage): Story {
  declareRetired(stage);
  yield* serving(stage, stage.ours, pickMaker(stage));
}

function declareRetired(stage: Stage): void {
  const { model, ours, habits } = stage;
  ours.isSelfManaged = false;
  stage.found(ours);
  habits.retiredCluster = model === awsModel ? ours.name : ours.uid;
}

function pickMaker({ world, model }: Stage, except?: string): Maker {
  return world.random.pick(Object.entries(model.makers!).filter(([name]) => name !== except))[1];
}

function* serving({ world }: Stage, cluster: Cluster, maker: Maker, name = 'web'): Story<LoadBalancer> {
  const balancer = deployer(world, cluster, maker)(name);
  yield* balancer.build();
  return balancer;
}
