import { namespacedName } from '../../../common/ids.ts';
import { nextStep } from '../../../common/next-step.ts';
import { listed } from '../../../common/text.ts';
import { formatDuration, latest, MINUTE, parseTime } from '../../../common/time.ts';
import { ask, valueOf, type Lookup } from '../../../engine/model/facts.ts';
import { GRACE, linkTo, type Kind } from '../../../engine/model/kind.ts';
import { clear, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import { absenceNamed } from '../../kubernetes/lookups.ts';
import { services, type Service } from '../../kubernetes/sources.ts';
import { azureBinding, checkClusterName, checkScope, type AzureBinding } from '../binding.ts';
import { checkMarks, checkProvisioning } from '../checks.ts';
import { publicIpBilling, publicIps, type PublicIp } from '../descriptors/public-ip.ts';
import { frontends } from '../descriptors/service-networking.ts';
import { releaseFrontend, serviceFrontendOf, type ServiceFrontend } from '../frontend.ts';
import { AZURE_SIDE, isInScope, nameOf } from '../id.ts';
import { providerClusterOf, tagOf } from '../marks.ts';
import { describeListed, noteDnsLabel, warnOfPending } from '../namesakes.ts';
import { azureTime, resourceOf } from '../resource.ts';
import { assessFrontend } from '../service-parts/frontend.ts';
import { isLeftOver } from '../service-parts/kind.ts';
import { serviceNamed, servicesOf, splitServiceName, tiesOf, uidInName } from '../service-ties.ts';
import { deleteResource } from '../writes.ts';

/** The cloud provider retries a failed delete at least every 5 minutes. */
const RELEASE_LIMIT_MS = 15 * MINUTE;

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
    const [namespace, ...others] = new Set(named.map((name) => splitServiceName(name).namespace));
    return {
      ...resourceOf(azurePublicIp.name, address, { uid: address.properties.resourceGuid }, target),
      otherNames: [
        address.properties.ipAddress ?? undefined,
        ...named,
        ...named.map((name) => splitServiceName(name).name),
      ],
      namespace,
      otherNamespaces: others.length > 0 ? others : undefined,
      changedAt: azureTime(address.changedTime),
      isIrreplaceable: true,
      billing: publicIpBilling(address),
    };
  },

  judge(address, context) {
    const { facts, binding, now } = context;
    const named = servicesOf(address);
    const frontend = serviceFrontendOf(address.properties.ipConfiguration?.id ?? '');
    const { users, namesakes } = tiesOf(address, frontend?.uid, context);
    const ownership = [
      checkMarks(answerMarks(address)),
      checkScope(address, binding),
      ...checkCluster(address, binding),
    ];
    // A frontend that may be another cluster's has a Service that this one's list would not show.
    const isOurs = ownership.every(({ verdict }) => verdict !== 'foreign' && verdict !== 'review');
    const isDead = frontend && isOurs && isInScope(frontend.id, binding.scope) && !valueOf(users);
    // Load balancers are no witness, since an older role cannot read them. Where a scan has them, they tell more.
    const read = isDead ? valueOf(facts.byId(frontends, frontend.id)) : undefined;
    const whole = read && assessFrontend(read, context);
    const leftover = isDead && !whole?.checks.some(({ verdict }) => verdict === 'in-use') ? frontend : undefined;
    const exactSteps = whole && isLeftOver(whole) ? whole.release : undefined;
    const stuck = address.properties.ipConfiguration ? undefined : stuckUser(valueOf(users) ?? [], now);
    return {
      checks: [
        ...ownership,
        ask('Service', users, {
          found: ([{ metadata }]) =>
            stuck
              ? objection('blocked', describeStuck(stuck, now))
              : objection('in-use', `Service ${namespacedName(metadata)} uses it.`),
          missing: () =>
            namesakes.length > 0
              ? objection('review', describeListed(address, namesakes))
              : clear('No Service that it lists exists, and none selects it.'),
        }),
        {
          check: 'Attachment',
          source: publicIps.name,
          ...(leftover ? answerLeftover(leftover, describeListed(address, namesakes), users) : answerHolder(address)),
        },
        ...checkProvisioning(publicIps.name, address.properties.provisioningState),
      ],
      reason: `Kubernetes made it for Service ${listed(named)}, which is gone, and nothing holds or selects it.`,
      absences: named
        .map(splitServiceName)
        .flatMap(({ namespace, name }) => absenceNamed(facts, services, name, namespace)),
      namespace: valueOf(users)?.[0].metadata.namespace,
      // The provider deletes it once it has set up a Service of the same name.
      lastActiveAt: latest(...namesakes.map(({ metadata }) => parseTime(metadata.creationTimestamp))),
      release: stuck
        ? [nextStep('Find what holds the Service.', { type: 'diagnose', name: stuck.id })]
        : leftover && (exactSteps ?? [...warnOfPending(address, namesakes), ...releaseFrontend(leftover)]),
      isStuck: stuck && true,
      notes: noteDnsLabel(address, namesakes),
      chain: named.map((name) => {
        const service = serviceNamed(facts, name);
        return linkTo(namesakes.length > 0 && valueOf(service) ? 'Namesake Service' : 'Service', name, service);
      }),
    };
  },

  nextWrite: (address) => deleteResource(publicIps, address),
};

function answerMarks(address: PublicIp): Answer {
  if (['aks-managed-type', 'type'].some((key) => tagOf(address, key) === 'aks-slb-managed-outbound-ip')) {
    return objection('foreign', "It is the cluster's egress address, which AKS manages.");
  }
  if (address.managedBy) return objection('foreign', `${nameOf(address.managedBy)} manages it.`);
  if (servicesOf(address).length === 0) return objection('foreign', 'No tag names a Service, so a user made it.');
  // Some versions of Kubernetes put their tags on users' own addresses as well.
  if (!uidInName(address)) return objection('foreign', 'Kubernetes did not generate its name.');
  return clear('Kubernetes generated its name and tagged it for a Service.');
}

/** The cloud provider's name for a cluster need not be Karpenter's, so another name is only a doubt. */
function checkCluster(address: PublicIp, binding: AzureBinding): Check[] {
  const check = checkClusterName(address, providerClusterOf(address), binding);
  return [check.verdict === 'foreign' ? { ...check, verdict: 'review' } : check];
}

/** Set when all that have it are long overdue to go. */
function stuckUser(users: readonly Service[], now: number): Service | undefined {
  return users.every((each) => terminatingMs(each, now) >= RELEASE_LIMIT_MS) ? users[0] : undefined;
}

function terminatingMs({ metadata }: Service, now: number): number {
  return now - (parseTime(metadata.deletionTimestamp) ?? now);
}

function describeStuck(service: Service, now: number): string {
  const age = formatDuration(terminatingMs(service, now));
  return `It is on no load balancer, and its Service ${namespacedName(service.metadata)} has been Terminating for ${age} without deleting it.`;
}

function answerLeftover({ id, name }: ServiceFrontend, whatIsGone: string, users: Lookup<unknown>): Answer {
  const holder = `frontend ${name} of load balancer ${nameOf(id)}`;
  if (users.state === 'unreadable') return objection('unknown', `It is on ${holder}, whose Service may be gone.`);
  return objection(
    'blocked',
    `${whatIsGone} Only the leftover ${holder} holds it. That frontend and its rules must go first.`,
  );
}

function answerHolder({ properties: { ipConfiguration, natGateway, publicIPPrefix } }: PublicIp): Answer {
  if (ipConfiguration) return objection('in-use', `It is attached to ${nameOf(ipConfiguration.id ?? '')}.`);
  if (natGateway) return objection('in-use', `NAT gateway ${nameOf(natGateway.id ?? '')} holds it.`);
  if (!publicIPPrefix) return clear('No load balancer, NIC or NAT gateway holds it.');
  return objection('review', `It comes from the prefix ${nameOf(publicIPPrefix.id ?? '')}, which somebody reserved.`);
}
