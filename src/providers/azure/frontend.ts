// A load balancer frontend that the cloud provider made for a Service, and the commands that remove what is on it.
import { withCommand, type NextStep } from '../../common/next-step.ts';
import { counted, lastSegment, listed, shell, shellWord } from '../../common/text.ts';
import type { PrivateLinkService } from './descriptors/service-networking.ts';
import { nameOf, parseArmId } from './id.ts';
import { uidInPart } from './service-ties.ts';

const FRONTEND_ID = /\/Microsoft\.Network\/loadBalancers\/[^/]+\/frontendIPConfigurations\/[^/]+$/i;

/** How `az network` addresses each sort of child: its noun, and the option that names its parent. */
const CHILDREN = {
  frontend: ['lb frontend-ip', '--lb-name'],
  rule: ['lb rule', '--lb-name'],
  probe: ['lb probe', '--lb-name'],
  securityRule: ['nsg rule', '--nsg-name'],
  connection: ['private-link-service connection', '--service-name'],
} as const;

export interface ServiceFrontend {
  id: string;
  name: string;
  /** `a<UID>` of its first Service. It keeps that name when others come to share it. */
  uid: string;
}

interface Named {
  id: string;
  name: string;
}

/** What goes with a dead frontend. */
export interface FrontendParts {
  links: readonly PrivateLinkService[];
  rules: readonly Named[];
  probes: readonly Named[];
  securityRules: readonly Named[];
  /** Its load balancer has no other frontend. */
  isLast: boolean;
}

export function serviceFrontendOf(id: string): ServiceFrontend | undefined {
  const name = lastSegment(id);
  const uid = uidInPart({ name });
  return uid && FRONTEND_ID.test(id) && parseArmId(id) ? { id, name, uid } : undefined;
}

/** `id` is the child's or its parent's. */
export function azChild(sentence: string, sort: keyof typeof CHILDREN, verb: string, { id, name }: Named): NextStep {
  const [noun, option] = CHILDREN[sort];
  return azNetwork(sentence, `${noun} ${verb}`, id, shell`${option} ${nameOf(id)} -n ${name}`);
}

/** Aimed at the resource group that `id` lies in. */
function azNetwork(sentence: string, words: string, id: string, target: string): NextStep {
  const { subscription = '', group = '' } = parseArmId(id) ?? {};
  const command = `az network ${words} --subscription ${shellWord(subscription)} -g ${shellWord(group)} ${target}`;
  return withCommand(sentence, command);
}

export function removeRules(rules: readonly Named[], probes: readonly Named[]): NextStep[] {
  return [
    ...rules.map((rule) => azChild(`Delete rule ${rule.name}.`, 'rule', 'delete', rule)),
    ...probes.map((probe) => azChild(`Delete probe ${probe.name}.`, 'probe', 'delete', probe)),
  ];
}

export function removeSecurityRule(rule: Named): NextStep {
  return azChild(`Delete NSG rule ${rule.name}.`, 'securityRule', 'delete', rule);
}

export function removeLink({ id, name, properties }: PrivateLinkService): NextStep[] {
  const connections = properties.privateEndpointConnections;
  const open = connections.filter(
    (each) => !/^(Rejected|Disconnected)$/i.test(each.properties.privateLinkServiceConnectionState?.status ?? ''),
  );
  const endpoints = open.map((each) => describeEndpoint(each.properties.privateEndpoint?.id ?? each.name));
  const warning = `Delete nothing yet: private link service ${name} has ${counted(open.length, 'connection')} of other people's private endpoints: ${listed(endpoints, 10)}. Ask their owners first, since a deleted connection cannot be restored from this side.`;
  return [
    ...(open.length > 0 ? [warning] : []),
    ...connections.map((each) =>
      azChild(`Delete connection ${each.name}.`, 'connection', 'delete', { id, name: each.name }),
    ),
    azNetwork(`Delete private link service ${name}.`, 'private-link-service delete', id, shell`-n ${name}`),
  ];
}

function describeEndpoint(id: string): string {
  const address = parseArmId(id);
  return address ? `${address.name} in subscription ${address.subscription}` : id;
}

/** Without `parts` its rules are not known. A rule's name starts with its own Service's UID, so no command reaches another's. */
export function releaseFrontend(frontend: ServiceFrontend, parts?: FrontendParts): NextStep[] {
  const { id, name, uid } = frontend;
  const uids = [...new Set([uid, ...(parts?.rules ?? []).flatMap((rule) => uidInPart(rule) ?? [])])];
  const look = azChild(
    `See what is on the frontend. Stop if it has an outbound or NAT rule, or a rule whose name does not start with ${uids.join(' or ')}: something else uses it.`,
    'frontend',
    'show',
    frontend,
  );
  const remove = azChild(
    "Delete the frontend, and scan again. Azure refuses for a load balancer's last frontend, and while a private link service is on it.",
    'frontend',
    'delete',
    frontend,
  );
  if (!parts) {
    const rule = { id, name: `${uid}-PROTOCOL-PORT${/-IPv6$/i.test(name) ? '-IPv6' : ''}` };
    return [
      look,
      azChild('Delete each of its rules.', 'rule', 'delete', rule),
      azChild('Delete the probe of each, where it has one of its own.', 'probe', 'delete', rule),
      remove,
    ];
  }
  const last = `Frontend ${name} has to stay for now: it is the last of load balancer ${nameOf(id)}, which Azure does not let go. Scan again once another Service has a frontend there.`;
  return [
    look,
    ...parts.links.flatMap(removeLink),
    ...removeRules(parts.rules, parts.probes),
    parts.isLast ? last : remove,
    ...parts.securityRules.map(removeSecurityRule),
  ];
}
