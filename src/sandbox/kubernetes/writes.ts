import { isDeepStrictEqual } from 'node:util';
import jsonPatch, { type Operation } from 'fast-json-patch';
import type { Reply } from '../http/messages.ts';
import { isObject, listAt, merge, parseJson, textAt, type JsonObject } from '../json.ts';
import { suffixFor } from '../names.ts';
import { ago } from '../time.ts';
import { existing, inRequestedVersion, type Call } from './call.ts';
import type { KubeObject, ObjectMeta } from './objects.ts';
import { qualifiedName, type ResourceType } from './resource-types.ts';
import { badRequest, conflict, detailsOf, invalid, notFound, refusal } from './status.ts';

const JSON_PATCH = 'application/json-patch+json';
const MERGE_PATCH = 'application/merge-patch+json';

export function create(call: Call): Reply {
  const { store, type, namespace, request } = call;
  const sent = bodyObject(call);
  const prefix = textAt(sent, 'metadata.generateName');
  const name = textAt(sent, 'metadata.name') ?? (prefix && prefix + suffixFor(`${prefix}${store.revision}`));
  if (!name) throw invalid(`${type.kind} "" is invalid: metadata.name: Required value`);

  const namespaces = store.typeNamed('namespaces');
  if (namespace !== undefined && !store.get(namespaces, namespace)) throw notFound(namespaces, namespace);
  if (store.get(type, name, namespace)) {
    const message = `${qualifiedName(type)} "${name}" already exists`;
    throw refusal(409, 'AlreadyExists', message, { details: detailsOf(type, name) });
  }

  const object = merge(inRequestedVersion(call, sent as KubeObject), {
    metadata: { name, namespace, uid: null, resourceVersion: null, creationTimestamp: null, deletionTimestamp: null },
    // A kubelet registers its Node with a status. Everything else must use the subresource.
    ...(type.statusSubresource && type.kind !== 'Node' && { status: null }),
    ...(type.kind === 'Namespace' && { spec: { finalizers: ['kubernetes'] }, status: { phase: 'Active' } }),
  });
  return { status: 201, body: request.query.has('dryRun') ? store.stamped(type, object) : store.save(type, object) };
}

export function update(call: Call): Reply {
  const { store, type, name, namespace } = call;
  const sent = bodyObject(call);
  if (textAt(sent, 'metadata.name') !== name) {
    throw badRequest(`the name of the object does not match the name on the URL (${name})`);
  }
  const current = store.get(type, name, namespace);
  if (current || type.kind === 'Lease')
    checkPrecondition(call, 'UID', textAt(sent, 'metadata.uid'), current?.metadata.uid);
  // A PUT creates a missing Lease, which is how an old kubelet leaks one.
  if (!current && type.kind === 'Lease') return create(call);
  return replace(call, existing(call), sent as KubeObject);
}

export function patch(call: Call): Reply {
  const contentType = call.request.headers['content-type']?.split(';')[0];
  if (contentType !== JSON_PATCH && contentType !== MERGE_PATCH) {
    const message = `the body of the request was in an unknown format - accepted media types include: ${JSON_PATCH}, ${MERGE_PATCH}`;
    throw refusal(415, 'UnsupportedMediaType', message);
  }
  const current = existing(call);
  const patched =
    contentType === JSON_PATCH ? applyJsonPatch(current, call.request.body) : merge(current, bodyObject(call));
  if (patched.metadata.uid !== current.metadata.uid) {
    throw invalid(`${call.type.kind} "${call.name}" is invalid: metadata.uid: Invalid value: field is immutable`);
  }
  return replace(call, current, patched);
}

export function remove(call: Call): Reply {
  const { store, type, name, request } = call;
  const options = request.body ? bodyObject(call) : undefined;
  // With a body present, the real server ignores `?dryRun` and really deletes.
  const dryRun = options ? listAt(options, 'dryRun').length > 0 : request.query.has('dryRun');

  const current = existing(call);
  const { uid, resourceVersion } = current.metadata;
  checkPrecondition(call, 'UID', textAt(options, 'preconditions.uid'), uid);
  checkPrecondition(call, 'ResourceVersion', textAt(options, 'preconditions.resourceVersion'), resourceVersion);

  if (isHeld(type, current)) {
    const marked = markedDeleting(current);
    const answer = dryRun || marked === current ? marked : store.save(type, marked);
    return { status: 200, body: inRequestedVersion(call, answer) };
  }
  if (!dryRun) store.remove(type, current);
  const details = { ...detailsOf(type, name), uid };
  const success = { kind: 'Status', apiVersion: 'v1', metadata: {}, status: 'Success', details };
  return { status: 200, body: type.returnsDeleted ? current : success };
}

/** A Namespace is held until its controller has emptied it. */
export function isHeld(type: ResourceType, object: KubeObject): boolean {
  return type.kind === 'Namespace' || Boolean(object.metadata.finalizers?.length);
}

export function markedDeleting(object: KubeObject): KubeObject {
  if (object.metadata.deletionTimestamp) return object;
  return merge(object, {
    metadata: { deletionTimestamp: ago(0), deletionGracePeriodSeconds: 0 },
    ...(object.kind === 'Namespace' && { status: { phase: 'Terminating' } }),
  });
}

function replace(call: Call, current: KubeObject, sent: KubeObject): Reply {
  const { store, type, name, request } = call;
  if (sent.metadata.resourceVersion && sent.metadata.resourceVersion !== current.metadata.resourceVersion) {
    throw conflict(
      type,
      name,
      'the object has been modified; please apply your changes to the latest version and try again',
    );
  }
  const next = writablePart(call, current, sent);
  const { deletionTimestamp, finalizers = [] } = next.metadata;
  if (deletionTimestamp && finalizers.some((finalizer) => !current.metadata.finalizers?.includes(finalizer))) {
    throw invalid(
      `${type.kind} "${name}" is invalid: metadata.finalizers: Forbidden: no new finalizers can be added if the object is being deleted`,
    );
  }

  const answer = (object: KubeObject): Reply => ({ status: 200, body: inRequestedVersion(call, object) });
  if (request.query.has('dryRun') || isDeepStrictEqual(next, current)) return answer(next);
  if (!deletionTimestamp || isHeld(type, next)) return answer(store.save(type, next));
  store.remove(type, current);
  return answer(next);
}

function writablePart({ type, subresource }: Call, current: KubeObject, sent: KubeObject): KubeObject {
  const withStatus = (object: KubeObject, status?: JsonObject): KubeObject =>
    merge(merge(object, { status: null }), { status });
  if (subresource === 'status') return withStatus(current, sent.status);

  const { name, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp } = current.metadata;
  const owned = { name, namespace, uid, resourceVersion, creationTimestamp, deletionTimestamp };
  const finalizers: ObjectMeta['finalizers'] = sent.metadata.finalizers?.length ? sent.metadata.finalizers : undefined;
  const next = merge(sent, { apiVersion: current.apiVersion, kind: current.kind, metadata: { ...owned, finalizers } });
  return type.statusSubresource ? withStatus(next, current.status) : next;
}

function checkPrecondition({ type, name }: Call, field: string, wanted?: string, actual = ''): void {
  if (wanted === undefined || wanted === actual) return;
  throw conflict(
    type,
    name,
    `Precondition failed: ${field} in precondition: ${wanted}, ${field} in object meta: ${actual}`,
  );
}

function applyJsonPatch(object: KubeObject, body: string): KubeObject {
  const operations = parseJson(body);
  if (!Array.isArray(operations)) throw badRequest('error decoding patch');
  try {
    return jsonPatch.applyPatch(structuredClone(object), operations as Operation[], true).newDocument;
  } catch {
    // The real server does not say which operation failed, and it is no 409.
    throw invalid('the server rejected our request due to an error in our request');
  }
}

function bodyObject({ request }: Call): JsonObject {
  const body = parseJson(request.body);
  if (!isObject(body)) throw badRequest('the request body is not a JSON object');
  return body;
}
