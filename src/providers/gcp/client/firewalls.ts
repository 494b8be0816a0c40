import { listed } from '../../../common/text.ts';
import { seenItems, type Reading } from '../../../engine/model/source.ts';
import { parseAddress } from '../address.ts';
import type { ComputeDescriptor, ComputeResource } from '../descriptor.ts';
import { isMarked, partOf } from '../load-balancer/part.ts';
import { isGkeRule } from '../load-balancer/retired.ts';
import { firewalls, forwardingRules, instanceGroups } from '../load-balancer/sources.ts';
import { negs } from '../neg/descriptor.ts';
import type { GcpConnection } from './connection.ts';
import { listEverywhere } from './lists.ts';

/** A deleted cluster has left no node pool, and Autopilot may show none. */
const IN_A_NETWORK: ComputeDescriptor<ComputeResource & { network?: string }>[] = [
  instanceGroups,
  negs,
  forwardingRules,
];

/** Lists a project's firewall rules. With Shared VPC, those that its clusters make are in the network's host project. */
export class FirewallLister {
  /** A cluster cannot move to another network, so they are looked for once. */
  private hosts: string[] | undefined;

  constructor(
    private readonly connection: GcpConnection,
    private readonly project: string,
  ) {}

  async list(signal?: AbortSignal): Promise<Reading> {
    const { connection, project } = this;
    const [own, ofHosts] = await Promise.all([
      listEverywhere(connection, project, firewalls, signal),
      this.findHosts(signal).then((hosts) =>
        Promise.all(
          hosts.map(async (host) => ({ host, reading: await listEverywhere(connection, host, firewalls, signal) })),
        ),
      ),
    ]);
    if (own.status !== 'ok') return own;
    // They are never deleted, so a role that ends at its own project still makes a whole list. A teardown heeds the notice.
    const unread = ofHosts.filter(({ reading }) => reading.status !== 'ok').map(({ host }) => host);
    const generated = ofHosts
      .flatMap(({ reading }) => seenItems(reading))
      .filter((item) => isMarked(partOf('firewall', item)) || isGkeRule(item.address.name));
    const notice = `The firewall rules of host project ${listed(unread)} could not be read, so those that GKE and its load balancers have there are not seen. Grant compute.firewalls.list in it.`;
    return { ...own, items: [...own.items, ...generated], notice: unread.length > 0 ? notice : undefined };
  }

  private async findHosts(signal?: AbortSignal): Promise<string[]> {
    if (this.hosts) return this.hosts;
    const readings = await Promise.all(
      IN_A_NETWORK.map((source) => listEverywhere(this.connection, this.project, source, signal)),
    );
    const projects = readings.flatMap(seenItems).flatMap(({ network }) => parseAddress(network)?.project ?? []);
    const hosts = [...new Set(projects)].filter((project) => project !== this.project);
    if (readings.every(({ status }) => status === 'ok')) this.hosts = hosts;
    return hosts;
  }
}
