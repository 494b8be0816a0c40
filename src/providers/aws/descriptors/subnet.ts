import * as z from 'zod';
import { rangeOf } from '../../../common/cidr.ts';
import type { Placement } from '../../../engine/model/resource.ts';
import { READ_STAGE } from '../../../engine/model/source.ts';
import type { HolderById, SubnetNaming } from '../../../engine/model/subnet-names.ts';
import { listOf, optional, optionalText, type ItemOf } from '../../kubernetes/object.ts';
import { ec2List, plainDescribeCommand } from './descriptor.ts';
import { tagList, tagsFrom } from './fields.ts';

/** Looser than EC2's 8 or 17 digits, so that an id with a digit too few is still taken for a mistyped id. */
const SUBNET_ID = /^(arn:.*:subnet\/)?subnet-[0-9a-f]{7,}$/i;

const cidr = z.string().refine((text) => rangeOf(text) !== undefined, 'not an IPv4 range');

const subnetSchema = z.object({
  SubnetId: z.string().min(1),
  OwnerId: optionalText,
  VpcId: optionalText,
  AvailabilityZone: optionalText,
  /** An IPv6-only subnet has none. */
  CidrBlock: optional(cidr),
  AvailableIpAddressCount: z.number(),
  Ipv6CidrBlockAssociationSet: listOf(z.object({ Ipv6CidrBlock: optionalText })),
  Tags: tagList,
});

export const subnets = ec2List({
  name: 'aws-subnets',
  stage: READ_STAGE.cloudPart,
  parse(raw) {
    const subnet = subnetSchema.parse(raw);
    return { ...subnet, id: subnet.SubnetId, alias: tagsFrom(subnet.Tags).Name || undefined };
  },
  recognises: (raw) => 'SubnetId' in raw && 'AvailableIpAddressCount' in raw,
  list: { action: 'DescribeSubnets', pageSize: 1000, idFilter: 'subnet-id', itemsOf: (reply) => reply.Subnets },
  exported: { command: plainDescribeCommand('subnets'), listKey: 'Subnets' },
});

export type Subnet = ItemOf<typeof subnets>;

/** An interface gives only its subnet's id, and people know the subnet by its Name tag. */
export const subnetNaming: SubnetNaming<Subnet> = {
  source: subnets,
  isId: (text) => SUBNET_ID.test(text),
  describe: ({ id, VpcId, AvailabilityZone, CidrBlock }) => [id, VpcId, AvailabilityZone, CidrBlock].join(' ').trim(),
};

const UNNAMED = {
  error: 'Its description leaves out a subnet, as an older snapshot does.',
  fix: 'Connect to the cluster, or make the snapshot or the files again.',
};

/** An id that is left out is a subnet that is not known. */
export function placedIn(ids: readonly (string | undefined)[]): Placement & Pick<HolderById, 'subnetNaming'> {
  const known = ids.filter((id) => id !== undefined);
  const isWhole = known.length > 0 && known.length === ids.length;
  return { subnets: [...new Set(known)], subnetsGap: isWhole ? undefined : UNNAMED, subnetNaming };
}

const reservationSchema = z.object({ SubnetCidrReservationId: z.string(), Cidr: cidr, ReservationType: z.string() });

/** Read subnet by subnet. A `prefix` range is kept for delegated prefixes, and an `explicit` one for assigning by hand. */
export const cidrReservations = ec2List({
  name: 'aws-subnet-cidr-reservations',
  stage: READ_STAGE.cloudPart,
  parse(raw) {
    const reservation = reservationSchema.parse(raw);
    return { ...reservation, id: reservation.SubnetCidrReservationId };
  },
  recognises: () => false,
  list: {
    action: 'GetSubnetCidrReservations',
    pageSize: 1000,
    queryForKey: (SubnetId) => ({ SubnetId }),
    itemsOf: (reply) => reply.SubnetIpv4CidrReservations,
  },
});

export type CidrReservation = ItemOf<typeof cidrReservations>;
