import type { Gap } from './source.ts';

/** The first three are only for the cluster's live Nodes. Its other machines are `not-live`. */
export type HolderType = 'nodes' | 'scale-sets' | 'pods' | 'not-live' | 'load-balancers' | 'services' | 'other';

/** Something that holds addresses of a subnet. */
export interface SubnetHolder {
  type: HolderType;
  /** What people call it, or the scale set or service that it is a part of. */
  name: string;
  addresses: number;
  /** Its id, where a scan may have judged it. */
  resourceId?: string;
}

/** One thing that limits how many more Nodes fit, such as the subnet's own addresses or a range for pods. */
export interface NodeLimit {
  /** Such as `free addresses` or `pod range gke-pods`. */
  what: string;
  /** Left out where it cannot be told. */
  nodes?: number;
  /** How many Nodes a range for pods has room for when it is empty. */
  capacity?: number;
  /** How it was worked out, or why it was not, as a sentence. */
  basis: string;
  /** Set on the limit that the subnet's free addresses make, which a sweep can therefore raise. */
  addressesPerNode?: number;
}

/** A limit as a cloud gives it. */
export interface CloudLimit extends NodeLimit {
  /** Where deleting holders raises it other than by `addressesPerNode`: `nodes`, once those have gone. */
  nodesWithout?: (isGone: (resourceId: string) => boolean) => number | undefined;
  /** Of a range for pods: how many Nodes would fit if live Nodes alone were in it, and if nothing were. */
  nodesIf?: { onlyLive: number; empty: number };
  /** The id of the subnet whose free addresses it counts, where that is another. */
  podSubnet?: string;
  /** How many of the free addresses are reserved for something else than Nodes. */
  reserved?: number;
}

export interface UnknownSubnet extends Gap {
  status: 'unknown';
  /** The cloud gives no usable count of such a subnet, so no permission or retry would help. */
  uncounted?: true;
}

/** What a cloud says of one subnet. Only `read` has numbers, so unreadable cannot pass for empty. */
export type SubnetUsage = {
  /** Unique. Short names repeat across networks. */
  id: string;
  /** As in an `AddressHold`. */
  name: string;
  /** What else people call it, such as its Name tag. */
  alias?: string;
  /** Its virtual network or VPC. */
  network?: string;
  zone?: string;
} & (
  | {
      status: 'read';
      cidrs: string[];
      /** The IPv4 addresses that can be handed out, without those that the cloud reserves. */
      size: number;
      free: number;
      /** They may add up to less than what is used: a cloud hides some holders. */
      holders: SubnetHolder[];
      /** Set when the holders could not be read. */
      holdersGap?: Gap;
      limits: CloudLimit[];
      /** Set when something that may limit the Nodes could not be read. */
      limitsGap?: Gap;
      notes: string[];
    }
  | UnknownSubnet
);
