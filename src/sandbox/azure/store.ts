import { merge, textAt, type JsonObject } from '../json.ts';
import { RetiredIds, uuidFor } from '../names.ts';
import {
  AKS,
  groupId,
  isWithin,
  kindOf,
  RESOURCE_KINDS,
  sameText,
  scopeOf,
  type ArmResource,
  type Scope,
} from './resources.ts';

export interface Stored {
  resource: ArmResource;
  createdTime: string | undefined;
  changedTime: string;
}

export interface ResourceGroup {
  id: string;
  name: string;
  type: string;
  location: string;
  managedBy?: string;
  tags?: Record<string, string>;
  properties: JsonObject;
}

export interface GroupOptions extends Scope {
  tags?: Record<string, string>;
  managedBy?: string;
}

/** What really exists. Ids ignore case. Stored resources are replaced and never changed. */
export class ResourceStore {
  readonly #groups = new Map<string, ResourceGroup>();
  readonly #resources = new Map<string, Stored>();
  readonly #retiredIds = new RetiredIds();
  #revision = 0;

  constructor(private readonly onChange: (id: string, resource: ArmResource | undefined) => void) {}

  get groups(): ResourceGroup[] {
    return [...this.#groups.values()];
  }

  get subscriptionIds(): string[] {
    return [...new Set([AKS.subscriptionId, ...this.groups.map(({ id }) => scopeOf(id).subscriptionId)])];
  }

  group(id: string): ResourceGroup | undefined {
    return this.#groups.get(groupId(scopeOf(id)).toLowerCase());
  }

  putGroup({ tags, managedBy, ...scope }: GroupOptions): void {
    const id = groupId(scope);
    this.#groups.set(id.toLowerCase(), {
      id,
      name: scopeOf(id).resourceGroup,
      type: 'Microsoft.Resources/resourceGroups',
      location: AKS.location,
      managedBy,
      tags,
      properties: { provisioningState: 'Succeeded' },
    });
  }

  removeGroup(id: string): void {
    for (const { resource } of this.within(id)) this.remove(resource.id);
    this.#groups.delete(id.toLowerCase());
  }

  get(id: string): ArmResource | undefined {
    return this.#resources.get(id.toLowerCase())?.resource;
  }

  within(scope: string, type?: string): Stored[] {
    return [...this.#resources.values()].filter(
      ({ resource }) => (type === undefined || sameText(resource.type, type)) && isWithin(resource.id, scope),
    );
  }

  put({ createdTime, ...given }: ArmResource): void {
    const key = given.id.toLowerCase();
    if (!this.group(key)) this.putGroup(scopeOf(given.id));
    const field = uniqueIdField(given);
    const uniqueId = textAt(given.properties, field);
    const resource = merge(given, {
      etag: `W/"${uuidFor(`${key}/${++this.#revision}`)}"`,
      properties: { [field]: uniqueId && this.#retiredIds.fresh(uniqueId) },
    });
    const previous = this.#resources.get(key);
    this.#resources.set(key, {
      resource,
      createdTime: createdTime ?? previous?.createdTime,
      changedTime: (previous ? undefined : createdTime) ?? new Date().toISOString(),
    });
    this.onChange(key, resource);
  }

  /** Does nothing if the resource is gone. */
  patch(id: string, changes: JsonObject): void {
    const resource = this.get(id);
    if (resource) this.put(merge(resource, changes));
  }

  remove(id: string): void {
    const resource = this.get(id);
    if (!resource) return;
    this.#retiredIds.retire(textAt(resource.properties, uniqueIdField(resource)) ?? '');
    this.#resources.delete(id.toLowerCase());
    this.onChange(id.toLowerCase(), undefined);
  }
}

function uniqueIdField({ type }: ArmResource): string {
  return RESOURCE_KINDS[kindOf(type) ?? 'nic'].uniqueIdField;
}
