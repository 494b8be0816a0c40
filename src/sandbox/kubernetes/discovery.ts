import type { JsonObject } from '../json.ts';
import { apiVersionOf, type ResourceType } from './resource-types.ts';

const VERBS = ['create', 'delete', 'get', 'list', 'patch', 'update', 'watch'];

/** Groups that only answer questions about the caller. */
export const REVIEW_TYPES: ResourceType[] = [
  { group: 'authentication.k8s.io', kind: 'SelfSubjectReview', plural: 'selfsubjectreviews' },
  { group: 'authorization.k8s.io', kind: 'SelfSubjectAccessReview', plural: 'selfsubjectaccessreviews' },
].map((type) => ({ ...type, versions: ['v1'], namespaced: false }));

/** The discovery document at a path, if there is one. */
export function discoveryDocument(path: string, stored: ResourceType[], gitVersion: string): JsonObject | undefined {
  const types = [...stored, ...REVIEW_TYPES];
  const [, root, ...rest] = path.replace(/\/$/, '').split('/');
  if (root === 'version') {
    const [major, minor] = gitVersion.slice(1).split('.');
    return { major, minor, gitVersion, platform: 'linux/amd64' };
  }
  if (root !== 'api' && root !== 'apis') return undefined;

  const [group, version] = root === 'api' ? ['', ...rest] : rest;
  if (group === undefined) {
    const names = [...new Set(types.map((type) => type.group))].filter(Boolean);
    return { kind: 'APIGroupList', apiVersion: 'v1', groups: names.map((name) => describeGroup(name, types)) };
  }
  const members = types.filter((type) => type.group === group && (!version || type.versions.includes(version)));
  if (members.length === 0) return undefined;
  if (version !== undefined) {
    const resources = members.flatMap(describeResource);
    return { kind: 'APIResourceList', apiVersion: 'v1', groupVersion: apiVersionOf(group, version), resources };
  }
  if (group === '') return { kind: 'APIVersions', versions: ['v1'], serverAddressByClientCIDRs: [] };
  return { kind: 'APIGroup', apiVersion: 'v1', ...describeGroup(group, types) };
}

function describeGroup(name: string, types: ResourceType[]): JsonObject {
  const served = new Set(types.filter((type) => type.group === name).flatMap((type) => type.versions));
  const versions = [...served].map((version) => ({ groupVersion: apiVersionOf(name, version), version }));
  return { name, versions, preferredVersion: versions[0] };
}

function describeResource(type: ResourceType): JsonObject[] {
  const { plural, kind, namespaced, shortNames } = type;
  const verbs = REVIEW_TYPES.includes(type) ? ['create'] : VERBS;
  const status = { name: `${plural}/status`, singularName: '', namespaced, kind, verbs: ['get', 'patch', 'update'] };
  return [
    { name: plural, singularName: kind.toLowerCase(), namespaced, kind, verbs, shortNames },
    ...(type.statusSubresource ? [status] : []),
  ];
}
