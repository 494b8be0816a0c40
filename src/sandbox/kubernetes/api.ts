import type { Reply, Request } from '../http/messages.ts';
import type { Access, Verb } from './access.ts';
import { existing, inRequestedVersion, type Call } from './call.ts';
import { discoveryDocument, REVIEW_TYPES } from './discovery.ts';
import type { Pager } from './pager.ts';
import { apiVersionOf } from './resource-types.ts';
import { badRequest, NOT_SERVED, refusal } from './status.ts';
import type { ObjectStore } from './store.ts';
import { isSet } from './watch-stream.ts';
import type { Watches } from './watches.ts';
import { create, patch, remove, update } from './writes.ts';

const RESOURCE_PATH =
  /^\/(?:api|apis\/(?<group>[^/]+))\/(?<version>[^/]+)\/(?:namespaces\/(?<namespace>[^/]+)\/(?!status$))?(?<plural>[^/]+)(?:\/(?<name>[^/]+))?(?:\/(?<subresource>[^/]+))?\/?$/;

const COLLECTION_VERBS: Record<string, Verb> = { GET: 'list', POST: 'create' };
const OBJECT_VERBS: Record<string, Verb> = { GET: 'get', PUT: 'update', PATCH: 'patch', DELETE: 'delete' };

export interface ApiState {
  store: ObjectStore;
  access: Access;
  pager: Pager;
  watches: Watches;
  version: string;
  logs: Map<string, string>;
}

export const logKey = (namespace: string | undefined, pod: string, previous: boolean): string =>
  JSON.stringify([namespace, pod, previous]);

export function answer(request: Request, state: ApiState): Reply {
  const { store, access } = state;
  access.authenticate(request);
  const parts = RESOURCE_PATH.exec(request.path)?.groups;
  if (!parts) {
    const document = discoveryDocument(request.path, store.types, state.version);
    return document ? { status: 200, body: document } : NOT_SERVED;
  }

  const { group = '', version = '', plural = '', name = '', namespace, subresource } = parts;
  const type = [...store.types, ...REVIEW_TYPES].find(
    (each) => each.group === group && each.plural === plural && each.versions.includes(version),
  );
  if (type && REVIEW_TYPES.includes(type)) return access.review(type.kind, apiVersionOf(group, version), request);

  const plainVerb = (name ? OBJECT_VERBS : COLLECTION_VERBS)[request.method];
  const verb = plainVerb === 'list' && isSet(request.query, 'watch') ? 'watch' : plainVerb;
  if (!verb) {
    throw refusal(405, 'MethodNotAllowed', 'the server does not allow this method on the requested resource');
  }
  // Authorization comes first, so a 403 says nothing about whether the CRD exists.
  access.authorize(verb, subresource ? `${plural}/${subresource}` : plural, group, namespace);
  if (!type || (type.namespaced ? namespace === undefined && plainVerb !== 'list' : namespace !== undefined))
    return NOT_SERVED;

  const call: Call = { request, store, type, version, namespace, name, subresource };
  if (type.kind === 'Pod' && subresource === 'log') return podLog(call, state.logs);
  if (subresource && !(subresource === 'status' && type.statusSubresource)) return NOT_SERVED;
  if (verb === 'get') return { status: 200, body: inRequestedVersion(call, existing(call)) };
  if (verb === 'watch') return state.watches.answer(call);
  return verb === 'list' ? state.pager.list(call) : { create, update, patch, delete: remove }[verb](call);
}

function podLog(call: Call, logs: Map<string, string>): Reply {
  const { name, namespace } = existing(call).metadata;
  const { query } = call.request;
  const previous = query.get('previous') === 'true';
  const log = logs.get(logKey(namespace, name, previous));
  if (previous && log === undefined) throw badRequest(`previous terminated container in pod "${name}" not found`);

  const lines = (log ?? '').split(/(?<=\n)/);
  const tail = lines.slice(Math.max(0, lines.length - Number(query.get('tailLines') ?? Infinity))).join('');
  const limitBytes = Number(query.get('limitBytes') ?? Infinity);
  return { status: 200, body: Buffer.from(tail).subarray(0, limitBytes).toString() };
}
