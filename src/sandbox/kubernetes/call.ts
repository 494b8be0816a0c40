import type { Request } from '../http/messages.ts';
import type { KubeObject } from './objects.ts';
import { apiVersionOf, type ResourceType } from './resource-types.ts';
import { notFound } from './status.ts';
import type { ObjectStore } from './store.ts';

/** One request for a served resource. */
export interface Call {
  request: Request;
  store: ObjectStore;
  type: ResourceType;
  version: string;
  namespace: string | undefined;
  /** Empty for a collection. */
  name: string;
  subresource: string | undefined;
}

export function existing({ store, type, name, namespace }: Call): KubeObject {
  const object = store.get(type, name, namespace);
  if (!object) throw notFound(type, name);
  return object;
}

/** Like a CRD without a conversion webhook, a change of version changes only `apiVersion`. */
export function inRequestedVersion({ type, version }: Call, object: KubeObject): KubeObject {
  return { ...object, kind: type.kind, apiVersion: apiVersionOf(type.group, version) };
}
