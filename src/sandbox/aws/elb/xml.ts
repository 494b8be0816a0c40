import type { Reply } from '../../http/messages.ts';
import { escape, REQUEST_ID, xml } from '../xml.ts';

const ERRORS = {
  AccessDenied: [403, 'User is not authorized to perform this action because no identity-based policy allows it'],
  InternalFailure: [500, 'An internal error has occurred'],
  InvalidAction: [400, 'Could not find the operation for this version'],
  InvalidClientTokenId: [403, 'The security token included in the request is invalid.'],
  LoadBalancerNotFound: [400, 'One or more load balancers not found'],
  OperationNotPermitted: [400, 'The load balancer cannot be deleted because deletion protection is enabled'],
  ResourceInUse: [400, 'The resource is currently in use by a listener, a rule or another service'],
  TargetGroupNotFound: [400, 'One or more target groups not found'],
  Throttling: [400, 'Rate exceeded'],
  ValidationError: [400, 'Cannot describe more than 20 resources at a time'],
} as const;

export type ElbErrorCode = keyof typeof ERRORS;

export function elbError(code: ElbErrorCode): Reply {
  const [status, message] = ERRORS[code];
  const error = contentOf({ Error: { Type: 'Sender', Code: code, Message: message }, RequestId: REQUEST_ID });
  return xml(status, `<ErrorResponse>${error}</ErrorResponse>`);
}

export function elbReply(action: string, version: string, fields: object): Reply {
  const content = contentOf({ [`${action}Result`]: fields, ResponseMetadata: { RequestId: REQUEST_ID } });
  const namespace = `http://elasticloadbalancing.amazonaws.com/doc/${version}/`;
  return xml(200, `<${action}Response xmlns="${namespace}">${content}</${action}Response>`);
}

/** Unlike EC2's, an element is named just like its field. */
function contentOf(value: unknown): string {
  if (Array.isArray(value)) return value.map((item) => `<member>${contentOf(item)}</member>`).join('');
  if (!(value instanceof Object)) return escape(String(value));
  return Object.entries(value)
    .map(([field, inner]) => (inner === undefined ? '' : `<${field}>${contentOf(inner)}</${field}>`))
    .join('');
}
