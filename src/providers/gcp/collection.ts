import type { Address } from './address.ts';

/** One of Compute Engine's lists. */
export interface Collection {
  /** As in its URLs, such as `forwardingRules`. */
  name: string;
  /** What follows `gcloud compute`. */
  gcloud: string;
  /** The sorts of place where it can be, each with the type that IAM gives it there. */
  iamTypes: Partial<Record<'global' | 'regions' | 'zones', string>>;
  /** Set where an aggregated list is to give only these fields of each. */
  fields?: string;
}

type Verb = 'list' | 'get' | 'delete';

/** What is only ever global has no aggregated list. */
export function isGlobalOnly({ iamTypes }: Collection): boolean {
  return iamTypes.regions === undefined && iamTypes.zones === undefined;
}

/** The permissions that it takes to do this in every place. */
export function permissionsTo(verb: Verb, collections: readonly Collection[]): string[] {
  const types = collections.flatMap(({ iamTypes }) => Object.values(iamTypes));
  return [...new Set(types)].map((type) => `compute.${type}.${verb}`);
}

/** The permission that it takes to do this to one resource. Nothing where Flotsam expects none of its collection. */
export function permissionAt(verb: Verb, collections: readonly Collection[], address: Address): string | undefined {
  const { iamTypes = {} } = collections.find(({ name }) => name === address.collection) ?? {};
  const [, type] = Object.entries(iamTypes).find(([place]) => address.location.startsWith(place)) ?? [];
  return type && `compute.${type}.${verb}`;
}
