import type { ObjectRef } from '../../engine/finding.ts';
import type { KubeObject, KubeSource } from '../../kubernetes/object.ts';

export function objectRef(source: KubeSource, { id, metadata }: KubeObject): ObjectRef {
  return { kind: source.type.kind, name: metadata.name, namespace: metadata.namespace, source: source.name, id };
}

/** Whether the user asked about this object or its namespace. */
export function isAbout(subject: string | undefined, { id, name, namespace = '' }: ObjectRef): boolean {
  return subject !== undefined && [id, name, namespace, `${namespace}/${name}`].includes(subject);
}
