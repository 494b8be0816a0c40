// A subnet's name narrows deletes, so it must mean exactly one subnet, and that must be known and not guessed.

import { UserError } from '../../common/errors.ts';
import { idKey } from '../../common/ids.ts';
import { after } from '../../common/next-step.ts';
import { gapOf, seenItems } from '../../engine/model/source.ts';
import type { Connection } from '../connect/connection.ts';
import { unknownSubnet, type UnknownName } from './names.ts';
import type { Scanned } from './scanner.ts';
import { selectingSubnets } from './subnet-members.ts';

/** The subnet that the user means, by a name or id that resources give. */
export async function findSubnet(
  given: string,
  { report, scan }: Scanned,
  { cloud, gateways }: Connection,
  signal?: AbortSignal,
): Promise<{ subnet: string; unknown?: UnknownName }> {
  const naming = cloud?.subnetNaming;
  const gateway = naming && gateways.get(naming.source.side);
  const seen = [...new Set(report.resources.flatMap((resource) => selectingSubnets(resource, scan)))];
  const asGiven = { subnet: given, unknown: unknownSubnet(seen, given) };
  if (!naming || !gateway || !asGiven.unknown || naming.isId(given)) return asGiven;

  const reading = await gateway.list(naming.source, { signal });
  const gap = gapOf(reading);
  if (gap && asGiven.unknown.meant !== undefined) return asGiven;
  if (gap) {
    const message = `"${given}" is not a subnet's id, and the subnets' names could not be read. ${gap.error}`;
    throw new UserError('unavailable', message, after("Give the subnet's id, or let them be read.", gap.fix));
  }

  const subnets = seenItems(reading);
  const matches = subnets.filter(({ alias }) => alias !== undefined && idKey(alias) === idKey(given));
  const [only, another] = matches;
  if (another) {
    const lines = matches.map((subnet) => `\n  ${naming.describe(subnet)}`).join('');
    throw new UserError('input', `"${given}" names ${matches.length} subnets:${lines}`, 'Give the id.');
  }
  if (!only) {
    const aliases = subnets.flatMap(({ alias }) => alias ?? []);
    return { subnet: given, unknown: unknownSubnet(seen, given, aliases) };
  }
  const notice = `Nothing that was scanned is in subnet ${given} (${naming.describe(only)}).`;
  return { subnet: only.id, unknown: unknownSubnet(seen, only.id) && { notice } };
}
