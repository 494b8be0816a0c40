import * as z from 'zod';
import { rangeOf } from '../../../common/cidr.ts';
import { listOf, optional, optionalText } from '../../kubernetes/object.ts';

export const SUBNETWORK_PERMISSION = 'compute.subnetworks.get';

const cidr = z.string().refine((text) => rangeOf(text) !== undefined, 'not an IPv4 range');
/** Compute Engine writes 64-bit numbers as text. */
const count = optional(z.string().regex(/^\d+$/).transform(Number));

/** As it is read with `views=WITH_UTILIZATION`. */
export const subnetworkSchema = z.object({
  // Without it, a proxy's `{}` would pass for an IPv6-only subnet.
  kind: z.literal('compute#subnetwork'),
  network: optionalText,
  /** An IPv6-only subnet has none. */
  ipCidrRange: optional(cidr),
  internalIpv6Prefix: optionalText,
  externalIpv6Prefix: optionalText,
  secondaryIpRanges: listOf(z.object({ rangeName: z.string(), ipCidrRange: optionalText })),
  utilizationDetails: optional(
    z.object({
      ipv4Utilizations: listOf(z.object({ rangeName: optionalText, totalAllocatedIp: count, totalFreeIp: count })),
    }),
  ),
});

export type Subnetwork = z.output<typeof subnetworkSchema>;

/** What Compute Engine counts as free in a secondary range or, without a name, in the primary. A zero may be left out. */
export function freeIn({ utilizationDetails }: Subnetwork, rangeName = ''): number | undefined {
  const use = utilizationDetails?.ipv4Utilizations.find((each) => (each.rangeName ?? '') === rangeName);
  return use?.totalFreeIp ?? (use?.totalAllocatedIp === undefined ? undefined : 0);
}
