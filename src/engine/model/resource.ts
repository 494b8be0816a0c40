import type { ResourceRef } from '../../common/ids.ts';
import { MINUTE } from '../../common/time.ts';
import type { Billing } from './cost.ts';
import type { Gap } from './source.ts';

export interface AddressHold {
  /** The subnet's short name. */
  subnet: string;
  addresses: number;
}

/** Where a resource is, whether or not its delete frees an address there. Nothing counts or stores it. */
export interface Placement {
  /** The full ids of all its subnets. Left out where its holds give them. */
  subnets?: string[];
  /** Set when it may be in others too. */
  subnetsGap?: Gap;
}

/** What the engine knows of a resource of any kind. */
export interface Resource extends ResourceRef, Placement {
  /** A value whose change since the plan shows that something is still at work, such as a Lease's renewal. */
  revision?: string;
  /** What else people call it: its Node or claim, its address, the Service that it was made for. A policy matches these too. */
  otherNames?: (string | undefined)[];
  /** Its own namespace, or that of the object that it was made for. */
  namespace?: string;
  /** Where objects of several namespaces share it. */
  otherNamespaces?: string[];
  /** Its resource group, zone or region. */
  group?: string;
  /** Tags, labels and annotations. */
  marks: Readonly<Record<string, string>>;
  createdAt?: number;
  /** When the cloud last changed it, such as by detaching it. Grace runs from it. */
  changedAt?: number;
  /** It cannot be made again, so its grace also runs from when a scan last saw it in use. */
  isIrreplaceable?: boolean;
  holds?: AddressHold[];
  /** The names of its subnets. The engine adds them where a policy needs them. */
  subnetAliases?: string[];
  /** Left out for a resource that costs nothing. */
  billing?: Billing;
  /** Its page in the cloud's web console. */
  portalUrl?: string;
}

export function subnetIdsOf({ subnets, holds = [] }: Resource): string[] {
  return subnets ?? holds.map((hold) => hold.subnet);
}

/** A machine is in the subnets of its interfaces. */
export function withTakenSubnets(resource: Resource, takes: readonly Resource[] = []): Resource {
  const taken = takes.flatMap(subnetIdsOf);
  return taken.length > 0 ? { ...resource, subnets: [...subnetIdsOf(resource), ...taken] } : resource;
}

/** A VM's OS disk is attached moments after the VM is made, which says nothing of when it was last active. */
export function isPartOfCreation(activeAt: number, createdAt: number | undefined): createdAt is number {
  return createdAt !== undefined && Math.abs(activeAt - createdAt) < MINUTE;
}
