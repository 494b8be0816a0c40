import { idKey } from '../../common/ids.ts';
import { lastSegment } from '../../common/text.ts';
import type { CloudScope } from '../../engine/model/target.ts';

export const AZURE_SIDE = 'azure';

const PROVIDER_ID_PREFIX = 'azure://';
const ARM_ID = /^\/subscriptions\/([^/]+)\/resourceGroups\/([^/]+)(?:\/providers\/([^/]+\/[^/]+)\/([^/]+)(\/.+)?)?$/i;

export const RESOURCE_GROUP_TYPE = 'Microsoft.Resources/resourceGroups';

export interface ArmId {
  subscription: string;
  group: string;
  /** Such as `Microsoft.Compute/virtualMachines`, in whatever case the id had. */
  type: string;
  name: string;
  /** It names something inside that resource, such as one instance of a scale set. */
  isChild: boolean;
}

export function parseArmId(id: string): ArmId | undefined {
  const [, subscription, group, type = RESOURCE_GROUP_TYPE, name = group, child] = ARM_ID.exec(id) ?? [];
  // A URL drops a segment of dots, and would then address the parent.
  if (!subscription || !group || !name || /\/\.+(\/|$)/.test(id)) return undefined;
  return { subscription, group, type, name, isChild: child !== undefined };
}

export function isOfType(id: ArmId | undefined, type: string): id is ArmId {
  return id !== undefined && !id.isChild && sameName(id.type, type);
}

/** Azure compares the names of subscriptions, groups, types and resources without case. */
export function sameName(left: string | null | undefined, right: string | null | undefined): boolean {
  return typeof left === 'string' && typeof right === 'string' && idKey(left) === idKey(right);
}

export function groupId(subscription: string, group: string): string {
  return `/subscriptions/${subscription}/resourceGroups/${group}`;
}

/** The id of the resource of another type that has the same name and group. */
export function sameNameId(id: string, type: string): string {
  return id.replace(/\/providers\/[^/]+\/[^/]+(?=\/[^/]+$)/i, `/providers/${type}`);
}

/** A scan asks several times for each resource. */
const scopePrefixes = new WeakMap<CloudScope, string>();

export function isInScope(id: string, scope: CloudScope | undefined): boolean {
  if (scope?.group === undefined) return false;
  let prefix = scopePrefixes.get(scope);
  if (prefix === undefined) scopePrefixes.set(scope, (prefix = idKey(groupId(scope.account, scope.group))));
  return idKey(id.slice(0, prefix.length)) === prefix && (id[prefix.length] ?? '/') === '/';
}

/** The name of the resource that an id lies in, or else its last segment. */
export function nameOf(id: string): string {
  return parseArmId(id)?.name ?? lastSegment(id);
}

/** The id of the resource that an id lies in. */
export function outerIdOf(id: string): string {
  return id.replace(/(\/providers(?:\/[^/]+){3})\/.*/i, '$1');
}

export function providerIdOf(id: string): string {
  return PROVIDER_ID_PREFIX + id;
}

export function idOfProvider(providerId: string): string | undefined {
  return providerId.startsWith(PROVIDER_ID_PREFIX) ? providerId.slice(PROVIDER_ID_PREFIX.length) : undefined;
}
