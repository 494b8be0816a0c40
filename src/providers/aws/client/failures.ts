import { EC2ServiceException } from '@aws-sdk/client-ec2';
import { isThrottlingError, isTransientError } from '@smithy/core/retry';
import { UserError } from '../../../common/errors.ts';
import type { Gap } from '../../../engine/model/source.ts';
import { gapOfError, networkGap } from '../../../net/http.ts';
import type { SignedIn } from './credentials.ts';

const SIGNED_OUT = /^(AuthFailure|RequestExpired|ExpiredToken|InvalidClientTokenId|SignatureDoesNotMatch)$/;
const SERVER_ERROR = 500;

/** A failed call. `transient`: throttled, unanswered, or EC2's own fault. `refused`: any other answer of EC2's. */
export class AwsError extends Error {
  constructor(
    readonly type: 'signed-out' | 'forbidden' | 'transient' | 'refused',
    readonly gap: Gap,
    /** EC2's error code, if it answered. */
    readonly code?: string,
  ) {
    super(gap.error);
  }
}

export function failureOf(error: unknown, call: { action: string; service: string; signedIn?: SignedIn }): AwsError {
  const { action, service, signedIn } = call;
  if (error instanceof UserError) return new AwsError('signed-out', gapOfError(error));
  const status = (error as Partial<EC2ServiceException>).$metadata?.httpStatusCode;
  if (status === undefined) return new AwsError('transient', networkGap(service, error));
  if (!(error instanceof EC2ServiceException) || error.name === 'Unknown') return notEc2(service, status);

  const { name: code } = error;
  // The encoded part runs to a thousand characters that only an administrator can read.
  const message = error.message.replace(/\s*Encoded authorization failure message:.*/s, '').replace(/\.?$/, '.');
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

export function notEc2(service: string, status: number): AwsError {
  return new AwsError(status >= SERVER_ERROR ? 'transient' : 'refused', {
    error: `The reply from ${service} (HTTP ${status}) is not in EC2's format.`,
    fix: 'Check any proxy on the way, and AWS_ENDPOINT_URL if it is set.',
  });
}
