import { counted, lastSegment } from '../../../common/text.ts';
import { parseTime } from '../../../common/time.ts';
import { unreadable, valueOf, type Facts, type Index } from '../../../engine/model/facts.ts';
import type { Write } from '../../../engine/model/kind.ts';
import type { Resource } from '../../../engine/model/resource.ts';
import { clear, heldBy, type Check } from '../../../engine/model/verdict.ts';
import { parseAddress } from '../address.ts';
import { backendServices, type BackendService } from '../backend-service/descriptor.ts';
import { GCP_SIDE, type ComputeDeletion } from '../descriptor.ts';
import type { Neg } from './descriptor.ts';
import { describedOrigin } from './ownership.ts';
import { serviceNamesOf } from './wants.ts';

export const NEG_KIND = 'gce-neg';

const CONSOLE = 'https://console.cloud.google.com/compute/networkendpointgroups/details';

/** A NEG does not list its users, so they are found from the other end. */
const backendServicesByGroup: Index<BackendService> = {
  source: backendServices,
  keysOf: ({ backends }) => backends.map(({ group }) => parseAddress(group)?.id),
};

export function negResource(neg: Neg): Resource {
  const { name, project, location, zone } = neg.address;
  const origin = describedOrigin(neg);
  const subnet = parseAddress(neg.subnetwork);
  return {
    kind: NEG_KIND,
    id: neg.id,
    name,
    uid: neg.uid,
    otherNames: serviceNamesOf(origin),
    namespace: origin?.namespace,
    group: zone,
    marks: neg.annotations,
    createdAt: parseTime(neg.creationTimestamp),
    subnets: subnet && [subnet.id],
    portalUrl: `${CONSOLE}/${location}/networkEndpointGroups/${name}?project=${encodeURIComponent(project)}`,
  };
}

export function placeOf({ address }: Neg): string {
  return `${address.name} in ${lastSegment(address.location)}`;
}

/** One check for each backend service, since a sweep that deletes them all can go on to the NEG. */
export function checkBackends(neg: Neg, facts: Facts): Check[] {
  const lookup = facts.byKey(backendServicesByGroup, neg.id);
  const heading = { check: 'Backend services', source: backendServices.name };
  if (lookup.state === 'unreadable') return [unreadable(heading.check, heading.source, lookup.gap)];
  const holds = valueOf(lookup)?.map(({ id, address }) =>
    heldBy(id, `Backend service ${address.name} still uses NEG ${placeOf(neg)}. Remove that backend first.`),
  );
  const answers = holds ?? [clear(`No backend service uses NEG ${placeOf(neg)} (id ${neg.uid}).`)];
  return answers.map((answer) => ({ ...heading, ...answer }));
}

export function notesOn({ network, size }: Neg): string[] {
  return [
    ...(network ? [`While it exists, network ${lastSegment(network)} cannot be deleted.`] : []),
    ...(size ? [`It still lists ${counted(size, 'endpoint')}.`] : []),
  ];
}

export function deleteNeg(neg: Neg, { last }: { last: boolean }): Write<ComputeDeletion> {
  return {
    side: GCP_SIDE,
    summary: `Delete NEG ${placeOf(neg)}`,
    last,
    request: { address: neg.address, uid: neg.uid },
  };
}
