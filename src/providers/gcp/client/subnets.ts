import type { Reader } from '../../../engine/model/ports.ts';
import { onlyGap, type Gap } from '../../../engine/model/source.ts';
import type { SubnetUsage } from '../../../engine/model/subnet.ts';
import type { Scan } from '../../../engine/scan/scan.ts';
import { firstGap, unknownNodeSubnets, withLists } from '../../subnet-reading.ts';
import type { Address } from '../address.ts';
import { HOLDER_LISTS } from '../subnets/holders.ts';
import { SUBNETWORK_PERMISSION, subnetworkSchema, type Subnetwork } from '../subnets/subnetwork.ts';
import { NODE_LISTS, subnetworksOf, usageOf } from '../subnets/usage.ts';
import type { GcpConnection } from './connection.ts';
import { unexpectedReply } from './lists.ts';

export async function readSubnets(
  { gateway, connection, project }: { gateway: Reader; connection: GcpConnection; project: string },
  scan: Scan,
  signal?: AbortSignal,
): Promise<SubnetUsage[]> {
  const facts = await withLists(scan.facts, HOLDER_LISTS, gateway, signal);
  const usages = await Promise.all(
    subnetworksOf(scan, facts).map(async (address) =>
      usageOf(address, await getSubnetwork(connection, address, signal), { facts, now: scan.now }, project),
    ),
  );
  const blind = firstGap(facts, NODE_LISTS);
  return blind ? [...usages, unknownNodeSubnets(blind)] : usages;
}

/** With Shared VPC it is in the host project, which needs a grant of its own. */
async function getSubnetwork(
  connection: GcpConnection,
  { id, project }: Address,
  signal?: AbortSignal,
): Promise<Subnetwork | Gap> {
  const reply = await connection.read({ path: id, query: { views: 'WITH_UTILIZATION' }, signal });
  if (reply.ok) {
    const { data, error } = subnetworkSchema.safeParse(reply.body);
    return data ?? unexpectedReply(error);
  }
  const fix = `Grant ${SUBNETWORK_PERMISSION} in project ${project}, as in deploy/gcp/scanner.yaml.`;
  return reply.reason === 'forbidden' ? { error: reply.error, fix } : onlyGap(reply);
}
