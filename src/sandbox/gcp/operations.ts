import { randomUUID } from 'node:crypto';
import { STATUS_CODES } from 'node:http';
import type { Reply } from '../http/messages.ts';
import { computeError, inUseText, notFoundText } from './errors.ts';
import { LINK_BASE, pathOf } from './resources.ts';
import type { ComputeState, Operation } from './state.ts';

const REQUEST_ID = /^(?!0{8}(-0{4}){3}-0{12})[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const HTTP_STATUSES: Record<string, number | undefined> = {
  RESOURCE_NOT_FOUND: 404,
  RESOURCE_IN_USE_BY_ANOTHER_RESOURCE: 400,
};

/** Deletes by name: there is no precondition on the id. */
export function startDelete(state: ComputeState, path: string, requestId: string | undefined): Reply {
  if (requestId !== undefined && !REQUEST_ID.test(requestId)) return computeError('invalid');
  const duplicate = requestId && state.operations.find((operation) => operation.requestId === requestId);
  if (duplicate) return operationReply(duplicate);

  const target = state.resources.get(path);
  if (!target) return computeError('notFound', notFoundText(path));
  const user = state.userOf(path);
  if (user) return computeError('resourceInUseByAnotherResource', inUseText(path, user));
  if (state.operations.some((operation) => !operation.isDone && operation.target === target)) {
    return computeError('resourceNotReady', `The resource '${path}' is not ready`);
  }

  const startedAtMs = Date.now();
  const name = `operation-${startedAtMs}-${randomUUID().slice(0, 23)}`;
  const ending = state.endings.get(path);
  state.endings.delete(path);
  const operation: Operation = {
    name,
    path: `${path.split('/').slice(0, -2).join('/')}/operations/${name}`,
    target,
    requestId,
    startedAtMs,
    endsAtMs: ending === 'never' ? Infinity : startedAtMs + state.operationMs,
    isDone: false,
    failure: ending === undefined ? undefined : failureOf(ending, `The delete of '${path}' ended with ${ending}`),
  };
  state.operations.push(operation);
  return operationReply(operation);
}

/** Ends the operations that are due. They are caught up with when somebody looks. */
export function settle(state: ComputeState): void {
  for (const operation of state.operations.filter(({ isDone, endsAtMs }) => !isDone && endsAtMs <= Date.now())) {
    const path = pathOf(operation.target);
    const user = state.userOf(path);
    operation.isDone = true;
    if (user) operation.failure ??= failureOf('RESOURCE_IN_USE_BY_ANOTHER_RESOURCE', inUseText(path, user));
    if (state.resources.get(path)?.id !== operation.target.id) {
      operation.failure ??= failureOf('RESOURCE_NOT_FOUND', notFoundText(path));
    }
    if (!operation.failure) state.remove(path);
  }
}

/** A failed operation is a 200 that says DONE. */
export function operationReply({ name, path, target, requestId, startedAtMs, isDone, failure }: Operation): Reply {
  const body = {
    kind: 'compute#operation',
    name,
    zone: target.zone,
    region: target.region,
    operationType: target.kind === 'compute#snapshot' ? 'insert' : 'delete',
    clientOperationId: requestId,
    targetLink: target.selfLink,
    targetId: target.id,
    status: isDone ? 'DONE' : 'RUNNING',
    progress: isDone ? 100 : 0,
    insertTime: new Date(startedAtMs).toISOString(),
    selfLink: LINK_BASE + path,
    ...(isDone &&
      failure && {
        error: { errors: [{ code: failure.code, message: failure.message }] },
        httpErrorStatusCode: failure.httpStatus,
        httpErrorMessage: STATUS_CODES[failure.httpStatus]?.toUpperCase(),
      }),
  };
  return { status: 200, body };
}

function failureOf(code: string, message: string): Operation['failure'] {
  return { code, message, httpStatus: HTTP_STATUSES[code] ?? 503 };
}
