import { CLUSTER_SIDE } from '../../common/ids.ts';
import type { Write } from '../../engine/model/kind.ts';
import type { KubeObject, KubeSource, KubeType } from './object.ts';

export interface PatchOperation {
  op: 'test' | 'add' | 'remove';
  path: string;
  value?: unknown;
}

export type KubeRequest = { type: KubeType; namespace?: string } & (
  | { verb: 'delete'; name: string; uid?: string; resourceVersion?: string; leavesFinalizers: boolean }
  | { verb: 'patch'; name: string; operations: PatchOperation[] }
  | { verb: 'create'; body: object }
);

export type KubeWrite = Write<KubeRequest>;

interface Step {
  last: boolean;
}

/** Deletes exactly the version that was read. With `leavesFinalizers`, it is done once it is accepted. */
export function deleteObject(
  { type }: KubeSource,
  { metadata }: KubeObject,
  { last, leavesFinalizers = false }: Step & { leavesFinalizers?: boolean },
): KubeWrite {
  const { name, namespace, uid, resourceVersion } = metadata;
  return {
    side: CLUSTER_SIDE,
    summary: `Delete ${type.kind} ${name}`,
    last,
    request: { verb: 'delete', type, namespace, name, uid, resourceVersion, leavesFinalizers },
  };
}

export function removeFinalizer(source: KubeSource, object: KubeObject, finalizer: string, step: Step): KubeWrite {
  const path = `/metadata/finalizers/${object.metadata.finalizers.indexOf(finalizer)}`;
  return patchObject(source, object, step, `Remove ${finalizer} from`, [
    { op: 'test', path, value: finalizer },
    { op: 'remove', path },
  ]);
}

export function addFinalizer(source: KubeSource, object: KubeObject, finalizer: string, step: Step): KubeWrite {
  const value = [...object.metadata.finalizers, finalizer];
  return patchObject(source, object, step, `Add ${finalizer} to`, [{ op: 'add', path: '/metadata/finalizers', value }]);
}

export function createObject(type: KubeType, namespace: string, body: object, summary: string): KubeWrite {
  return { side: CLUSTER_SIDE, summary, last: true, request: { verb: 'create', type, namespace, body } };
}

/** The patch applies only to the version that was read. */
function patchObject(
  { type }: KubeSource,
  { metadata }: KubeObject,
  { last }: Step,
  action: string,
  changes: PatchOperation[],
): KubeWrite {
  const { name, namespace, uid, resourceVersion } = metadata;
  const operations: PatchOperation[] = [
    { op: 'test', path: '/metadata/uid', value: uid },
    { op: 'test', path: '/metadata/resourceVersion', value: resourceVersion },
    ...changes,
  ];
  return {
    side: CLUSTER_SIDE,
    summary: `${action} ${type.kind} ${name}`,
    last,
    request: { verb: 'patch', type, namespace, name, operations },
  };
}
