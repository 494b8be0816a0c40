import { seenItems } from '../../../engine/model/source.ts';
import type { SubnetUsage } from '../../../engine/model/subnet.ts';
import type { Scan } from '../../../engine/scan/scan.ts';
import { withLists } from '../../subnet-reading.ts';
import { enis } from '../descriptors/eni.ts';
import { instances } from '../descriptors/instance.ts';
import { cidrReservations, subnets } from '../descriptors/subnet.ts';
import { subnetIdsOf, usagesOf } from '../subnets/usage.ts';
import type { AwsGateway } from './aws-gateway.ts';

export async function readSubnets(gateway: AwsGateway, scan: Scan, signal?: AbortSignal): Promise<SubnetUsage[]> {
  const facts = await withLists(scan.facts, [enis, instances], gateway, signal);
  const ids = subnetIdsOf(scan, facts);
  const listed = await gateway.listDirectly(subnets, ids, signal);
  const reservations = await Promise.all(
    seenItems(listed)
      .filter(({ CidrBlock }) => CidrBlock !== undefined)
      .map(async ({ id }) => [id, await gateway.listBy(cidrReservations, id, signal)] as const),
  );
  const lists = { subnets: listed, reservations: new Map(reservations) };
  return usagesOf(ids, lists, facts, scan);
}
