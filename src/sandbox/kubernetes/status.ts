import { Refusal, type Reply } from '../http/messages.ts';
import type { JsonObject } from '../json.ts';
import { qualifiedName, type ResourceType } from './resource-types.ts';

/** A failure in the API server's own format. Pass it to `traffic.fail` to inject one. */
export function kubernetesError(code: number, reason: string, message: string, rest: JsonObject = {}): Reply {
  return {
    status: code,
    body: { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Failure', message, reason, code, ...rest },
  };
}

export function refusal(code: number, reason: string, message: string, rest?: JsonObject): Refusal {
  return new Refusal(kubernetesError(code, reason, message, rest));
}

export function detailsOf(type: ResourceType, name: string): JsonObject {
  return { name, group: type.group || undefined, kind: type.plural };
}

export function notFound(type: ResourceType, name: string): Refusal {
  return refusal(404, 'NotFound', `${qualifiedName(type)} "${name}" not found`, { details: detailsOf(type, name) });
}

export function conflict(type: ResourceType, name: string, why: string): Refusal {
  const message = `Operation cannot be fulfilled on ${qualifiedName(type)} "${name}": ${why}`;
  return refusal(409, 'Conflict', message, { details: detailsOf(type, name) });
}

export const badRequest = (message: string): Refusal => refusal(400, 'BadRequest', message);

export const invalid = (message: string): Refusal => refusal(422, 'Invalid', message);

/** An API that is not served answers in plain text, unlike a missing object. */
export const NOT_SERVED: Reply = { status: 404, body: '404 page not found\n' };
