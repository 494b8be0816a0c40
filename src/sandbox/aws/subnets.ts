import { merge, type JsonObject } from '../json.ts';
import { tagList } from './builders.ts';
import { EKS, type Ec2Eni } from './resources.ts';
import type { Ec2Store } from './store.ts';

const KEPT_BY_AWS = 5;
const ADDRESSES_IN_PREFIX = 16;

export interface SubnetOptions {
  /** Its Name tag. */
  name?: string;
  /** Default: `10.0.0.0/16`. Null makes it IPv6-only. */
  cidr?: string | null;
  /** How many addresses other accounts' interfaces hold, which are not listed. */
  hidden?: number;
  /** By range, `prefix` or `explicit`. They do not change the free count. */
  reservations?: Record<string, string>;
  /** A merge patch, applied last. */
  overrides?: JsonObject;
}

/** A subnet exists once it is put or an interface is in it. What is free follows from the interfaces. */
export class Subnets {
  readonly #options = new Map<string, SubnetOptions>();

  constructor(private readonly store: Ec2Store) {}

  put(id: string, options: SubnetOptions): void {
    this.#options.set(id, options);
  }

  /** What `aws ec2 describe-subnets` would print. Without ids, of all. */
  describe(ids: readonly string[] = []): { Subnets: JsonObject[] } {
    const enis = this.store.list('eni');
    const all = new Set([...this.#options.keys(), ...enis.map((eni) => eni.SubnetId as string)]);
    const asked = [...all].filter((id) => ids.length === 0 || ids.includes(id));
    return {
      Subnets: asked.map((id) =>
        this.#subnet(
          id,
          enis.filter((eni) => eni.SubnetId === id),
        ),
      ),
    };
  }

  reservationsOf(id: string): object {
    const reservations = Object.entries(this.#options.get(id)?.reservations ?? {});
    return {
      SubnetIpv4CidrReservations: reservations.map(([Cidr, ReservationType], index) => ({
        SubnetCidrReservationId: `scr-${String(index).padStart(17, '0')}`,
        SubnetId: id,
        Cidr,
        ReservationType,
      })),
    };
  }

  #subnet(id: string, enis: readonly Ec2Eni[]): JsonObject {
    const { name = null, cidr = '10.0.0.0/16', hidden = 0, overrides } = this.#options.get(id) ?? {};
    const held = enis.reduce((total, eni) => total + addressesOf(eni), hidden);
    const size = cidr === null ? 0 : 2 ** (32 - Number(cidr.split('/')[1])) - KEPT_BY_AWS;
    const subnet = {
      SubnetId: id,
      OwnerId: EKS.account,
      VpcId: enis[0]?.VpcId ?? EKS.vpc,
      AvailabilityZone: enis[0]?.AvailabilityZone ?? EKS.zone,
      ...(cidr === null
        ? { Ipv6Native: true, Ipv6CidrBlockAssociationSet: [{ Ipv6CidrBlock: '2001:db8:0:1::/64' }] }
        : { CidrBlock: cidr }),
      AvailableIpAddressCount: Math.max(0, size - held),
      Tags: tagList({ Name: name }),
    };
    return merge(subnet, overrides);
  }
}

function addressesOf({ PrivateIpAddresses = [], Ipv4Prefixes = [] }: Ec2Eni): number {
  return (PrivateIpAddresses as object[]).length + (Ipv4Prefixes as object[]).length * ADDRESSES_IN_PREFIX;
}
