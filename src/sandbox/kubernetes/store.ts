import { RetiredIds, uuidFor } from '../names.ts';
import { ago } from '../time.ts';
import { History } from './history.ts';
import type { KubeObject } from './objects.ts';
import { BUILT_IN_TYPES, groupOf, qualifiedName, type ResourceType } from './resource-types.ts';

/** The cluster's etcd. Stored objects are replaced and never changed, so a list of them is a snapshot. */
export class ObjectStore {
  revision = 0;
  readonly #types = new Map(BUILT_IN_TYPES.map((type) => [qualifiedName(type), type]));
  readonly #objects = new Map<string, Map<string, KubeObject>>();
  readonly #histories = new Map<string, History>();
  readonly #retiredUids = new RetiredIds();

  get types(): ResourceType[] {
    return [...this.#types.values()];
  }

  install(type: ResourceType): void {
    this.#types.set(qualifiedName(type), type);
    this.historyOf(type).end();
  }

  uninstall(type: ResourceType): void {
    for (const object of this.list(type)) this.remove(type, object);
    this.#types.delete(qualifiedName(type));
    this.historyOf(type).end();
  }

  historyOf(type: ResourceType): History {
    const history = this.#histories.get(qualifiedName(type)) ?? new History();
    this.#histories.set(qualifiedName(type), history);
    return history;
  }

  /** Forgets every change so far. Takes a revision of its own, so that even the latest one expires. */
  compact(): void {
    this.revision++;
    for (const type of this.types) this.historyOf(type).forgetUpTo(this.revision);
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
    const { name, namespace, uid } = saved.metadata;
    const before = this.get(type, name, namespace);
    this.#table(type).set(keyOf(type, name, namespace), saved);
    const history = this.historyOf(type);
    if (before && before.metadata.uid !== uid) {
      // No object changes its UID: to a watch, the old one went and another came.
      history.add({ revision: this.revision, before });
      saved.metadata.resourceVersion = String(++this.revision);
      history.add({ revision: this.revision, after: saved });
    } else history.add({ revision: this.revision, before, after: saved });
    return saved;
  }

  remove(type: ResourceType, { metadata }: KubeObject): void {
    const before = this.get(type, metadata.name, metadata.namespace);
    this.#table(type).delete(keyOf(type, metadata.name, metadata.namespace));
    if (metadata.uid) this.#retiredUids.retire(metadata.uid);
    this.historyOf(type).add({ revision: ++this.revision, before });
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
