import * as z from 'zod';
import { UserError } from '../../../common/errors.ts';
import { nextStep } from '../../../common/next-step.ts';
import type { Gap } from '../../../engine/model/source.ts';
import { gapOfError, networkGap } from '../../../net/http.ts';
import { credentialKindOf, isCertificateRejected } from './credential-kind.ts';
import type { ClusterAccess } from './kubeconfig.ts';
import type { ApiReply } from './transport.ts';

export type KubeFailure = Gap & { status: 'forbidden' | 'failed' };

const statusSchema = z.object({
  kind: z.literal('Status'),
  message: z.string().optional(),
  reason: z.string().optional(),
  details: z.object({ name: z.string().optional() }).optional().catch(undefined),
});

/** The API server's own account of a reply. A proxy's error page has none. */
export function statusOf(reply: ApiReply): z.output<typeof statusSchema> | undefined {
  return statusSchema.safeParse(reply.body).data;
}

export function failureOfReply(reply: ApiReply, access: ClusterAccess): KubeFailure {
  const message = statusOf(reply)?.message?.replace(/\.$/, '');
  if (reply.status === 401) return rejected(access);
  if (reply.status === 403) {
    return {
      status: 'forbidden',
      error: `${message ?? 'Access is forbidden'}.`,
      fix: nextStep('Ask for that permission.', { type: 'doctor' }),
    };
  }
  return {
    status: 'failed',
    error: `${access.server.origin} answered ${reply.status}${message ? `: ${message}` : ', and not as a Kubernetes API server would'}.`,
    fix: 'Check that the address is right and the API server is healthy, then try again.',
  };
}

export function failureOfError(error: unknown, access: ClusterAccess): KubeFailure {
  if (isCertificateRejected(error)) return rejected(access);
  const gap = error instanceof UserError ? gapOfError(error) : networkGap(access.server.origin, error);
  return { status: 'failed', ...gap };
}

function rejected(access: ClusterAccess): KubeFailure {
  return {
    status: 'failed',
    signedOut: true,
    error: `The cluster rejected the credentials of context ${access.name}: they are wrong or have expired.`,
    fix: credentialKindOf(access).renewal,
  };
}
