import { subnetId } from '../azure/networks.ts';
import { nodePool } from '../kubernetes/karpenter-builders.ts';
import { addLeakedNic, addMachine } from '../machines.ts';
import { nameGenerator } from '../names.ts';
import type { Sandbox } from '../sandbox.ts';
import { days, hours, minutes } from '../time.ts';

/** Azure CNI without overlay gives a NIC one address for each pod that its node may run. */
export const ADDRESSES_PER_NIC = 30;
/** Each subnet is a /18. */
export const SUBNET_SIZE = 16_384;
const BURST = { endedAgoMs: hours(5), lengthMs: minutes(20) };
const MACHINE_AGE = { youngestMs: hours(6), spreadMs: days(12) };

export const POOLS = [
  { pool: 'general', subnet: 'nodes-a', prefix: '10.224.0.0/18', size: 'Standard_D4s_v5', machines: 240, leaks: 290 },
  { pool: 'batch', subnet: 'nodes-b', prefix: '10.224.64.0/18', size: 'Standard_D8s_v5', machines: 135, leaks: 145 },
];

export interface Fleet {
  /** The 375 healthy machines: each is the name of a Node, a VM and a NIC. */
  machines: string[];
  /** The names of the 435 leaked NICs. No other NIC of the demo is an orphan. */
  leakedNics: string[];
}

/** A busy AKS cluster, some hours after a run of failed VM creates filled its subnets with NICs. */
export function plantFleet(sandbox: Sandbox): Fleet {
  const claimName = nameGenerator(`${sandbox.seed}/fleet`);
  const fleet: Fleet = { machines: [], leakedNics: [] };
  const { networks } = sandbox.azure;
  networks.putSubnet(subnetId(), { prefixes: ['10.224.128.0/22'] });
  networks.putScaleSet('aks-system-31415926-vmss', {
    subnetId: subnetId(),
    instances: 3,
    addresses: ADDRESSES_PER_NIC,
  });

  for (const [subnetIndex, { pool, subnet, prefix, size, machines, leaks }] of POOLS.entries()) {
    sandbox.cluster.put(nodePool(pool, { ageMs: days(60) }));
    networks.putSubnet(subnetId(subnet), { prefixes: [prefix] });
    const network = (position: number): { subnet: string; addresses: number; addressOffset: number } => ({
      subnet,
      addresses: ADDRESSES_PER_NIC,
      addressOffset: subnetIndex * SUBNET_SIZE + position * ADDRESSES_PER_NIC,
    });
    for (let index = 0; index < machines; index++) {
      const ageMs = MACHINE_AGE.youngestMs + MACHINE_AGE.spreadMs * (1 - index / machines);
      fleet.machines.push(addMachine(sandbox, claimName(pool), { ...network(index), size, ageMs }).name);
    }
    for (let index = 0; index < leaks; index++) {
      const ageMs = BURST.endedAgoMs + BURST.lengthMs * (1 - (index + 1) / leaks);
      fleet.leakedNics.push(addLeakedNic(sandbox, claimName(pool), { ...network(machines + index), ageMs }).name);
    }
  }
  return { machines: fleet.machines.sort(), leakedNics: fleet.leakedNics.sort() };
}
