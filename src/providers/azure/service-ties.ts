// What ties a public IP to a Service. The cloud provider names an address and a frontend after the Service's UID.
import { namespacedName } from '../../common/ids.ts';
import { canonicalIp } from '../../common/ip.ts';
import { MINUTE, parseTime } from '../../common/time.ts';
import { valueOf, type Facts, type Index, type Lookup } from '../../engine/model/facts.ts';
import type { RuleContext } from '../../engine/model/kind.ts';
import { loadBalancerNameOf } from '../kubernetes/load-balancers.ts';
import { services, type Service } from '../kubernetes/sources.ts';
import type { PublicIp } from './descriptors/public-ip.ts';
import { tagOf } from './marks.ts';

/** `<cluster>-a<the start of the Service's UID>`, and for some a suffix such as `-IPv6`. */
const GENERATED_NAME = /^.+-(a[0-9a-f]{31})(-.+)?$/i;
/** Of a frontend, a rule or a probe. A subnet, a protocol, a port or `-IPv6` may follow. */
const PART_NAME = /^(a[0-9a-f]{31})(-.+)?$/i;
const UID = /^[0-9a-f-]{36}$/i;
const SELECTING_ANNOTATION =
  /^service\.beta\.kubernetes\.io\/azure-(pip-name(-ipv6)?|load-balancer-ipv[46]|additional-public-ips)$/;
const ADDRESS_ANNOTATION = /^service\.beta\.kubernetes\.io\/azure-load-balancer-ipv[46]$/;
/** The cluster's clock and the cloud's need not agree on which of two close events came first. */
const CLOCK_SKEW_MS = MINUTE;

export type Services = Lookup<readonly [Service, ...Service[]]>;

const servicesByName: Index<Service> = { source: services, keysOf: ({ metadata }) => tieKey(namespacedName(metadata)) };

/** Under its UID, and whatever it selects or serves. */
const servicesByUse: Index<Service> = {
  source: services,
  keysOf: ({ metadata, spec, status }) =>
    [
      metadata.uid && loadBalancerNameOf(metadata.uid),
      spec.loadBalancerIP,
      ...(spec.externalIPs ?? []),
      ...status.loadBalancer.ingress.map((ingress) => ingress.ip),
      ...Object.entries(metadata.annotations).flatMap(([key, value]) =>
        SELECTING_ANNOTATION.test(key) ? value.split(',') : [],
      ),
    ].map(tieKey),
};

export interface ServiceTies {
  users: Services;
  /** They have names that the address lists, and neither use it nor are the Service that it was made for. */
  namesakes: Service[];
}

/** `frontendUid` is the one in the name of the frontend that holds it. */
export function tiesOf(
  address: PublicIp,
  frontendUid: string | undefined,
  { facts, createdAt }: Pick<RuleContext, 'facts' | 'createdAt'>,
): ServiceTies {
  const users = servicesUsing(facts, uidInName(address), frontendUid, address.name, address.properties.ipAddress);
  if (users.state === 'found') return { users, namesakes: [] };
  const namesakes = servicesOf(address).flatMap((name) => valueOf(serviceNamed(facts, name)) ?? []);
  // A frontend's rules may not have been read, and one of a shared frontend's may still be this Service's.
  const isShared = frontendUid !== undefined && servicesOf(address).length > 1;
  const peer = namesakes.find((service) => couldShare(service, isShared, createdAt));
  if (peer) return { users: serviceNamed(facts, namespacedName(peer.metadata)), namesakes: [] };
  return { users, namesakes };
}

/** The Services that any of these ties to: a name made of a UID, an address, or the name of a public IP. */
export function servicesUsing(facts: Facts, ...uses: (string | null | undefined)[]): Services {
  const [user, ...others] = new Set(uses.flatMap((use) => valueOf(facts.byKey(servicesByUse, tieKey(use))) ?? []));
  if (!user) return facts.byKey(servicesByUse, undefined);
  return { source: services.name, state: 'found', value: [user, ...others] };
}

/** The `a<UID>` that the name of a frontend, a rule or a probe starts with, in lower case. */
export function uidInPart({ name }: { name: string }): string | undefined {
  return PART_NAME.exec(name)?.[1]?.toLowerCase();
}

/** A file may have had its UIDs masked. */
export function hasUid({ metadata }: Service): boolean {
  return UID.test(metadata.uid ?? '');
}

/** It asks for a load balancer, and shows no address yet. */
export function isPending(service: Service): boolean {
  return service.spec.type === 'LoadBalancer' && addressesOf(service).length === 0;
}

export function selectsAddress({ metadata, spec }: Service): boolean {
  return Boolean(spec.loadBalancerIP) || Object.keys(metadata.annotations).some((key) => ADDRESS_ANNOTATION.test(key));
}

export function serviceNamed(facts: Facts, name: string): Services {
  return facts.byKey(servicesByName, tieKey(name));
}

/** `namespace/name` of each Service that its tag lists. */
export function servicesOf(address: PublicIp): string[] {
  const names = (tagOf(address, 'k8s-azure-service') ?? tagOf(address, 'service') ?? '').split(',');
  return names.map((name) => name.trim()).filter((name) => name.includes('/'));
}

/** Of a `namespace/name` in a tag. */
export function splitServiceName(service: string): { namespace: string; name: string } {
  const [namespace = '', name = ''] = service.toLowerCase().split('/');
  return { namespace, name };
}

export function uidInName({ name }: PublicIp): string | undefined {
  return GENERATED_NAME.exec(name)?.[1];
}

export function addressesOf({ status }: Service): string[] {
  return status.loadBalancer.ingress.flatMap(({ ip }) => ip ?? []);
}

/**
 * The provider never adopts an address by its Service's name: it makes another, named for the new UID
 * (`determinePublicIPName` in cloud-provider-azure). So a name counts only while neither age nor status contradicts it.
 */
function couldShare(service: Service, isOnSharedFrontend: boolean, addressCreatedAt = -Infinity): boolean {
  const createdAt = parseTime(service.metadata.creationTimestamp) ?? Infinity;
  const isAsOld = createdAt <= addressCreatedAt + CLOCK_SKEW_MS;
  return !hasUid(service) || (isAsOld && (isOnSharedFrontend || addressesOf(service).length === 0));
}

export function tieKey(tie: string | null | undefined): string | undefined {
  return tie ? canonicalIp(tie.trim().toLowerCase()) : undefined;
}
