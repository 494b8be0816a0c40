import * as z from 'zod';
import { CLUSTER_SIDE } from '../../../common/ids.ts';
import { listed } from '../../../common/text.ts';
import type { AccessCheck } from '../../../engine/model/access.ts';
import { sourcesOf, type Kind } from '../../../engine/model/kind.ts';
import type { KubeSource, KubeType } from '../object.ts';
import { pods } from '../pods.ts';
import { kubeSystem, persistentVolumes } from '../sources.ts';
import type { KubeTransport } from './transport.ts';

const whoAmISchema = z.object({ status: z.object({ userInfo: z.object({ username: z.string() }) }) });
const reviewSchema = z.object({ status: z.object({ allowed: z.boolean() }) });

interface Need {
  verb: string;
  type: KubeType;
  deletes?: string;
}

/** Reviews are sent by POST, but the server stores nothing. */
export async function whoAmI(transport: KubeTransport): Promise<string | undefined> {
  const body = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' };
  const path = `/apis/${body.apiVersion}/selfsubjectreviews`;
  const reply = await transport.read({ method: 'POST', path, body }).catch(() => undefined);
  return whoAmISchema.safeParse(reply?.body).data?.status.userInfo.username;
}

export function reviewAccess(
  transport: KubeTransport,
  kinds: readonly Kind[],
  signal?: AbortSignal,
): Promise<AccessCheck[]> {
  const sources = new Set([kubeSystem, ...sourcesOf(kinds)].filter((source) => source.side === CLUSTER_SIDE));
  const reads = [...sources].map((source): Need => {
    const { type } = source as KubeSource;
    return { verb: type.objectName ? 'get' : 'list', type };
  });
  const askedByName = kinds.flatMap((kind) => kind.witnesses).filter((witness) => witness.isAskedByName);
  const questions = [
    ...[...new Set(askedByName.map(({ source }) => source as KubeSource))].map(({ type }) => ({ verb: 'get', type })),
    ...(kinds.some((kind) => kind.isMachine)
      ? [pods, persistentVolumes].map(({ type }) => ({ verb: 'list', type }))
      : []),
  ];
  const writes = kinds
    .filter((kind) => kind.candidates.side === CLUSTER_SIDE)
    .flatMap((kind): Need[] => {
      const { type } = kind.candidates as KubeSource;
      // A custom resource's finalizer is released by a patch.
      const verbs = type.isCustom ? ['get', 'patch', 'delete'] : ['get', 'delete'];
      return verbs.map((verb) => ({ verb, type, deletes: kind.name }));
    });
  const others = questions.filter(
    (need) => ![...reads, ...writes].some(({ verb, type }) => verb === need.verb && type === need.type),
  );
  return Promise.all([...reads, ...others, ...writes].map((need) => review(transport, need, signal)));
}

/** One check for all, because a role from before `watch` lacks every one. */
export async function reviewWatchAccess(
  transport: KubeTransport,
  sources: readonly KubeSource[],
  signal?: AbortSignal,
): Promise<AccessCheck> {
  const checks = await Promise.all(sources.map(({ type }) => review(transport, { verb: 'watch', type }, signal)));
  const denied = sources.filter((_, index) => checks[index]?.status === 'denied').map(({ type }) => type.plural);
  const heading = { side: CLUSTER_SIDE, check: 'watch the cluster' };
  if (denied.length > 0) {
    const found = `You may not watch ${listed([...new Set(denied)])}. Only a watch needs that.`;
    return { ...heading, status: 'denied', found, fix: 'Ask for the current flotsam-scan role, in deploy/kubernetes.' };
  }
  return { status: 'ok', found: 'Allowed.', ...checks.find(({ status }) => status === 'unknown'), ...heading };
}

async function review(
  transport: KubeTransport,
  { verb, type, deletes }: Need,
  signal?: AbortSignal,
): Promise<AccessCheck> {
  const { group, plural: resource, namespace, objectName: name } = type;
  const spec = { resourceAttributes: { verb, group, resource, namespace, name } };
  const body = { apiVersion: 'authorization.k8s.io/v1', kind: 'SelfSubjectAccessReview', spec };
  const path = `/apis/${body.apiVersion}/selfsubjectaccessreviews`;
  const reply = await transport.read({ method: 'POST', path, body, signal }).catch(() => undefined);
  const allowed = reviewSchema.safeParse(reply?.body).data?.status.allowed;

  // Auto Mode serves types of the same names as the Load Balancer Controller's.
  const qualified = group === 'eks.amazonaws.com' ? `${resource}.${group}` : resource;
  const what = `${qualified}${name ? `/${name}` : ''}${namespace ? ` in ${namespace}` : ''}`;
  const heading = { side: CLUSTER_SIDE, check: `${verb} ${what}`, deletes };
  if (allowed) return { ...heading, status: 'ok', found: 'Allowed.' };
  if (allowed === undefined) {
    const fix = `Try "kubectl auth can-i ${verb} ${qualified}".`;
    return { ...heading, status: 'unknown', found: 'The API server did not answer the access review.', fix };
  }
  const role = deletes ? 'flotsam-sweep' : 'flotsam-scan';
  return {
    ...heading,
    status: 'denied',
    found: `You may not ${verb} ${what}.`,
    fix: `Ask for the ${role} role, in deploy/kubernetes.`,
  };
}
