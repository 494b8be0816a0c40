// Who holds a subnet's addresses. The subnet names each IP configuration, and the scan's NICs say what they are for.

import { groupBy } from '../../../common/collections.ts';
import { idKey } from '../../../common/ids.ts';
import { lastSegment } from '../../../common/text.ts';
import { valueOf, type Facts } from '../../../engine/model/facts.ts';
import { seenItems } from '../../../engine/model/source.ts';
import type { HolderType, SubnetHolder } from '../../../engine/model/subnet.ts';
import type { Scan } from '../../../engine/scan/scan.ts';
import { liveNodes, providerIdsOf } from '../../kubernetes/live-nodes.ts';
import { providerIdsSeen } from '../../kubernetes/lookups.ts';
import { nics, type Nic } from '../descriptors/nic.ts';
import { frontends } from '../descriptors/service-networking.ts';
import { isInScope, nameOf, outerIdOf, parseArmId, sameName } from '../id.ts';
import { isKarpenters, isMachineApis } from '../marks.ts';

const SCALE_SETS = 'Microsoft.Compute/virtualMachineScaleSets';
const PARENT_TYPES: Readonly<Record<string, HolderType | undefined>> = {
  'microsoft.network/loadbalancers': 'load-balancers',
  'microsoft.network/applicationgateways': 'load-balancers',
};

export interface Held {
  holders: SubnetHolder[];
  /** How many addresses each of the cluster's machines has. */
  ofMachines: number[];
}

/** The ids of VMs and of scale sets' instances, by `idKey`. */
interface Machines {
  live: ReadonlySet<string>;
  /** Those that any Node or claim names. */
  named: ReadonlySet<string>;
}

/** `configurations` are the ids of IP configurations. */
export function heldBy(configurations: readonly string[], scan: Scan): Held {
  const held: Held = { holders: [], ofMachines: [] };
  const machines = machinesOf(scan);
  for (const ids of groupBy(configurations, (id) => idKey(outerIdOf(id))).values()) {
    const { holders, ofMachines } = heldByOne(outerIdOf(ids[0]), ids, scan, machines);
    held.holders.push(...holders);
    held.ofMachines.push(...ofMachines);
  }
  return held;
}

/** The same from the scan alone, where the subnet itself cannot be read. */
export function heldByScanned(subnetId: string, scan: Scan): Held {
  const { facts } = scan;
  const ofNics = seenItems(facts.read(nics)).flatMap((nic) =>
    subnetIdsOf(nic).flatMap((id) => (sameName(id, subnetId) ? nic.id : [])),
  );
  const ofFrontends = seenItems(facts.read(frontends)).filter((each) => sameName(each.properties.subnet?.id, subnetId));
  return heldBy([...ofNics, ...ofFrontends.map(({ id }) => id)], scan);
}

/** The subnets of the bound group's NICs and frontends, and of what else the scan does not take for another's. */
export function scannedSubnetIds({ facts, judgements, target }: Scan): string[] {
  const isOurs = ({ id }: { id: string }): boolean =>
    isInScope(id, target.cloud) || (judgements.get(idKey(id))?.verdict ?? 'foreign') !== 'foreign';
  const ofNics = seenItems(facts.read(nics)).filter(isOurs).flatMap(subnetIdsOf);
  const ofFrontends = seenItems(facts.read(frontends))
    .filter(isOurs)
    .flatMap(({ properties }) => properties.subnet?.id ?? []);
  return [...new Set([...ofNics, ...ofFrontends])];
}

function machinesOf({ facts, now }: Scan): Machines {
  const keys = (providerIds: string[]): Set<string> =>
    new Set(providerIds.map((id) => idKey(id).replace(/^azure:\/\//, '')));
  return { live: keys(providerIdsOf(liveNodes(facts, now))), named: keys(providerIdsSeen(facts)) };
}

function heldByOne(parentId: string, ids: readonly string[], scan: Scan, machines: Machines): Held {
  const nic = valueOf(scan.facts.byId(nics, parentId));
  if (nic) return heldByNic(nic, ids.length, scan, machines);

  const name = nameOf(parentId);
  const parentType = parseArmId(parentId)?.type ?? '';
  if (sameName(parentType, SCALE_SETS)) return heldByScaleSet(parentId, ids, scan, machines);
  const type = PARENT_TYPES[idKey(parentType)] ?? (sameName(parentType, nics.type) ? 'other' : 'services');
  if (type === 'load-balancers') {
    const holders = ids.map((id) => ({ type, name: spelling(id, scan.facts) ?? name, addresses: 1, resourceId: id }));
    return { holders, ofMachines: [] };
  }
  return { holders: [{ type, name, addresses: ids.length }], ofMachines: [] };
}

/** Only the subnet names a scale set's NICs: no plain list has them. */
function heldByScaleSet(id: string, ids: readonly string[], { target }: Scan, { live, named }: Machines): Held {
  const instances = groupBy(ids, (each) => idKey(each).replace(/\/networkinterfaces\/.*/, ''));
  const holders = [...instances].map(([instance, { length }]): SubnetHolder => {
    const isOurs = named.has(instance) || isInScope(id, target.cloud);
    const type = live.has(instance) ? 'scale-sets' : isOurs ? 'not-live' : 'other';
    return { type, name: nameOf(id), addresses: length };
  });
  return { holders, ofMachines: holders.filter(({ type }) => type !== 'other').map(({ addresses }) => addresses) };
}

function heldByNic(nic: Nic, addresses: number, { judgements }: Scan, { live, named }: Machines): Held {
  const { id: resourceId, name, properties } = nic;
  const service = properties.privateEndpoint ?? properties.privateLinkService;
  if (service) {
    const holder = { type: 'services', name: lastSegment(service.id ?? name), addresses, resourceId } as const;
    return { holders: [holder], ofMachines: [] };
  }
  const vm = idKey(properties.virtualMachine?.id ?? '');
  if (!live.has(vm)) {
    // A launching machine's NIC is in use before anything is attached to it.
    const isForNode = !vm && (isKarpenters(nic) || isMachineApis(nic));
    const isOurs = named.has(vm) || (isForNode && judgements.get(idKey(resourceId))?.verdict === 'in-use');
    const holder = { type: isOurs ? 'not-live' : 'other', name, addresses, resourceId } as const;
    return { holders: [holder], ofMachines: isOurs ? [addresses] : [] };
  }
  return {
    holders: [
      { type: 'nodes', name, addresses: 1, resourceId },
      ...(addresses > 1 ? [{ type: 'pods', name, addresses: addresses - 1, resourceId } as const] : []),
    ],
    ofMachines: [addresses],
  };
}

/** A subnet writes its holders' names in capitals. */
function spelling(frontendId: string, facts: Facts): string | undefined {
  return valueOf(facts.byId(frontends, frontendId))?.outer.name;
}

function subnetIdsOf({ properties }: Nic): string[] {
  return (properties.ipConfigurations ?? []).flatMap((each) => each.properties.subnet?.id ?? []);
}
