import type { Reply } from '../http/messages.ts';
import { decodeToken, encodeToken, textAt, type JsonObject } from '../json.ts';
import { collectionNamed, permissionFor } from './collections.ts';
import { computeError } from './errors.ts';
import { collectionOf, GKE, LINK_BASE, scopeOf, type ComputeResource } from './resources.ts';
import type { ComputeState } from './state.ts';

const MAX_RESULTS = 500;
const KNOWN_SCOPES = ['global', `regions/${GKE.region}`, ...GKE.zones.map((zone) => `zones/${zone}`)];

interface Page {
  paths: string[];
  nextPageToken?: string;
}

/** One page. Every scope is on every page, and one with nothing on it carries a warning. */
export function aggregatedList(
  state: ComputeState,
  project: string,
  collection: string,
  query: URLSearchParams,
): Reply {
  const denied = KNOWN_SCOPES.filter((scope) => state.deniedPermissions.has(permissionFor('list', collection, scope)));
  const unreachables = [...state.unreachableScopes, ...denied];
  const { kind = '', isListPlural, global } = collectionNamed(collection) ?? {};
  // The types that began as regional leave their global ones out unless asked.
  const hidden = global && query.get('includeAllScopes') !== 'true' ? ['global'] : [];
  const page = pageOf(state, project, collection, query, (scope) => ![...unreachables, ...hidden].includes(scope));
  if (!page) return computeError('invalid');
  if (unreachables.length > 0 && query.get('returnPartialSuccess') !== 'true') return computeError('backendError');

  const items: JsonObject = {};
  for (const scope of new Set([...KNOWN_SCOPES, ...unreachables, ...page.paths.map(scopeOf)])) {
    const found = page.paths
      .filter((path) => scopeOf(path) === scope)
      .map((path) => masked(onTheWire(state.resources.get(path)), query.get('fields')));
    const warning = unreachables.includes(scope)
      ? { code: 'UNREACHABLE', message: `The scope '${scope}' could not be reached.` }
      : { code: 'NO_RESULTS_ON_PAGE', message: `There are no results for scope '${scope}' on this page.` };
    const data = [{ key: 'scope', value: scope }];
    items[scope] = found.length > 0 ? { [collection]: found } : { warning: { ...warning, data } };
  }

  const id = `projects/${project}/aggregated/${collection}`;
  const body = {
    kind: `compute#${isListPlural ? collection : kind}AggregatedList`,
    id,
    items,
    selfLink: LINK_BASE + id,
    nextPageToken: page.nextPageToken,
    unreachables: unreachables.length > 0 ? unreachables : undefined,
  };
  return { status: 200, body };
}

/** One page. Its `items` is an array, and is left out when empty. */
export function globalList(state: ComputeState, project: string, collection: string, query: URLSearchParams): Reply {
  const page = pageOf(state, project, collection, query, (scope) => scope === 'global');
  if (!page) return computeError('invalid');
  const id = `projects/${project}/global/${collection}`;
  const body = {
    kind: `compute#${collectionNamed(collection)?.kind ?? ''}List`,
    id,
    items: page.paths.length > 0 ? page.paths.map((path) => onTheWire(state.resources.get(path))) : undefined,
    selfLink: LINK_BASE + id,
    nextPageToken: page.nextPageToken,
  };
  return { status: 200, body };
}

/** An instance group is stored with its members, which only `listInstances` gives. */
export function onTheWire(resource: ComputeResource | undefined): JsonObject {
  return { ...resource, members: undefined };
}

/** Honours the part of a `fields` mask that is in parentheses, down to each resource's own fields. */
function masked(resource: JsonObject, mask: string | null): JsonObject {
  const kept = /\((.*)\)$/
    .exec(mask ?? '')?.[1]
    ?.split(',')
    .map((field) => field.replace(/[/(].*/, ''));
  return kept ? Object.fromEntries(Object.entries(resource).filter(([key]) => kept.includes(key))) : resource;
}

/** Nothing if the query is invalid. */
function pageOf(
  state: ComputeState,
  project: string,
  collection: string,
  query: URLSearchParams,
  isShown: (scope: string) => boolean,
): Page | undefined {
  const maxResults = Number(query.get('maxResults') ?? MAX_RESULTS);
  const pageToken = query.get('pageToken');
  const after = pageToken === null ? '' : textAt(decodeToken(pageToken), 'after');
  if (!(maxResults > 0 && maxResults <= MAX_RESULTS) || after === undefined) return undefined;

  const remaining = [...state.resources.keys()]
    .filter((path) => path.startsWith(`projects/${project}/`) && collectionOf(path) === collection)
    .filter((path) => path > after && isShown(scopeOf(path)))
    .sort();
  const paths = remaining.slice(0, Math.min(maxResults, state.maxPageSize));
  return { paths, nextPageToken: paths.length < remaining.length ? encodeToken({ after: paths.at(-1) }) : undefined };
}
