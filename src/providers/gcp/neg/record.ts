import { groupBy } from '../../../common/collections.ts';
import { lastSegment } from '../../../common/text.ts';
import type { Facts } from '../../../engine/model/facts.ts';
import { seenItems } from '../../../engine/model/source.ts';
import { parseAddress, type Address } from '../address.ts';
import { svcnegs, type Svcneg } from './cluster-sources.ts';
import { negs, type Neg } from './descriptor.ts';
import { familiesOf, familyOf, type ServicePort } from './names.ts';

export const NEG_FINALIZER = 'networking.gke.io/neg-finalizer';

const MANAGED_BY_LABEL = 'networking.gke.io/managed-by';
const SERVICE_LABEL = 'networking.gke.io/service-name';
const PORT_LABEL = 'networking.gke.io/service-port';

export interface Reference {
  address: Address;
  uid?: string;
  state?: string;
}

/** The Service port that a record is for. Nothing if the NEG controller did not make it. */
export function originOf({ metadata: { namespace, labels } }: Svcneg): ServicePort | undefined {
  const { [SERVICE_LABEL]: service, [PORT_LABEL]: port, [MANAGED_BY_LABEL]: manager = 'neg-controller' } = labels;
  return namespace && service && port && manager === 'neg-controller' ? { namespace, service, port } : undefined;
}

export function hasFinalizer(record: Svcneg): boolean {
  return record.metadata.finalizers.includes(NEG_FINALIZER);
}

/** The NEGs that its status lists. They are only ever compared, never fetched. */
export function referencesOf(record: Svcneg): Reference[] {
  return record.status.networkEndpointGroups.flatMap(({ id, selfLink, state }) => {
    const address = parseAddress(selfLink);
    return address ? [{ address, uid: id, state }] : [];
  });
}

/** The entry for this very NEG, and not for an earlier one of its name. */
export function referenceTo(neg: Neg, record: Svcneg): Reference | undefined {
  return referencesOf(record).find(({ address, uid }) => address.id === neg.id && (uid ?? neg.uid) === neg.uid);
}

export function subnetOf({ subnetwork }: Neg): string | undefined {
  return subnetwork && lastSegment(subnetwork);
}

export function familiesOfNeg(neg: Neg): string[] {
  return familiesOf(neg.address.name, subnetOf(neg));
}

/** The zonal NEGs of a record's name, whoever owns them. A status can omit zones, so it does not narrow this. */
export function negsNamedBy(record: Svcneg, facts: Facts): Neg[] {
  const index = facts.derive(negsByFamily);
  return [...new Set(familiesOfRecord(record).flatMap((family) => index.get(family) ?? []))];
}

export function recordsNaming(neg: Neg, facts: Facts): Svcneg[] {
  const index = facts.derive(recordsByFamily);
  return [...new Set(familiesOfNeg(neg).flatMap((family) => index.get(family) ?? []))];
}

function familiesOfRecord(record: Svcneg): string[] {
  return [record.metadata.name, ...referencesOf(record).map(({ address }) => address.name)].map(familyOf);
}

function negsByFamily(facts: Facts): ReadonlyMap<string, Neg[]> {
  return groupBy(seenItems(facts.read(negs)), (neg) => (neg.address.zone ? familiesOfNeg(neg) : []));
}

function recordsByFamily(facts: Facts): ReadonlyMap<string, Svcneg[]> {
  return groupBy(seenItems(facts.read(svcnegs)), familiesOfRecord);
}
