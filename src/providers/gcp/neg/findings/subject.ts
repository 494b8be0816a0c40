import type { ObjectRef } from '../../../../engine/model/finding.ts';

/** Whether the user asked about this object or its namespace. */
export function isAbout(subject: string | undefined, { id, name, namespace = '' }: ObjectRef): boolean {
  return subject !== undefined && [id, name, namespace, `${namespace}/${name}`].includes(subject);
}
