import { RetiredIds, uuidFor } from '../names.ts';
import { ago } from '../time.ts';
import type { KubeObject } from './objects.ts';
import { BUILT_IN_TYPES, groupOf, qualifiedName, type ResourceType } from './resource-types.ts';

/** The cluster's etcd. Stored objects are replaced and never changed, so a list of them is a snapshot. */
export class ObjectStore {
  revision = 0;
  readonly #types = new Map(BUILT_IN_TYPES.map((type) => [qualifiedName(type), type]));
  readonly #objects = new Map<string, Map<string, KubeObject>>();
  readonly #retiredUids = new RetiredIds();

  get types(): ResourceType[] {
    return [...this.#types.values()];
  }

  install(type: ResourceType): void {
    this.#types.set(qualifiedName(type), type);
  }

  uninstall(type: ResourceType): void {
    this.#types.delete(qualifiedName(type));
    this.#objects.delete(qualifiedName(type));
  }

  /** By plural, or by `plural.group`. */
  typeNamed(resource: string): ResourceType {
    const type = this.#types.get(resource) ?? this.types.find(({ plural }) => plural === resource);
    if (!type) throw new Error(`The sandbox cluster does not serve "${resource}". Install it first.`);
    return type;
  }

  typeOf({ apiVersion, kind }: KubeObject): ResourceType {
    const type = this.types.find((each) => each.kind === kind && each.group === groupOf(apiVersion));
    if (!type) throw new Error(`The sandbox cluster does not serve ${apiVersion} ${kind}. Install it first.`);
    return type;
  }

  get(type: ResourceType, name: string, namespace?: string): KubeObject | undefined {
    return this.#table(type).get(keyOf(type, name, namespace));
  }

  /** In key order, as etcd gives them. */
  list(type: ResourceType): KubeObject[] {
    return [...this.#table(type)].sort(([left], [right]) => (left < right ? -1 : 1)).map(([, object]) => object);
  }

  /** Fills in what the server owns, without storing anything. */
  stamped(type: ResourceType, object: KubeObject): KubeObject {
    const { name, namespace, uid, creationTimestamp } = object.metadata;
    const metadata = {
      ...object.metadata,
      uid: this.#retiredUids.fresh(uid ?? this.get(type, name, namespace)?.metadata.uid ?? defaultUid(object)),
      creationTimestamp: creationTimestamp ?? ago(0),
    };
    return { ...object, metadata };
  }

  save(type: ResourceType, object: KubeObject): KubeObject {
    const saved = this.stamped(type, object);
    saved.metadata.resourceVersion = String(++this.revision);
    this.#table(type).set(keyOf(type, saved.metadata.name, saved.metadata.namespace), saved);
    return saved;
  }

  remove(type: ResourceType, { metadata }: KubeObject): void {
    this.#table(type).delete(keyOf(type, metadata.name, metadata.namespace));
    if (metadata.uid) this.#retiredUids.retire(metadata.uid);
    this.revision++;
  }

  #table(type: ResourceType): Map<string, KubeObject> {
    const table = this.#objects.get(qualifiedName(type)) ?? new Map<string, KubeObject>();
    this.#objects.set(qualifiedName(type), table);
    return table;
  }
}

export function defaultUid({ kind, metadata }: KubeObject): string {
  return uuidFor(`${kind}/${metadata.namespace ?? ''}/${metadata.name}`);
}

function keyOf(type: ResourceType, name: string, namespace = ''): string {
  return type.namespaced ? `${namespace}/${name}` : name;
}
