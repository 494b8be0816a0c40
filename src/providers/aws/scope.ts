import { ChoiceNeeded, UserError } from '../../common/errors.ts';
import { withOptions } from '../../common/next-step.ts';
import { listed } from '../../common/text.ts';
import type { CloudScope } from '../../engine/model/target.ts';
import type { ScopeHints } from '../cloud.ts';
import { AWS_SIDE, type Ec2Resource } from './descriptors/descriptor.ts';
import type { Instance } from './descriptors/instance.ts';
import { regionOfZone } from './regions.ts';

/** The account of a scope in which none of the cluster's instances could be seen. */
export const UNKNOWN_ACCOUNT = 'unknown';

const EKS_SERVER = /\.([a-z0-9-]+)\.(eks\.amazonaws\.com(\.cn)?|api\.aws)(:\d+)?\/?$/i;

/** From `aws:///<zone>/<instance id>`. A Fargate Node has a zone but no instance. */
export function instanceIdOf(providerId: string): string | undefined {
  return /^aws:\/\/.*\/(i-[0-9a-f]+)$/.exec(providerId)?.[1];
}

export function providerIdOf(instanceId: string, zone = ''): string {
  return `aws:///${zone}/${instanceId}`;
}

export function regionsOfNodes(providerIds: readonly string[]): string[] {
  const zones = providerIds.map((providerId) => /^aws:\/\/\/?([^/]+)\//.exec(providerId)?.[1]);
  return [...new Set(zones.flatMap((zone) => regionOfZone(zone) ?? []))];
}

/** A providerID names no account, so the scope's must have been taken from the cluster's own instances. */
export function runsIn(providerId: string, { account, group }: CloudScope): boolean {
  return account !== UNKNOWN_ACCOUNT && regionsOfNodes([providerId]).includes(group ?? '');
}

export function recognises({ options, providerIds, server = '' }: ScopeHints): boolean {
  return options.region !== undefined || providerIds.some((id) => id.startsWith('aws:')) || EKS_SERVER.test(server);
}

export function chooseRegion(hints: ScopeHints): string {
  const regions = hintedRegions(hints);
  const [region, another] = regions;
  const fix = withOptions('Name the region, such as eu-west-1.', 'region');
  if (region === undefined) throw new UserError('input', 'Nothing shows which AWS region to read.', fix);
  if (another !== undefined) {
    throw new ChoiceNeeded(`The cluster runs in several regions: ${listed(regions)}.`, fix, 'region', regions);
  }
  // It becomes part of the host name that signed requests go to.
  if (regionOfZone(region) !== region) throw new UserError('input', `"${region}" is not an AWS region.`, fix);
  return region;
}

/** The scope of what files list. */
export function scopeOfResources(
  hints: ScopeHints,
  listedInstances: readonly Instance[],
  resources: readonly Ec2Resource[],
): CloudScope | undefined {
  const [first] = resources;
  if (!first) return undefined;

  const ownIds = new Set(hints.providerIds.map(instanceIdOf));
  const isRetired = hints.options.retiredCluster !== undefined;
  const witnesses = isRetired ? resources : listedInstances.filter(({ id }) => ownIds.has(id));
  return {
    side: AWS_SIDE,
    account: witnesses.map(({ account }) => account).find(Boolean) ?? UNKNOWN_ACCOUNT,
    group: hints.options.region ?? regionOfZone((witnesses[0] ?? first).zone),
  };
}

function hintedRegions({ options, providerIds, server = '' }: ScopeHints): string[] {
  if (options.region !== undefined) return [options.region];
  const ofNodes = regionsOfNodes(providerIds);
  return ofNodes.length > 0 ? ofNodes : [EKS_SERVER.exec(server)?.[1] ?? []].flat();
}
