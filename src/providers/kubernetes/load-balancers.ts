// What Services, Ingresses and Gateways say about their load balancers, on any cloud.
import { lastSegment } from '../../common/text.ts';
import type { Gateway, Ingress, Service } from './sources.ts';

const NAME_LENGTH = 32;
const ADDRESS_ANNOTATIONS = [
  'networking.gke.io/load-balancer-ip-addresses',
  'kubernetes.io/ingress.global-static-ip-name',
  'kubernetes.io/ingress.regional-static-ip-name',
];

/** What a cloud controller calls the load balancer of the Service with this UID (`DefaultLoadBalancerName`). */
export function loadBalancerNameOf(serviceUid: string): string {
  return `a${serviceUid.replaceAll('-', '')}`.slice(0, NAME_LENGTH);
}

/** The addresses and host names that its status shows. */
export function shownAddresses({ status }: Service | Ingress | Gateway): string[] {
  const shown =
    'addresses' in status
      ? status.addresses.map(({ value }) => value)
      : status.loadBalancer.ingress.flatMap(({ ip, hostname }) => [ip, hostname]);
  return shown.flatMap((address) => address || []);
}

/** Those, and the addresses that a Service takes traffic on without a load balancer of its own. */
export function servedAddresses(object: Service | Ingress | Gateway): string[] {
  return [...shownAddresses(object), ...(('ports' in object.spec && object.spec.externalIPs) || [])];
}

/** The addresses that it asks for, each by its name or its IP. */
export function requestedAddresses({ metadata, spec }: Service | Ingress | Gateway): (string | undefined)[] {
  if ('addresses' in spec) return spec.addresses.map(({ value }) => value && lastSegment(value));
  const annotated = ADDRESS_ANNOTATIONS.flatMap((key) => metadata.annotations[key]?.split(',') ?? []);
  return [...annotated.map((name) => name.trim()), 'ports' in spec ? spec.loadBalancerIP : undefined];
}

/** The annotations that tie an object to a load balancer's parts. Those of authentication and routing can hold secrets. */
export const LOAD_BALANCER_ANNOTATIONS: readonly RegExp[] = [
  /^kubernetes\.io\/ingress\.(class|allow-http|(global|regional)-static-ip-name)$/,
  /^ingressclass\.kubernetes\.io\/is-default-class$/,
  /^alb\.ingress\.kubernetes\.io\/(group\.name$|scheme$|load-balancer-name$|actions\.|.*security-groups$)/,
  /^service\.beta\.kubernetes\.io\/aws-load-balancer-(type|name|scheme|eip-allocations|.*security-groups)$/,
  /^service\.beta\.kubernetes\.io\/azure-(pip-name|dns-label-name|load-balancer-ipv|additional-public-ips)/,
  /^service\.beta\.kubernetes\.io\/azure-(pls-create|load-balancer-resource-group)$/,
  /^(service|ingress)\.kubernetes\.io\/((tcp|udp|l3|https)-)?(forwarding-rule|target-proxy)(-ipv6)?$/,
  /^(service|ingress)\.kubernetes\.io\/(backend-service|backends|healthcheck|firewall-rule.*|(redirect-)?url-map|ssl-cert|static-ip)$/,
  /^ingress\.gcp\.kubernetes\.io\/pre-shared-cert$/,
  /^(networking\.gke\.io|cloud\.google\.com)\/(load-balancer-type|l4-rbs|load-balancer-ip-addresses|custom-forwarding-rule)$/,
  /^networking\.gke\.io\/(addresses|backend-services|firewalls|forwarding-rules|health-checks|ssl-certificates|target-proxies|url-maps)$/,
];

/** An ALB's action can hold a redirect or a whole reply. Only the target groups that it names are kept. */
export function withoutRouting(key: string, value: string): string {
  return key.includes('/actions.') ? (value.match(/"targetGroup(ARN|Name)"\s*:\s*"[^"]*"/gi) ?? []).join() : value;
}
