import { bearerToken, Refusal, type Reply, type Request } from '../http/messages.ts';
import { listAt, parseJson } from '../json.ts';
import { computeError, notFoundText } from './errors.ts';
import { aggregatedList } from './lists.ts';
import { operationReply, settle, startDelete } from './operations.ts';
import type { ComputeState } from './state.ts';

const PROJECT_PATH = /^\/compute\/v1\/(projects\/([^/]+)\/(.+))$/;
const NEG = /^zones\/[^/]+\/networkEndpointGroups\/[^/]+$/;
const OPERATION = /^zones\/[^/]+\/operations\/[^/]+$/;

export const TEST_PERMISSIONS = '/testIamPermissions';

export function answer(request: Request, state: ComputeState): Reply {
  const { method, query } = request;
  const [, path, project, rest] = PROJECT_PATH.exec(request.path) ?? [];
  if (!path || !project || !rest) return { status: 404, body: 'Not Found' };
  if (bearerToken(request) !== state.token) return computeError('authError');
  if (!state.quota.take()) return computeError('rateLimitExceeded');
  if (!state.projects.has(project)) return computeError('notFound', notFoundText(`projects/${project}`));
  settle(state);

  const demand = (permission: string): void => {
    if (!state.deniedPermissions.has(permission)) return;
    throw new Refusal(computeError('forbidden', `Required '${permission}' permission for '${path}'`));
  };
  const notFound = computeError('notFound', notFoundText(path));

  if (method === 'GET' && (rest === 'aggregated/networkEndpointGroups' || rest === 'aggregated/backendServices')) {
    const collection = rest === 'aggregated/backendServices' ? 'backendServices' : 'networkEndpointGroups';
    demand(`compute.${collection}.list`);
    return aggregatedList(state, project, collection, query);
  }
  if (method === 'GET' && NEG.test(rest)) {
    demand('compute.networkEndpointGroups.get');
    return state.resources.has(path) ? { status: 200, body: state.resources.get(path) } : notFound;
  }
  if (method === 'DELETE' && NEG.test(rest)) {
    demand('compute.networkEndpointGroups.delete');
    return startDelete(state, path, query.get('requestId') ?? undefined);
  }
  if (method === 'GET' && OPERATION.test(rest)) {
    demand('compute.zoneOperations.get');
    const operation = state.operations.find((each) => each.path === path);
    return operation ? operationReply(operation) : notFound;
  }
  if (method === 'POST' && path.endsWith(TEST_PERMISSIONS)) {
    const asked = listAt(parseJson(request.body), 'permissions');
    const permissions = asked.filter((permission) => !state.deniedPermissions.has(String(permission)));
    return { status: 200, body: permissions.length > 0 ? { permissions } : {} };
  }
  return { status: 404, body: 'Not Found' };
}
