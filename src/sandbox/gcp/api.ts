import { bearerToken, type Reply, type Request } from '../http/messages.ts';
import { listAt, parseJson } from '../json.ts';
import { collectionNamed, permissionFor } from './collections.ts';
import { computeError, notFoundText } from './errors.ts';
import { aggregatedList, globalList, onTheWire } from './lists.ts';
import { operationReply, settle, startDelete } from './operations.ts';
import { createSnapshot, readSnapshot } from './snapshots.ts';
import type { ComputeState } from './state.ts';
import { utilizationOf } from './subnetworks.ts';

const PROJECT_PATH = /^\/compute\/v1\/(projects\/([^/]+)\/(.+))$/;

export const READ_BY_POST = /\/(testIamPermissions|listInstances)$/;

interface Call {
  request: Request;
  state: ComputeState;
  project: string;
  /** From `projects/` on. */
  path: string;
  /** `aggregated`, `global`, `regions/R` or `zones/Z`. */
  scope: string;
  collection: string;
}

interface Route {
  method: string;
  /** Matches what follows the project. */
  pattern: RegExp;
  /** The last word of the permission that it takes. */
  verb?: string;
  reply: (call: Call) => Reply;
}

const SCOPE = '(?<scope>global|(?:regions|zones)/[^/]+)';
const COLLECTION = '(?<collection>\\w+)';
const RESOURCE = `^${SCOPE}/${COLLECTION}/[^/]+`;

const ROUTES: readonly Route[] = [
  { method: 'GET', pattern: new RegExp(`^(?<scope>aggregated|global)/${COLLECTION}$`), verb: 'list', reply: list },
  { method: 'GET', pattern: new RegExp(`^${SCOPE}/operations/[^/]+$`), verb: 'get', reply: getOperation },
  {
    method: 'GET',
    pattern: /^global\/(?<collection>snapshots)\/[^/]+$/,
    verb: 'get',
    reply: ({ state, path }) => readSnapshot(state, path),
  },
  {
    method: 'POST',
    pattern: /^global\/(?<collection>snapshots)$/,
    verb: 'create',
    reply: ({ state, project, request }) => createSnapshot(state, project, request.body),
  },
  { method: 'GET', pattern: new RegExp(`${RESOURCE}$`), verb: 'get', reply: getResource },
  { method: 'DELETE', pattern: new RegExp(`${RESOURCE}$`), verb: 'delete', reply: deleteResource },
  { method: 'POST', pattern: new RegExp(`${RESOURCE}/listInstances$`), verb: 'list', reply: listInstances },
  { method: 'POST', pattern: new RegExp(`${RESOURCE}/testIamPermissions$`), reply: testPermissions },
];

const NO_ROUTE: Reply = { status: 404, body: 'Not Found' };

export function answer(request: Request, state: ComputeState): Reply {
  const [, path, project, rest] = PROJECT_PATH.exec(request.path) ?? [];
  if (!path || !project || !rest) return NO_ROUTE;
  if (bearerToken(request) !== state.token) return computeError('authError');
  if (!state.quota.take()) return computeError('rateLimitExceeded');
  if (!state.projects.has(project)) return computeError('notFound', notFoundText(`projects/${project}`));
  settle(state);

  const route = ROUTES.find(({ method, pattern }) => method === request.method && pattern.test(rest));
  const { scope = '', collection } = route?.pattern.exec(rest)?.groups ?? {};
  if (!route || (collection !== undefined && !collectionNamed(collection))) return NO_ROUTE;
  const type = collection ?? `${scope.replace(/s\/.*/, '')}Operations`;
  const permission = route.verb && permissionFor(route.verb, type, scope);
  if (permission && state.deniedPermissions.has(permission))
    return computeError('forbidden', `Required '${permission}' permission for '${path}'`);
  return route.reply({ request, state, project, path, scope, collection: type });
}

function list({ state, project, scope, collection, request }: Call): Reply {
  if (scope === 'global') return globalList(state, project, collection, request.query);
  return collectionNamed(collection)?.isGlobalOnly
    ? NO_ROUTE
    : aggregatedList(state, project, collection, request.query);
}

function getResource({ state, path, request }: Call): Reply {
  const resource = state.resources.get(path);
  if (!resource) return notFound(path);
  const view = request.query.get('views') === 'WITH_UTILIZATION' ? utilizationOf(resource, state) : {};
  return { status: 200, body: { ...onTheWire(resource), ...view } };
}

function listInstances({ state, path }: Call): Reply {
  const group = state.resources.get(path.slice(0, path.lastIndexOf('/')));
  if (!group) return notFound(path);
  const items = listAt(group, 'members').map((instance) => ({ instance, status: 'RUNNING' }));
  return {
    status: 200,
    body: { kind: 'compute#instanceGroupsListInstances', items: items.length > 0 ? items : undefined },
  };
}

function deleteResource({ state, path, request }: Call): Reply {
  return startDelete(state, path, request.query.get('requestId') ?? undefined);
}

function getOperation({ state, path }: Call): Reply {
  const operation = state.operations.find((each) => each.path === path);
  return operation ? operationReply(operation) : notFound(path);
}

function testPermissions({ request, state }: Call): Reply {
  const asked = listAt(parseJson(request.body), 'permissions');
  const permissions = asked.filter((permission) => !state.deniedPermissions.has(String(permission)));
  return { status: 200, body: permissions.length > 0 ? { permissions } : {} };
}

function notFound(path: string): Reply {
  return computeError('notFound', notFoundText(path));
}
