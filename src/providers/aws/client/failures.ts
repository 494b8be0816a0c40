import type { EC2ServiceException } from '@aws-sdk/client-ec2';
import { isThrottlingError, isTransientError } from '@smithy/core/retry';
import { UserError } from '../../../common/errors.ts';
import type { Gap } from '../../../engine/model/source.ts';
import { gapOfError, networkGap } from '../../../net/http.ts';
import type { SignedIn } from './credentials.ts';

const SIGNED_OUT = /^(AuthFailure|RequestExpired|ExpiredToken|InvalidClientTokenId|SignatureDoesNotMatch)$/;
const HTTP_OK = 200;
const SERVER_ERROR = 500;

export interface Call {
  /** As IAM names it. */
  action: string;
  /** Such as `EC2`. */
  api: string;
  /** Where it is sent. */
  service: string;
}

/** Every SDK's exceptions have this shape. The SDK may name one otherwise than the service's `Code`. */
type Answer = EC2ServiceException & { Code?: string; Error?: { Code?: string } };

/** A failed call. `transient`: throttled, unanswered, or AWS's own fault. `refused`: any other answer. */
export class AwsError extends Error {
  constructor(
    readonly type: 'signed-out' | 'forbidden' | 'transient' | 'refused',
    readonly gap: Gap,
    /** The service's error code, if it answered. */
    readonly code?: string,
  ) {
    super(gap.error);
  }
}

export function failureOf(error: unknown, call: Call & { signedIn?: SignedIn }): AwsError {
  const { action, service, signedIn } = call;
  if (error instanceof UserError) return new AwsError('signed-out', gapOfError(error));
  const reply = error as Partial<Answer>;
  const status = reply.$metadata?.httpStatusCode;
  if (status === undefined) return new AwsError('transient', networkGap(service, error));
  const code = reply.Code ?? reply.Error?.Code ?? reply.name;
  if (!reply.$fault || !code || code === 'Unknown') return malformedReply(call, status);

  // The encoded part runs to a thousand characters that only an administrator can read.
  const message = (reply.message ?? '')
    .replace(/\s*Encoded authorization failure message:.*/s, '')
    .replace(/\.?$/, '.');
  const answer = `${code}: ${message}`;
  if (SIGNED_OUT.test(code)) {
    const fix = `${signedIn?.fix ?? ''} A wrong clock, or a region that the account has not enabled, looks the same.`;
    const gap = { error: `AWS refused ${signedIn?.name ?? 'the credentials'} (${answer})`, fix, signedOut: true };
    return new AwsError('signed-out', gap, code);
  }
  if (code === 'UnauthorizedOperation' || code === 'AccessDenied') {
    const fix = `Ask for ${action}, as in the policies in deploy/aws.`;
    return new AwsError('forbidden', { error: `${action} is not allowed. ${message}`, fix }, code);
  }
  const gap = { error: `${service} answered ${answer}`, fix: 'Try again in a few minutes.' };
  const named = { name: code, message };
  const isTransient = isThrottlingError(named) || isTransientError(named) || status >= SERVER_ERROR;
  return new AwsError(isTransient ? 'transient' : 'refused', gap, code);
}

export function malformedReply({ api, service }: Call, status = HTTP_OK): AwsError {
  return new AwsError(status >= SERVER_ERROR ? 'transient' : 'refused', {
    error: `The reply from ${service} (HTTP ${status}) is not in ${api}'s format.`,
    fix: 'Check any proxy on the way, and AWS_ENDPOINT_URL if it is set.',
  });
}
