import type { Refusal, Reply, Request } from '../http/messages.ts';
import type { JsonObject } from '../json.ts';
import { malformed, refusal } from './errors.ts';
import { MANAGED_CLUSTER_ID } from './networks.ts';
import { AKS, isWithin, kindOf, sameText, scopeOf } from './resources.ts';
import type { AzureState } from './state.ts';
import type { Stored } from './store.ts';
import { createSnapshot, deleteResource } from './writes.ts';

export const GRAPH_PATH = '/providers/Microsoft.ResourceGraph/resources';

const SUBSCRIPTION = '/subscriptions/[^/]+';
const GROUP = `${SUBSCRIPTION}/resourceGroups/[^/]+`;
const EITHER = `${SUBSCRIPTION}(?:/resourceGroups/[^/]+)?`;
const TYPE = 'providers/([^/]+/[^/]+)';
const NETWORK = `${GROUP}/providers/Microsoft.Network/virtualNetworks/[^/]+`;
const READ_GROUPS = 'Microsoft.Resources/subscriptions/resourceGroups/read';

type Route = (request: Request, state: AzureState, scope: string, rest: string) => Reply;

/** Each pattern captures a scope and, where the route needs it, one more part. */
const ROUTES = (
  [
    ['GET', '/tenants', listTenants],
    ['GET', '/subscriptions', listSubscriptions],
    ['GET', `(${SUBSCRIPTION})`, (_, __, id) => ({ status: 200, body: subscription(scopeOf(id).subscriptionId) })],
    ['GET', `(${SUBSCRIPTION})/resourceGroups`, listGroups],
    ['GET', `(${GROUP})`, getGroup],
    ['GET', `(${EITHER})/resources`, listGeneric],
    ['GET', `(${SUBSCRIPTION}.*)/providers/Microsoft.Authorization/(permissions|locks|denyAssignments)`, listAccess],
    [
      'GET',
      `(${SUBSCRIPTION})/providers/[^/]+/locations/[^/]+/(?:operations|operationResults|DiskOperations)/([^/]+)`,
      poll,
    ],
    ['GET', `(${NETWORK})/usages`, listUsages],
    ['GET', `(${NETWORK}/subnets/[^/]+)`, getSubnet],
    ['GET', `(${GROUP})/providers/Microsoft.Compute/virtualMachineScaleSets`, listScaleSets],
    ['GET', MANAGED_CLUSTER_ID, getManagedCluster],
    ['GET', `(${EITHER})/${TYPE}`, listResources],
    ['GET', `(${GROUP})/${TYPE}/[^/]+`, getResource],
    ['DELETE', `(${GROUP})/${TYPE}/[^/]+`, write('delete', deleteResource)],
    ['PUT', `(${GROUP})/providers/(Microsoft.Compute/snapshots)/[^/]+`, write('write', createSnapshot)],
  ] satisfies [string, string, Route][]
).map(([method, pattern, route]) => ({ method, pattern: new RegExp(`^${pattern}/?$`, 'i'), route }));

export function answer(request: Request, state: AzureState): Reply {
  state.access.authenticate(request);
  if (!request.query.has('api-version')) {
    throw malformed('MissingApiVersionParameter', 'The api-version query parameter is required for all requests.');
  }
  if (request.method === 'POST' && sameText(request.path, GRAPH_PATH)) {
    return state.graph.answer(request, state.store.subscriptionIds);
  }
  return state.limits.charge(request, () => {
    for (const { method, pattern, route } of ROUTES) {
      const match = method === request.method && pattern.exec(request.path);
      if (!match) continue;
      const [, scope = '', rest = ''] = match;
      checkScopeExists(scope, state);
      return route(request, state, scope, rest);
    }
    throw notServed(request);
  });
}

function checkScopeExists(id: string, { store }: AzureState): void {
  const { subscriptionId, resourceGroup } = scopeOf(id);
  if (subscriptionId && !store.subscriptionIds.some((known) => sameText(known, subscriptionId))) {
    throw refusal('SubscriptionNotFound', { id });
  }
  if (resourceGroup && !store.group(id)) throw refusal('ResourceGroupNotFound', { id });
}

function listTenants(): Reply {
  const tenant = {
    id: `/tenants/${AKS.tenantId}`,
    tenantId: AKS.tenantId,
    displayName: 'Sandbox',
    tenantCategory: 'Home',
  };
  return { status: 200, body: { value: [tenant] } };
}

function listSubscriptions(request: Request, state: AzureState): Reply {
  return page(request, state, state.store.subscriptionIds.map(subscription));
}

function subscription(subscriptionId: string): JsonObject {
  const displayName = sameText(subscriptionId, AKS.subscriptionId)
    ? 'Sandbox'
    : `Sandbox ${subscriptionId.slice(0, 8)}`;
  return {
    id: `/subscriptions/${subscriptionId}`,
    subscriptionId,
    tenantId: AKS.tenantId,
    displayName,
    state: 'Enabled',
  };
}

function listGroups(request: Request, state: AzureState, scope: string): Reply {
  const groups = state.store.groups.filter(({ id }) => isWithin(id, scope) && state.access.allows(READ_GROUPS, id));
  return page(request, state, groups);
}

function getGroup(_: Request, { store, access }: AzureState, id: string): Reply {
  access.authorize(READ_GROUPS, id);
  return { status: 200, body: store.group(id) };
}

/** The list of all types: no properties, but the only place where a NIC's creation time shows. */
function listGeneric(request: Request, state: AzureState, scope: string): Reply {
  state.access.authorize('Microsoft.Resources/subscriptions/resourceGroups/resources/read', scope);
  const types = request.query.get('$filter')?.split(/ or /i).map(filteredType);
  const expanded = request.query.get('$expand')?.split(',') ?? [];
  const rows = readable(state, scope)
    .filter(({ resource }) => types?.some((type) => sameText(type, resource.type)) ?? true)
    .map(({ resource: { id, name, type, location, tags, managedBy, sku }, createdTime, changedTime }) => ({
      ...{ id, name, type, location, tags, managedBy, sku },
      ...(expanded.includes('createdTime') && { createdTime }),
      ...(expanded.includes('changedTime') && { changedTime }),
    }));
  return page(request, state, rows);
}

function filteredType(term: string): string {
  const type = /^resourceType eq '([^']+)'$/i.exec(term.trim())?.[1];
  if (!type) throw malformed('InvalidFilterInQueryString', `The sandbox does not understand the filter "${term}".`);
  return type;
}

function listAccess(request: Request, state: AzureState, scope: string, plural: string): Reply {
  const { access } = state;
  if (sameText(plural, 'permissions')) return page(request, state, access.permissions(scope));
  access.authorize(`Microsoft.Authorization/${plural}/read`, scope);
  return page(request, state, sameText(plural, 'locks') ? access.locks(scope) : access.denyAssignments(scope));
}

function poll(request: Request, { operations }: AzureState, _: string, id: string): Reply {
  return operations.poll(request, id);
}

function listResources(request: Request, state: AzureState, scope: string, type: string): Reply {
  if (!kindOf(type)) throw notServed(request);
  state.access.authorize(`${type}/read`, scope);
  return page(
    request,
    state,
    readable(state, scope, type).map(({ resource }) => resource),
  );
}

function getResource(request: Request, { store, access }: AzureState, _: string, type: string): Reply {
  access.authorize(`${type}/read`, request.path);
  const resource = store.get(request.path);
  if (!resource) throw refusal('ResourceNotFound', { id: request.path });
  return { status: 200, body: resource };
}

function listUsages(request: Request, state: AzureState, id: string): Reply {
  state.access.authorize('Microsoft.Network/virtualNetworks/usages/read', id);
  const usages = state.networks.usages(id);
  if (usages.length === 0) throw refusal('ResourceNotFound', { id });
  return page(request, state, usages);
}

function getSubnet(_: Request, { networks, access }: AzureState, id: string): Reply {
  access.authorize('Microsoft.Network/virtualNetworks/subnets/read', id);
  const subnet = networks.subnet(id);
  if (!subnet) throw refusal('ResourceNotFound', { id });
  return { status: 200, body: subnet };
}

function listScaleSets(request: Request, state: AzureState, group: string): Reply {
  state.access.authorize('Microsoft.Compute/virtualMachineScaleSets/read', group);
  return page(request, state, state.networks.scaleSets(group));
}

function getManagedCluster(_: Request, { networks, access }: AzureState): Reply {
  access.authorize('Microsoft.ContainerService/managedClusters/read', MANAGED_CLUSTER_ID);
  return { status: 200, body: { id: MANAGED_CLUSTER_ID, name: AKS.clusterName, properties: networks.managedCluster } };
}

function write(verb: string, carryOut: (request: Request, state: AzureState) => Reply): Route {
  return (request, state, _, type) => {
    state.access.authorizeWrite(request, `${type}/${verb}`, request.path);
    return carryOut(request, state);
  };
}

function readable({ store, access }: AzureState, scope: string, type?: string): Stored[] {
  return store.within(scope, type).filter(({ resource }) => access.allows(`${resource.type}/read`, resource.id));
}

/** The link to the next page names the last id, so a delete between pages skips nothing. */
function page(request: Request, { limits }: AzureState, rows: { id?: unknown }[]): Reply {
  const keyOf = (row: { id?: unknown }): string => (typeof row.id === 'string' ? row.id.toLowerCase() : '');
  const after = Buffer.from(request.query.get('$skiptoken') ?? '', 'base64url').toString();
  const remaining = rows
    .map((row) => ({ row, key: keyOf(row) }))
    .filter(({ key }) => !after || key > after)
    .sort((left, right) => (left.key < right.key ? -1 : 1));
  const value = remaining.slice(0, limits.pageSize).map(({ row }) => row);
  const last = value.at(-1);
  if (!last || value.length === remaining.length) return { status: 200, body: { value } };

  const query = new URLSearchParams(request.query);
  query.set('$skiptoken', Buffer.from(keyOf(last)).toString('base64url'));
  return { status: 200, body: { value, nextLink: `${request.origin}${encodeURI(request.path)}?${query.toString()}` } };
}

function notServed({ method, path }: Request): Refusal {
  return malformed('InvalidResourceType', `The sandbox does not serve ${method} ${path}.`);
}
