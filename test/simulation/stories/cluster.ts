import type { Blueprint, Thing } from '../world/thing.ts';
import { MINUTE, SECOND, stamp } from '../world/timeline.ts';
import { MID_SWEEP, type Cluster, type Story, type World } from '../world/world.ts';
import { aftermath } from './aftermath.ts';

const RENEWAL_MS = 10 * SECOND;

interface ObjectBlueprint extends Pick<Blueprint, 'list' | 'name' | 'kind' | 'marks' | 'finalizers'> {
  /** Where it differs from the list's name. */
  plural?: string;
  namespace?: string;
  uid?: string;
  body?(): { metadata?: object; spec?: object; status?: object; data?: object };
}

export function createObject(world: World, cluster: Cluster, blueprint: ObjectBlueprint): Thing {
  const { list, plural = list, name, namespace, kind, marks, finalizers } = blueprint;
  const creationTimestamp = stamp(world.now);
  return world.create(cluster, {
    home: cluster.home,
    id: namespace ? `${plural}/${namespace}/${name}` : `${plural}/${name}`,
    list,
    name,
    kind,
    marks,
    finalizers,
    render(thing) {
      const body = blueprint.body?.();
      const metadata = {
        name,
        namespace,
        uid: blueprint.uid ?? thing.uid,
        resourceVersion: String(thing.versions.length + 1),
        creationTimestamp,
        deletionTimestamp: thing.deletingSince && stamp(thing.deletingSince),
        labels: thing.marks,
        finalizers: thing.finalizers,
      };
      return { ...body, metadata: Object.assign(metadata, body?.metadata) };
    },
  });
}

/** A machine's Node and Lease. Like a kubelet before 1.29, it renews an ownerless Lease when its Node is gone. */
export class Kubelet {
  node: Thing | undefined;
  lease: Thing | undefined;
  private isRunning = false;
  private renewedAt = 0;

  constructor(
    private readonly world: World,
    private readonly cluster: Cluster,
    private readonly name: string,
    private readonly providerID: string,
  ) {}

  register(): void {
    const { world, providerID } = this;
    this.node = createObject(world, this.cluster, {
      list: 'nodes',
      name: this.name,
      body: () => ({
        spec: { providerID },
        status: { conditions: [{ type: 'Ready', status: this.isRunning || !this.node ? 'True' : 'Unknown' }] },
      }),
    });
    if (this.lease) world.bar([this.lease], 'live', 'nodes');
  }

  start(): void {
    const { world, name } = this;
    this.isRunning = true;
    this.renewedAt = world.now;
    if (this.lease?.exists) world.publish(this.lease);
    else this.lease = this.createLease(name);
    world.bar([this.lease], 'live', 'leases');
    if (this.node) world.publish(this.node);
  }

  /** It stops renewing, which may be its death or only a broken link. */
  fallSilent(): void {
    this.lease?.refresh?.();
    this.isRunning = false;
    if (this.node) this.world.publish(this.node);
  }

  die(): void {
    this.fallSilent();
    if (this.lease && !this.node?.exists) this.world.abandon([this.lease]);
  }

  /** Kubernetes collects the Lease with its Node. */
  deleteNode(): void {
    this.world.remove(this.node);
    this.world.remove(this.lease);
    this.node = undefined;
    if (this.isRunning) this.start();
  }

  private createLease(name: string): Thing {
    const { world } = this;
    const lease = createObject(world, this.cluster, {
      list: 'leases',
      kind: 'node-lease',
      namespace: 'kube-node-lease',
      name,
      body: () => ({
        metadata: { ownerReferences: this.node ? [{ kind: 'Node', name, uid: this.node.uid }] : [] },
        spec: { holderIdentity: name, renewTime: stamp(this.renewedAt) },
      }),
    });
    lease.refresh = () => {
      if (!this.isRunning || world.now - this.renewedAt < RENEWAL_MS) return;
      this.renewedAt = world.now - ((world.now - this.renewedAt) % RENEWAL_MS);
      world.publish(lease);
    };
    return lease;
  }
}

/** A link breaks for less than any grace. Whatever is behind it stays live. */
export function* outage(world: World, kubelet: Kubelet): Story {
  kubelet.fallSilent();
  yield world.random.between(MINUTE, 8 * MINUTE);
  kubelet.start();
}

/** Somebody deletes the Node of a machine that no cloud rule knows. */
export function* strayLease(world: World, cluster: Cluster): Story {
  const kubelet = new Kubelet(world, cluster, `metal-${world.serial()}`, 'metal://rack');
  kubelet.start();
  const lease = kubelet.lease!;
  yield world.beat();
  if (world.random.chance(0.3)) return yield* outage(world, kubelet);
  kubelet.die();
  yield* aftermath(world, [lease], {
    *revive() {
      if (world.random.chance(0.5)) {
        kubelet.register();
        yield world.beat();
      }
      kubelet.start();
    },
    *reuseName() {
      world.remove(lease);
      kubelet.start();
      yield MID_SWEEP;
      kubelet.die();
    },
  });
}

/** A CSI driver makes a disk, and only then its PersistentVolume. */
export function* volumeLife(world: World, cluster: Cluster, createDisk: () => Thing): Story {
  const { random } = world;
  const bind = ({ id }: Thing): Thing =>
    createObject(world, cluster, {
      list: 'persistentvolumes',
      name: `pv-${world.serial()}`,
      body: () => ({ spec: { csi: { volumeHandle: id } }, status: { phase: random.pick(['Bound', 'Released']) } }),
    });

  const disk = createDisk();
  world.bar([disk], 'live');
  yield random.between(SECOND, 20 * MINUTE);
  const volume = bind(disk);
  if (random.chance(0.25)) return;
  yield world.beat();
  world.remove(volume);
  world.abandon([disk]);
  // Retained on purpose. Only the user knows.
  if (random.chance(0.2)) return world.bar([disk], 'data');
  yield* aftermath(world, [disk], {
    *revive() {
      bind(disk);
      world.bar([disk], 'live', 'persistentvolumes');
      yield 0;
    },
  });
}
