import type { ConnectOptions } from '../../src/common/connect-options.ts';
import { subnetsOf } from '../../src/app/subnets/subnets.ts';
import type { SubnetReport, SubnetRoom } from '../../src/report/subnet-documents.ts';
import type { TestSession } from './test-session.ts';

interface World {
  open(options?: ConnectOptions): Promise<TestSession>;
}

export async function subnetsIn(world: World, options?: ConnectOptions) {
  const session = await world.open(options);
  return subnetsOf(session.scanner, await session.scan());
}

/** Throws unless that subnet was read. */
export async function roomIn(world: World, name: string, options?: ConnectOptions) {
  const subnet = (await subnetsIn(world, options)).subnets.find((each) => each.name === name);
  if (subnet?.status !== 'read') throw new Error(`${name} was not read: ${JSON.stringify(subnet)}`);
  return subnet satisfies SubnetReport;
}

export function addressesByHolder({ holders }: SubnetRoom) {
  return Object.fromEntries(holders.map(({ type, addresses }) => [type, addresses]));
}
