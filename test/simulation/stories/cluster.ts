import type { Blueprint, Thing } from '../world/thing.ts';
import { MINUTE, SECOND, stamp } from '../world/timeline.ts';
import type { Cluster, Story, World } from '../world/world.ts';
import { aftermath } from './aftermath.ts';
import type { Holding } from './model.ts';

type CreateDisk = (world: World, cluster: Cluster, volumeName: string) => Thing;

/** All of an object but its usual metadata. */
type ObjectBody = { metadata?: object } & Record<string, unknown>;

interface ObjectBlueprint extends Pick<Blueprint, 'list' | 'name' | 'kind' | 'marks' | 'finalizers' | 'filters'> {
  /** Where it differs from the list's name. */
  plural?: string;
  namespace?: string;
  uid?: string;
  body?(): ObjectBody;
}

export function createObject(world: World, cluster: Cluster, blueprint: ObjectBlueprint): Thing {
  const { list, plural = list, name, namespace, kind, marks, finalizers, filters } = blueprint;
  const creationTimestamp = stamp(world.now);
  return world.create(cluster, {
    home: cluster.home,
    id: namespace ? `${plural}/${namespace}/${name}` : `${plural}/${name}`,
    list,
    name,
    kind,
    marks,
    finalizers,
    filters,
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

/** An object whose controller writes to it again every period, for as long as `isAlive`. */
export function createRepeating(
  world: World,
  cluster: Cluster,
  periodMs: number,
  isAlive: () => boolean,
  { body, ...blueprint }: Omit<ObjectBlueprint, 'body'> & { body(writtenAt: string): ObjectBody },
): Thing {
  let writtenAt = world.now;
  const thing = createObject(world, cluster, { ...blueprint, body: () => body(stamp(writtenAt)) });
  thing.refresh = () => {
    if (!isAlive() || world.now - writtenAt < periodMs) return;
    writtenAt = world.now - ((world.now - writtenAt) % periodMs);
    world.publish(thing);
  };
  return thing;
}

/** A CSI driver makes a disk, and only then its PersistentVolume. */
export function* volumeLife(world: World, cluster: Cluster, createDisk: CreateDisk): Story {
  const { random } = world;
  const name = `pvc-${world.serial()}`;
  const disk = createDisk(world, cluster, name);
  world.bar([disk], 'live');
  yield random.between(SECOND, 20 * MINUTE);
  const volume = createVolume(world, cluster, name, disk);
  if (random.chance(0.25)) return;
  yield world.beat();
  world.remove(volume);
  world.abandon([disk]);
  // Retained on purpose. Only the user knows.
  if (random.chance(0.2)) return world.bar([disk], 'data');
  yield* aftermath(world, [disk], {
    *revive() {
      createVolume(world, cluster, `imported-${world.serial()}`, disk);
      world.bar([disk], 'live', 'persistentvolumes');
      yield 0;
    },
  });
}

/** The disk of a workload that is scaled to zero. */
export function idleDisk(world: World, cluster: Cluster, createDisk: CreateDisk): Holding {
  const name = `pvc-${world.serial()}`;
  const resource = createDisk(world, cluster, name);
  world.bar([resource], 'live');
  const createOwner = (): Thing => createVolume(world, cluster, name, resource);
  return { resource, owners: [createOwner()], createOwner };
}

function createVolume(world: World, cluster: Cluster, name: string, { id }: Thing): Thing {
  return createObject(world, cluster, {
    list: 'persistentvolumes',
    name,
    body: () => ({ spec: { csi: { volumeHandle: id } }, status: { phase: world.random.pick(['Bound', 'Released']) } }),
  });
}
