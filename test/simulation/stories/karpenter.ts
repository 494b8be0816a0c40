import { tie, type Thing } from '../world/thing.ts';
import { MINUTE } from '../world/timeline.ts';
import { MID_SWEEP, type Cluster, type Story, type World } from '../world/world.ts';
import { aftermath } from './aftermath.ts';
import { createObject, Kubelet, outage } from './cluster.ts';

export const NODE_POOL = 'general';

export interface Launched {
  machine: Thing;
  providerId: string;
  nodeName: string;
  /** Attaches a disk that holds data and would be deleted with the machine. */
  attachData(): void;
}

export interface Claim {
  name: string;
  object: Thing;
  providerId?: string;
}

export function createClaim(world: World, cluster: Cluster, name = `${NODE_POOL}-${world.serial()}`): Claim {
  const claim: Omit<Claim, 'object'> = { name };
  const object = createObject(world, cluster, {
    list: 'nodeclaims',
    name,
    marks: { 'karpenter.sh/nodepool': NODE_POOL },
    body: () => ({ status: { providerID: claim.providerId } }),
  });
  return Object.assign(claim, { object });
}

/** The life of a machine from its launch on, with both of Karpenter's races. */
export function* machineLife(world: World, cluster: Cluster, claim: Claim, launched: Launched): Story {
  const { random } = world;
  const { machine, providerId, nodeName } = launched;
  const parts: [Thing, ...Thing[]] = [machine, ...machine.takes];
  const kubelet = new Kubelet(world, cluster, nodeName, providerId);
  tie([...parts]);

  function* leak(): Story {
    world.abandon(parts);
    if (random.chance(0.15)) {
      yield random.pick([0, MID_SWEEP]);
      if (machine.exists) launched.attachData();
      return;
    }
    yield* aftermath(world, parts, {
      *revive() {
        if (!kubelet.lease) {
          kubelet.register();
          world.bar(parts, 'live', 'nodes');
          yield world.beat();
        }
        kubelet.start();
        world.bar(parts, 'live', 'leases');
      },
    });
  }

  yield random.chance(0.2) ? MID_SWEEP : world.beat();
  if (random.chance(0.3)) {
    // The claim is finalized before it has a providerID.
    world.remove(claim.object);
    return yield* leak();
  }
  claim.providerId = providerId;
  world.publish(claim.object);
  if (random.chance(0.15)) return;
  yield world.beat();
  kubelet.register();
  kubelet.start();

  const fate = random.pick(['runs', 'loses its claim', 'loses its Node', 'loses its Node', 'hangs', 'ends']);
  if (fate === 'runs') return;
  yield random.chance(0.3) ? MID_SWEEP : world.beat();
  world.remove(claim.object);
  if (fate === 'hangs') {
    kubelet.die();
    return yield* leak();
  }
  if (fate !== 'loses its claim') kubelet.deleteNode();
  yield random.pick([MINUTE, MID_SWEEP]);
  if (fate === 'ends') {
    kubelet.die();
    world.remove(machine);
  } else if (random.chance(0.6)) {
    yield* outage(world, kubelet);
  } else {
    kubelet.die();
    yield* leak();
  }
}
