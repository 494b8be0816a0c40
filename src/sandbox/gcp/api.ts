import { bearerToken, type Reply, type Request } from '../http/messages.ts';
import { listAt, parseJson } from '../json.ts';
import { computeError, notFoundText } from './errors.ts';
import { aggregatedList } from './lists.ts';
import { operationReply, settle, startDelete } from './operations.ts';
import type { ComputeState } from './state.ts';

const PROJECT_PATH = /^\/compute\/v1\/(projects\/([^/]+)\/(.+))$/;

export const TEST_PERMISSIONS = '/testIamPermissions';

interface Call {
  request: Request;
  state: ComputeState;
  project: string;
  /** From `projects/` on. */
  path: string;
}

interface Route {
  method: string;
  /** Matches what follows the project. */
  pattern: RegExp;
  permission?: string;
  reply: (call: Call) => Reply;
}

const ZONAL_NEG = /^zones\/[^/]+\/networkEndpointGroups\/[^/]+$/;

const ROUTES: readonly Route[] = [
  aggregated('networkEndpointGroups'),
  aggregated('backendServices'),
  { method: 'GET', pattern: ZONAL_NEG, permission: 'compute.networkEndpointGroups.get', reply: getResource },
  { method: 'DELETE', pattern: ZONAL_NEG, permission: 'compute.networkEndpointGroups.delete', reply: deleteResource },
  {
    method: 'GET',
    pattern: /^zones\/[^/]+\/operations\/[^/]+$/,
    permission: 'compute.zoneOperations.get',
    reply: getOperation,
  },
  { method: 'POST', pattern: new RegExp(`${TEST_PERMISSIONS}$`), reply: testPermissions },
];

export function answer(request: Request, state: ComputeState): Reply {
  const [, path, project, rest] = PROJECT_PATH.exec(request.path) ?? [];
  if (!path || !project || !rest) return { status: 404, body: 'Not Found' };
  if (bearerToken(request) !== state.token) return computeError('authError');
  if (!state.quota.take()) return computeError('rateLimitExceeded');
  if (!state.projects.has(project)) return computeError('notFound', notFoundText(`projects/${project}`));
  settle(state);

  const route = ROUTES.find(({ method, pattern }) => method === request.method && pattern.test(rest));
  if (!route) return { status: 404, body: 'Not Found' };
  const { permission, reply } = route;
  if (permission && state.deniedPermissions.has(permission))
    return computeError('forbidden', `Required '${permission}' permission for '${path}'`);
  return reply({ request, state, project, path });
}

function aggregated(collection: Parameters<typeof aggregatedList>[2]): Route {
  return {
    method: 'GET',
    pattern: new RegExp(`^aggregated/${collection}$`),
    permission: `compute.${collection}.list`,
    reply: ({ state, project, request }) => aggregatedList(state, project, collection, request.query),
  };
}

function getResource({ state, path }: Call): Reply {
  return state.resources.has(path) ? { status: 200, body: state.resources.get(path) } : notFound(path);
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
