import type { KubeObject } from './objects.ts';
import type { ObjectStore } from './store.ts';
import { isHeld, markedDeleting } from './writes.ts';

/** Does the work of the garbage collector and the namespace controller, until nothing is left to do. */
export function runControllers(store: ObjectStore): void {
  for (let revision = -1; revision !== store.revision;) {
    revision = store.revision;
    const all = store.types.flatMap((type) => store.list(type).map((object) => ({ type, object })));
    const uids = new Set(all.map(({ object }) => object.metadata.uid));
    const occupied = new Set(all.map(({ object }) => object.metadata.namespace));
    const terminating = new Set<string | undefined>(
      all.filter(({ object }) => isTerminatingNamespace(object)).map(({ object }) => object.metadata.name),
    );
    // Owners of a kind that the sandbox does not serve, such as ReplicaSets, count as alive.
    const kinds = new Set(store.types.map((type) => type.kind));

    for (const { type, object } of all) {
      const { name, namespace, ownerReferences: owners = [], deletionTimestamp } = object.metadata;
      const abandoned = owners.length > 0 && owners.every(({ kind, uid }) => kinds.has(kind) && !uids.has(uid));
      if (isTerminatingNamespace(object)) {
        if (!occupied.has(name) && !object.metadata.finalizers?.length) store.remove(type, object);
      } else if (abandoned || terminating.has(namespace)) {
        if (!isHeld(type, object)) store.remove(type, object);
        else if (!deletionTimestamp) store.save(type, markedDeleting(object));
      }
    }
  }
}

function isTerminatingNamespace({ kind, metadata }: KubeObject): boolean {
  return kind === 'Namespace' && metadata.deletionTimestamp !== undefined;
}
