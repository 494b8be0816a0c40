import * as z from 'zod';
import { UserError } from '../../../common/errors.ts';
import { nextStep, withOptions, type NextStep } from '../../../common/next-step.ts';
import type { Gap } from '../../../engine/model/source.ts';
import { gapOfError } from '../../../net/http.ts';

export interface ArmReply {
  status: number;
  /** By lower-case name. */
  headers: Readonly<Record<string, string | undefined>>;
  body: unknown;
  /** How to renew the token that its request was signed with. */
  renewal?: string;
}

export interface ArmError {
  code: string;
  details: { code: string; message: string }[];
  /** `Code: Azure's own words.` */
  text: string;
  message: string;
}

export type Unread = { status: 'forbidden' | 'failed' } & Gap;

export const ROLE_FIX = nextStep('Have a role with that action assigned on the resource group.', { type: 'doctor' });
export const SCOPE_FIX = withOptions(
  'Check the subscription, the resource group and the Azure cloud.',
  'subscription',
  'resourceGroup',
  'azureCloud',
);

const MAX_MESSAGE_LENGTH = 600;

const errorBody = z.object({
  error: z.object({
    code: z.string(),
    message: z.string().catch(''),
    details: z
      .object({ code: z.string().catch(''), message: z.string() })
      .array()
      .catch([]),
  }),
});

export function errorOf({ status, body }: ArmReply): ArmError {
  const error = errorBody.safeParse(body).data?.error;
  if (!error) return { code: '', details: [], message: '', text: `Azure answered HTTP ${status}.` };
  // Resource Graph's own message only asks for a support case.
  const cause = (/asking for support/i.test(error.message) && error.details[0]) || error;
  const message = cause.message.replace(/\s+/g, ' ').trim().slice(0, MAX_MESSAGE_LENGTH);
  const text = `${cause.code}${message && `: ${message}`}`.replace(/\.?$/, '.');
  return { code: error.code, details: error.details, message, text };
}

export function isSuccess({ status }: ArmReply): boolean {
  return status >= 200 && status < 300;
}

/** Only Azure's word about the resource itself counts: a missing group, or a proxy's 404, does not. */
export function isNotFound(reply: ArmReply): boolean {
  return reply.status === 404 && ['ResourceNotFound', 'NotFound'].includes(errorOf(reply).code);
}

/** Azure answered a read with an error. */
export class ReadRefused extends UserError {
  readonly isForbidden: boolean;

  constructor(reply: ArmReply) {
    const { code, text } = errorOf(reply);
    super(reply.status === 401 ? 'signed-out' : 'unavailable', text, readFix(reply, code));
    this.isForbidden = reply.status === 403;
  }
}

function readFix({ status, renewal = 'Sign in to Azure.' }: ArmReply, code: string): NextStep {
  if (code === 'InvalidAuthenticationTokenTenant')
    return withOptions("Sign in to the subscription's tenant, or name it.", 'tenant');
  if (status === 401) return renewal;
  if (status === 403) return ROLE_FIX;
  return status === 404 ? SCOPE_FIX : 'Try again in a few minutes.';
}

/** The body of a successful reply. Throws a `UserError` for any other. */
export function bodyOf<T>(reply: ArmReply, schema: z.ZodType<T>): T {
  if (!isSuccess(reply)) throw new ReadRefused(reply);
  const parsed = schema.safeParse(reply.body);
  if (parsed.success) return parsed.data;
  throw unexpectedReply();
}

export function unexpectedReply(): UserError {
  const fix = 'Check FLOTSAM_AZURE_ENDPOINT and any proxy on the way, then try again.';
  return new UserError('unavailable', "The reply does not have Resource Manager's shape.", fix);
}

export function unread(error: unknown): Unread {
  const status = error instanceof ReadRefused && error.isForbidden ? 'forbidden' : 'failed';
  return { status, ...gapOfError(error instanceof UserError ? error : unexpectedReply()) };
}
