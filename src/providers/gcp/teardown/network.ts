import type { Facts } from '../../../engine/model/facts.ts';
import type { NetworkHolder } from '../../../engine/model/network.ts';
import { seenItems, type Item } from '../../../engine/model/source.ts';
import type { CloudTeardown } from '../../teardown.ts';
import { parseAddress } from '../address.ts';
import { backendServices } from '../backend-service/descriptor.ts';
import type { ComputeResource } from '../descriptor.ts';
import { graphOf } from '../load-balancer/graph.ts';
import { NODE_TAG } from '../load-balancer/identity.ts';
import { infoOf } from '../load-balancer/part-types.ts';
import { idsOf, type Part } from '../load-balancer/part.ts';
import { firewalls, forwardingRules, instanceGroups, instances, routes } from '../load-balancer/sources.ts';
import { negs, type Neg } from '../neg/descriptor.ts';
import { describedCluster } from '../neg/ownership.ts';
import { ownOf } from './own.ts';

const RETIRED = "It is the retired cluster's.";
/** These go with their network. */
const GENERATED_ROUTE = /^(default|peering)-route-/;

export const gcpNetwork: CloudTeardown['network'] = {
  noun: 'network',
  sources: [instances, forwardingRules, backendServices, instanceGroups, negs, firewalls, routes],
  neverExamined: [
    'subnets',
    'internal addresses',
    'routers',
    'VPN gateways',
    'peerings',
    'serverless connectors',
    'whatever is in other projects',
  ],
  of(cluster, facts) {
    const own = ownOf(cluster, facts);
    return idsOf([...own.negs, ...own.parts.map(({ item }) => item)].map(({ network }) => network));
  },
  ofItem: (item: Item & { network?: string }) => parseAddress(item.network)?.id,
  holders: holdersOf,
};

function holdersOf(networks: readonly string[], cluster: string, facts: Facts): NetworkHolder[] {
  const holders = (
    type: string,
    { id, address }: ComputeResource,
    links: (string | undefined)[],
    whose: string,
  ): NetworkHolder[] => {
    const name = address.zone ? `${address.zone}/${address.name}` : address.name;
    return networks
      .filter((each) => idsOf(links).includes(each))
      .map((network) => ({ network, type, id, name, whose }));
  };
  const own = new Set<Part>(ownOf(cluster, facts).parts);
  return [
    ...seenItems(facts.read(instances)).flatMap((vm) =>
      holders(
        'VM',
        vm,
        vm.networkInterfaces.map(({ network }) => network),
        whoseTags(vm.tags.items, 'is a node of') ?? 'It is no GKE node.',
      ),
    ),
    ...facts
      .derive(graphOf)
      .parts.flatMap((part) =>
        holders(infoOf(part.type).singular, part.item, [part.item.network], own.has(part) ? RETIRED : whosePart(part)),
      ),
    ...seenItems(facts.read(negs)).flatMap((neg) => holders('NEG', neg, [neg.network], whoseNeg(neg, cluster))),
    ...seenItems(facts.read(routes))
      .filter(({ address }) => !GENERATED_ROUTE.test(address.name))
      .flatMap((route) => holders('route', route, [route.network], byDescription(route))),
  ];
}

function whosePart({ mark, item }: Part): string {
  const nodes = whoseTags(item.targetTags ?? [], 'targets the nodes of');
  if (!mark) return nodes ?? byDescription(item);
  const made = `Kubernetes made it for ${mark.owner ? `${mark.owner.namespace}/${mark.owner.name}` : 'its load balancers'}.`;
  return `${made} ${nodes ?? (mark.cluster ? `It is named after another cluster (${mark.cluster}).` : 'Its name shows no cluster.')}`;
}

function whoseNeg(neg: Neg, cluster: string): string {
  const described = describedCluster(neg);
  if (described === undefined) return byDescription(neg);
  return described === cluster.toLowerCase() ? RETIRED : `It belongs to cluster ${described}.`;
}

function whoseTags(tags: readonly string[], verb: string): string | undefined {
  const tag = tags.find((each) => NODE_TAG.test(each));
  return tag && `It ${verb} GKE cluster ${tag.replace(/^gke-|-[0-9a-f]{8}-node$/g, '')}, by the tag ${tag}.`;
}

function byDescription({ description }: { description?: string }): string {
  return description ? `It names no cluster. Its description is "${description}".` : 'It names no cluster.';
}
