import type { Reply } from '../http/messages.ts';
import { decodeToken, encodeToken, textAt, type JsonObject } from '../json.ts';
import { computeError } from './errors.ts';
import { GKE, LINK_BASE, type Collection } from './resources.ts';
import type { ComputeState } from './state.ts';

const MAX_RESULTS = 500;
const KNOWN_SCOPES = ['global', `regions/${GKE.region}`, ...GKE.zones.map((zone) => `zones/${zone}`)];

const scopeOf = (path: string): string => path.split('/').slice(2, -2).join('/');

/** One page. Every scope is on every page, and one with nothing on it carries a warning. */
export function aggregatedList(
  state: ComputeState,
  project: string,
  collection: Collection,
  query: URLSearchParams,
): Reply {
  const maxResults = Number(query.get('maxResults') ?? MAX_RESULTS);
  const pageToken = query.get('pageToken');
  const after = pageToken === null ? '' : textAt(decodeToken(pageToken), 'after');
  if (!(maxResults > 0 && maxResults <= MAX_RESULTS) || after === undefined) return computeError('invalid');

  const unreachables = [...state.unreachableScopes];
  if (collection === 'backendServices' && state.deniedPermissions.has('compute.regionBackendServices.list')) {
    unreachables.push(`regions/${GKE.region}`);
  }
  if (unreachables.length > 0 && query.get('returnPartialSuccess') !== 'true') return computeError('backendError');

  const remaining = [...state.resources.keys()]
    .filter((path) => path.startsWith(`projects/${project}/`) && path.split('/').at(-2) === collection)
    .filter((path) => path > after && !unreachables.includes(scopeOf(path)))
    .sort();
  const page = remaining.slice(0, Math.min(maxResults, state.maxPageSize));

  const items: JsonObject = {};
  for (const scope of new Set([...KNOWN_SCOPES, ...unreachables, ...page.map(scopeOf)])) {
    const found = page.filter((path) => scopeOf(path) === scope).map((path) => state.resources.get(path));
    const warning = unreachables.includes(scope)
      ? { code: 'UNREACHABLE', message: `The scope '${scope}' could not be reached.` }
      : { code: 'NO_RESULTS_ON_PAGE', message: `There are no results for scope '${scope}' on this page.` };
    const data = [{ key: 'scope', value: scope }];
    items[scope] = found.length > 0 ? { [collection]: found } : { warning: { ...warning, data } };
  }

  const id = `projects/${project}/aggregated/${collection}`;
  const body = {
    kind: `compute#${collection.slice(0, -1)}AggregatedList`,
    id,
    items,
    selfLink: LINK_BASE + id,
    nextPageToken: page.length < remaining.length ? encodeToken({ after: page.at(-1) }) : undefined,
    unreachables: unreachables.length > 0 ? unreachables : undefined,
  };
  return { status: 200, body };
}
