import { listAt, textAt } from '../json.ts';
import type { Sandbox } from '../sandbox.ts';
import { ADDRESSES_PER_NIC, POOLS, SUBNET_SIZE } from '../scenarios/fleet.ts';

/** Azure keeps a subnet's first four addresses and its last. */
const RESERVED = { first: 4, all: 5 };

export interface Room {
  pool: string;
  subnet: string;
  size: string;
  addresses: number;
  addressOffset: number;
}

/** Hands out the addresses that are free now, one NIC's at a time: in a pool's own subnet, and once that is full in another. */
export function roomInFleet({ azure }: Sandbox): (pool: string) => Room | undefined {
  const used = new Set(
    azure
      .list('nic')
      .flatMap((nic) => listAt(nic, 'properties.ipConfigurations'))
      .map((each) => offsetOf(textAt(each, 'properties.privateIPAddress') ?? '')),
  );
  const isFree = (first: number): boolean =>
    Array.from({ length: ADDRESSES_PER_NIC }).every((_, index) => !used.has(first + index));
  const rooms = POOLS.flatMap(({ pool, subnet, size }, subnetIndex) =>
    Array.from({ length: (SUBNET_SIZE - RESERVED.all) / ADDRESSES_PER_NIC }, (_, position): Room => {
      const addressOffset = subnetIndex * SUBNET_SIZE + position * ADDRESSES_PER_NIC;
      return { pool, subnet, size, addresses: ADDRESSES_PER_NIC, addressOffset };
    }),
  ).filter(({ addressOffset }) => isFree(addressOffset));

  return (pool) => {
    const own = rooms.findIndex((room) => room.pool === pool);
    return rooms.splice(Math.max(0, own), 1)[0];
  };
}

/** The fleet's subnets all lie in 10.224.0.0/16. */
function offsetOf(address: string): number {
  const [, , third = 0, fourth = 0] = address.split('.').map(Number);
  return third * 256 + fourth - RESERVED.first;
}
