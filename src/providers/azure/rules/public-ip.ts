import { listed } from '../../../common/text.ts';
import { ask, valueOf, type Index } from '../../../engine/model/facts.ts';
import { GRACE, linkTo, type Kind } from '../../../engine/model/kind.ts';
import { clear, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import { absenceNamed } from '../../kubernetes/lookups.ts';
import { services, type Service } from '../../kubernetes/sources.ts';
import { azureBinding, checkClusterName, checkScope, type AzureBinding } from '../binding.ts';
import { checkMarks, checkProvisioning } from '../checks.ts';
import { publicIpBilling, publicIps, type PublicIp } from '../descriptors/public-ip.ts';
import { AZURE_SIDE, nameOf } from '../id.ts';
import { providerClusterOf, tagOf } from '../marks.ts';
import { azureTime, resourceOf } from '../resource.ts';
import { deleteResource } from '../writes.ts';

/** `<cluster>-a<the start of the Service's UID>`, and for some a suffix such as `-IPv6`. */
const GENERATED_NAME = /^.+-a([0-9a-f]{31})(-.+)?$/i;
const UID_DIGITS = 31;
const SELECTING_ANNOTATION =
  /^service\.beta\.kubernetes\.io\/azure-(pip-name(-ipv6)?|load-balancer-ipv[46]|additional-public-ips)$/;

/** Under everything by which a Service can be tied to an address: its name, its UID, and what it selects or serves. */
const servicesByTie: Index<Service> = {
  source: services,
  keysOf: ({ metadata, spec, status }) =>
    [
      `${metadata.namespace ?? ''}/${metadata.name}`,
      metadata.uid?.replaceAll('-', '').slice(0, UID_DIGITS),
      spec.loadBalancerIP,
      ...(spec.externalIPs ?? []),
      ...status.loadBalancer.ingress.map((ingress) => ingress.ip),
      ...Object.entries(metadata.annotations).flatMap(([key, value]) =>
        SELECTING_ANNOTATION.test(key) ? value.split(',') : [],
      ),
    ].map(tieKey),
};

/** The cloud provider makes an address for a LoadBalancer Service, and leaves it when the Service's finalizer is stripped. */
export const azurePublicIp: Kind<PublicIp, AzureBinding> = {
  name: 'azure-public-ip',
  singular: 'public IP',
  plural: 'public IPs',
  side: AZURE_SIDE,
  grace: GRACE.network,
  candidates: publicIps,
  witnesses: [{ source: services, isAskedByName: true }],
  binding: azureBinding,

  describe(address, target) {
    const named = servicesOf(address);
    const [namespace, ...others] = new Set(named.map((name) => partsOf(name).namespace));
    return {
      ...resourceOf(azurePublicIp.name, address, { uid: address.properties.resourceGuid }, target),
      otherNames: [address.properties.ipAddress ?? undefined, ...named, ...named.map((name) => partsOf(name).name)],
      namespace,
      otherNamespaces: others.length > 0 ? others : undefined,
      changedAt: azureTime(address.changedTime),
      isIrreplaceable: true,
      billing: publicIpBilling(address),
    };
  },

  judge(address, { facts, binding }) {
    const { ipAddress, provisioningState } = address.properties;
    const named = servicesOf(address);
    const ties = [...named, GENERATED_NAME.exec(address.name)?.[1], address.name, ipAddress];
    const lookups = ties.map((tie) => facts.byKey(servicesByTie, tieKey(tie)));
    const user = lookups.find((lookup) => valueOf(lookup)) ?? facts.byKey(servicesByTie, undefined);
    return {
      checks: [
        checkMarks(answerMarks(address)),
        checkScope(address, binding),
        ...checkCluster(address, binding),
        ask('Service', user, {
          found: ([{ metadata }]) =>
            objection('in-use', `Service ${metadata.namespace ?? ''}/${metadata.name} uses it.`),
          missing: () => clear('No Service that it lists exists, and none selects it.'),
        }),
        { check: 'Attachment', source: publicIps.name, ...answerHolder(address) },
        ...checkProvisioning(publicIps.name, provisioningState),
      ],
      reason: `Kubernetes made it for Service ${listed(named)}, which is gone, and nothing holds or selects it.`,
      absences: named.map(partsOf).flatMap(({ namespace, name }) => absenceNamed(facts, services, name, namespace)),
      namespace: valueOf(user)?.[0].metadata.namespace,
      chain: named.map((name) => linkTo('Service', name, facts.byKey(servicesByTie, tieKey(name)))),
    };
  },

  nextWrite: (address) => deleteResource(publicIps, address),
};

function tieKey(tie: string | null | undefined): string | undefined {
  const key = tie?.trim().toLowerCase();
  // One IPv6 address has many spellings, and a URL picks the canonical one.
  return key?.includes(':') && URL.canParse(`http://[${key}]`) ? new URL(`http://[${key}]`).hostname : key;
}

function servicesOf(address: PublicIp): string[] {
  const names = (tagOf(address, 'k8s-azure-service') ?? tagOf(address, 'service') ?? '').split(',');
  return names.map((name) => name.trim()).filter((name) => name.includes('/'));
}

function partsOf(service: string): { namespace: string; name: string } {
  const [namespace = '', name = ''] = service.toLowerCase().split('/');
  return { namespace, name };
}

function answerMarks(address: PublicIp): Answer {
  if (['aks-managed-type', 'type'].some((key) => tagOf(address, key) === 'aks-slb-managed-outbound-ip')) {
    return objection('foreign', "It is the cluster's egress address, which AKS manages.");
  }
  if (address.managedBy) return objection('foreign', `${nameOf(address.managedBy)} manages it.`);
  if (servicesOf(address).length === 0) return objection('foreign', 'No tag names a Service, so a user made it.');
  // Some versions of Kubernetes put their tags on users' own addresses as well.
  if (!GENERATED_NAME.test(address.name)) return objection('foreign', 'Kubernetes did not generate its name.');
  return clear('Kubernetes generated its name and tagged it for a Service.');
}

/** The cloud provider's name for a cluster need not be Karpenter's, so another name is only a doubt. */
function checkCluster(address: PublicIp, binding: AzureBinding): Check[] {
  const check = checkClusterName(address, providerClusterOf(address), binding);
  return [check.verdict === 'foreign' ? { ...check, verdict: 'review' } : check];
}

function answerHolder({ properties: { ipConfiguration, natGateway, publicIPPrefix } }: PublicIp): Answer {
  if (ipConfiguration) return objection('in-use', `It is attached to ${nameOf(ipConfiguration.id ?? '')}.`);
  if (natGateway) return objection('in-use', `NAT gateway ${nameOf(natGateway.id ?? '')} holds it.`);
  if (!publicIPPrefix) return clear('No load balancer, NIC or NAT gateway holds it.');
  return objection('review', `It comes from the prefix ${nameOf(publicIPPrefix.id ?? '')}, which somebody reserved.`);
}
