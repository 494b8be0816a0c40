import { outerIdOf, parseArmId, sameName } from '../id.ts';

export interface SubnetAddress {
  id: string;
  subscription: string;
  group: string;
  network: string;
  name: string;
}

/** Ids come from replies, so only their parts are used, and never as a URL. */
export function parseSubnetId(id: string): SubnetAddress | undefined {
  const outer = parseArmId(id);
  const name = /^\/subnets\/([^/]+)$/i.exec(id.slice(outerIdOf(id).length))?.[1];
  if (!outer || !name || !sameName(outer.type, 'Microsoft.Network/virtualNetworks')) return undefined;
  return { id, subscription: outer.subscription, group: outer.group, network: outer.name, name };
}
