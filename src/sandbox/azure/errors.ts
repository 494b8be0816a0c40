import { Refusal, type Reply } from '../http/messages.ts';
import type { JsonObject } from '../json.ts';
import { AKS, azureId, scopeOf } from './resources.ts';

const CLIENT = "The client 'demo-user@example.com' with object id '5c0e7a34-91d2-4b6f-8e13-a7f4c2d0b968'";
const MFA_CLAIMS = Buffer.from('{"access_token":{"acrs":{"essential":true,"values":["p1"]}}}').toString('base64');
const AUTHORITY = `https://login.microsoftonline.com/${AKS.tenantId}`;

export interface ErrorSubject {
  /** The resource that the request was about. */
  id: string;
  /** The id of whatever holds it: a VM, an endpoint, a lock's scope. */
  holder: string;
  action: string;
}

interface ErrorShape {
  status: number;
  message: (subject: ErrorSubject) => string;
  detail?: string;
  headers?: Record<string, string>;
}

const ERRORS = {
  NicReservedForAnotherVm: {
    status: 400,
    message: ({ id, holder }) =>
      `Nic(s) in request is reserved for another Virtual Machine for 180 seconds. Please provide another nic(s) or retry after 180 seconds. Reserved VM: ${holder}. Nic: ${id}`,
  },
  NicInUse: {
    status: 400,
    message: ({ id, holder }) =>
      `Network Interface ${id} is used by existing resource ${holder}. In order to delete the network interface, it must be dissociated from the resource.`,
  },
  NicInUseWithPrivateEndpoint: {
    status: 400,
    message: ({ id, holder }) =>
      `Network interface ${id} cannot be deleted because it is in use with private endpoint ${holder}.`,
  },
  PublicIPAddressCannotBeDeleted: {
    status: 400,
    message: ({ id, holder }) =>
      `Public IP address ${id} can not be deleted since it is still allocated to resource ${holder}.`,
  },
  OperationNotAllowed: {
    status: 409,
    message: ({ id, holder }) => `Disk ${lastSegment(id)} is attached to VM ${holder}.`,
  },
  AnotherOperationInProgress: {
    status: 409,
    message: () => 'Another operation on this or dependent resource is in progress.',
  },
  RetryableError: {
    status: 429,
    message: () => 'A retryable error occurred.',
    detail: 'RetryableErrorDueToAnotherOperation',
  },
  Canceled: {
    status: 409,
    message: () => 'Operation was canceled.',
    detail: 'CanceledAndSupersededDueToAnotherOperation',
  },
  ScopeLocked: {
    status: 409,
    message: ({ id, holder }) =>
      `The scope '${id}' cannot perform delete operation because following scope(s) are locked: '${holder}'. Please remove the lock and try again.`,
  },
  AuthorizationFailed: {
    status: 403,
    message: ({ id, action }) =>
      `${CLIENT} does not have authorization to perform action '${action}' over scope '${id}' or the scope is invalid.`,
  },
  LinkedAuthorizationFailed: {
    status: 403,
    message: ({ id, action, holder }) =>
      `${CLIENT} has permission on scope '${id}'; however, it does not have permission to perform action '${action}' on the linked scope(s) '${holder}'.`,
  },
  DenyAssignmentAuthorizationFailed: {
    status: 403,
    message: ({ id, action, holder }) =>
      `${CLIENT} has permission to perform action '${action}' on scope '${id}'; however, the access is denied because of the deny assignment at scope '${holder}'.`,
  },
  RequestDisallowedByAzure: {
    status: 401,
    message: ({ id }) =>
      `Resource '${lastSegment(id)}' was disallowed by Azure: authenticate through MFA to create, update or delete resources.`,
    headers: {
      'www-authenticate': `Bearer realm="", authorization_uri="${AUTHORITY}", error="insufficient_claims", claims="${MFA_CLAIMS}"`,
    },
  },
  InvalidAuthenticationToken: {
    status: 401,
    message: () => 'The access token is invalid.',
    headers: { 'www-authenticate': `Bearer authorization_uri="${AUTHORITY}", error="invalid_token"` },
  },
  ExpiredAuthenticationToken: {
    status: 401,
    message: () => 'The access token expiry UTC time is earlier than current UTC time.',
    headers: { 'www-authenticate': `Bearer authorization_uri="${AUTHORITY}", error="invalid_token"` },
  },
  ResourceNotFound: {
    status: 404,
    message: ({ id }) =>
      `The Resource '${id.split('/').slice(6).join('/')}' under resource group '${scopeOf(id).resourceGroup}' was not found.`,
  },
  ResourceGroupNotFound: {
    status: 404,
    message: ({ id }) => `Resource group '${scopeOf(id).resourceGroup}' could not be found.`,
  },
  SubscriptionNotFound: {
    status: 404,
    message: ({ id }) => `The subscription '${scopeOf(id).subscriptionId}' could not be found.`,
  },
  SubscriptionRequestsThrottled: {
    status: 429,
    message: ({ id }) =>
      `Number of requests for subscription '${scopeOf(id).subscriptionId}' exceeded the limit. Please try again later.`,
    headers: { 'retry-after': '1' },
  },
  RateLimiting: { status: 429, message: () => 'Client application has been throttled. Please try again later.' },
  InternalServerError: { status: 500, message: () => 'An internal error occurred. Please try again later.' },
  ServiceUnavailable: { status: 503, message: () => 'The service is temporarily unavailable.' },
} satisfies Record<string, ErrorShape>;

export type AzureErrorCode = keyof typeof ERRORS;

/** One of Azure's error replies. Pass it to `traffic.fail` to inject it. */
export function azureError(
  code: AzureErrorCode,
  subject: Partial<ErrorSubject> = {},
): Reply & { body: { error: JsonObject } } {
  const shape: ErrorShape = ERRORS[code];
  const { id = azureId('nic', 'unnamed'), action = 'Microsoft.Network/networkInterfaces/delete' } = subject;
  const message = shape.message({ id, action, holder: subject.holder ?? azureId('vm', lastSegment(id), scopeOf(id)) });
  const details = shape.detail
    ? [{ code: shape.detail, message: `Another operation is updating ${id}. Retry after 10 seconds.` }]
    : [];
  return { status: shape.status, headers: shape.headers, body: { error: { code, message, details } } };
}

export function refusal(code: AzureErrorCode, subject?: Partial<ErrorSubject>): Refusal {
  return new Refusal(azureError(code, subject));
}

/** For requests that are themselves wrong. */
export function malformed(code: string, message: string, status = 400): Refusal {
  return new Refusal({ status, body: { error: { code, message } } });
}

/** Resource Graph's own message only asks for a support case. The cause is in the details. */
export function pageTooLarge(bytes: number, limit: number): Refusal {
  const details = [
    { code: 'ResponsePayloadTooLarge', message: `The page has ${bytes} bytes, and the limit is ${limit}.` },
  ];
  const message = 'Please provide below info when asking for support: correlationId = 0.';
  return new Refusal({ status: 400, body: { error: { code: 'BadRequest', message, details } } });
}

function lastSegment(id: string): string {
  return id.slice(id.lastIndexOf('/') + 1);
}
