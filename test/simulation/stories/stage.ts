import { tie, type Thing } from '../world/thing.ts';
import { OPENING, SECOND } from '../world/timeline.ts';
import type { Cluster, World } from '../world/world.ts';
import { createObject, createRepeating } from './cluster.ts';
import { createClaim, NODE_POOL, registerNode, type Claim } from './karpenter.ts';
import { Kubelet } from './kubelet.ts';
import type { CloudModel, Launched } from './model.ts';

const LEADER_RENEWAL_MS = 2 * SECOND;

export const REPAIRS = ['finish-claim', 'delete-nodeless-claim', 'remove-stale-node'] as const;

export type Repair = (typeof REPAIRS)[number];

export function isRepair(kind: string | undefined): kind is Repair {
  return REPAIRS.includes(kind as Repair);
}

/** What the trouble that they are in leads the user to do. */
export interface Habits {
  /** They name this cluster's scope, as a notice about its Nodes advised. */
  aimAt?: Cluster;
  /** They take their cluster for deleted, and tear it down by this id. */
  retiredCluster?: string;
  /** They try these, as well as sweeps. */
  repairs?: readonly Repair[];
  /** Even once things are calm, they give `--wait`. */
  waits?: boolean;
  /** They leave `--every` running. */
  every?: { rounds: number; intervalMs: number };
  /** They raise the machine limit this far and no further. Otherwise they often raise it as far as they are asked to. */
  machineLimit?: { maxMachines?: number };
}

/** A machine of Karpenter's that runs as it should. */
export interface Worker extends Launched {
  claim: Claim;
  kubelet: Kubelet;
  /** The machine, and what goes with it. */
  parts: Thing[];
}

/** The two clusters of a schedule, and what stories build them from. */
export class Stage {
  readonly ours: Cluster = { home: 'ours', uid: 'uid-of-ours', name: 'prod', account: 'account-a', scope: 'nodes-a' };
  readonly theirs: Cluster = { ...this.ours, home: 'theirs', uid: 'uid-of-theirs' };
  readonly habits: Habits = {};
  /** It is assumed that the index shows at least one of their machines. */
  private showsNeighbour = false;
  private readonly founded = new Set<Cluster>();
  private readonly leaderLeases = new Map<Cluster, Thing>();

  constructor(
    readonly world: World,
    readonly model: CloudModel,
  ) {}

  /** Theirs shares our scope or our name. Nothing could tell one that shares both. */
  placeTheirs(place: 'in our scope' | 'in our account' | 'elsewhere'): void {
    const { ours, theirs } = this;
    ours.sharesScope = place === 'in our scope';
    theirs.name = ours.sharesScope ? 'staging' : ours.name;
    theirs.scope = ours.sharesScope ? ours.scope : 'nodes-b';
    theirs.account = place === 'elsewhere' ? 'account-b' : ours.account;
  }

  isFounded(cluster: Cluster): boolean {
    return this.founded.has(cluster);
  }

  /** Founds it with one Node and, where the cloud has it, Karpenter. Returns that Node's kubelet. */
  found(cluster: Cluster): Kubelet {
    this.foundBare(cluster);
    if (this.model.launch) this.installKarpenter(cluster);
    return this.addSystemNode(cluster);
  }

  foundBare(cluster: Cluster): void {
    const { world, model } = this;
    this.founded.add(cluster);
    createObject(world, cluster, { list: 'kube-system', plural: 'namespaces', name: 'kube-system', uid: cluster.uid });
    model.found?.(world, cluster);
    if (model.launch) for (const list of ['nodeclaims', 'nodepools']) world.install(list);
  }

  createNodePool(cluster: Cluster): Thing {
    return createObject(this.world, cluster, { list: 'nodepools', name: NODE_POOL });
  }

  installKarpenter(cluster: Cluster): void {
    this.createNodePool(cluster);
    const lease = createRepeating(this.world, cluster, LEADER_RENEWAL_MS, () => this.leaderLeases.has(cluster), {
      list: 'karpenter-leader-leases',
      plural: 'leases',
      namespace: 'kube-system',
      name: 'karpenter-leader-election',
      body: (renewTime) => ({ spec: { holderIdentity: 'karpenter-0', renewTime } }),
    });
    this.leaderLeases.set(cluster, lease);
  }

  /** Helm leaves the CRDs, the NodePool and the leader's Lease. Returns that Lease. */
  uninstallKarpenter(cluster: Cluster): Thing | undefined {
    const lease = this.leaderLeases.get(cluster);
    lease?.refresh?.();
    this.leaderLeases.delete(cluster);
    return lease;
  }

  addSystemNode(cluster: Cluster): Kubelet {
    const name = `system-${this.world.serial()}`;
    return new Kubelet(this.world, cluster, name, this.model.createSystemMachine(this.world, cluster, name)).join();
  }

  /** A claim and its machine, which has not joined. */
  launch(cluster: Cluster, nodeName?: string): Worker {
    const { world } = this;
    const claim = createClaim(world, cluster);
    const launched = this.model.launch!(world, cluster, claim.name, nodeName);
    const { machine, providerId } = launched;
    claim.own(machine, providerId);
    const parts = [machine, ...machine.takes];
    tie(parts);
    return { ...launched, claim, parts, kubelet: new Kubelet(world, cluster, launched.nodeName, providerId) };
  }

  addWorker(cluster: Cluster): Worker {
    const worker = this.launch(cluster);
    registerNode(this.world, worker.claim, worker, worker.kubelet);
    if (cluster === this.theirs && !this.showsNeighbour) this.showsNeighbour = worker.machine.isAlwaysIndexed = true;
    return worker;
  }

  addWorkers(cluster: Cluster, fewest: number, most: number): Worker[] {
    return Array.from({ length: this.world.random.between(fewest, most) }, () => this.addWorker(cluster));
  }

  /** A machine that lost its claim while it was launched. */
  leakMachine(cluster: Cluster): void {
    const { claim, parts } = this.launch(cluster);
    this.world.remove(claim.object);
    this.world.abandon(parts);
  }

  /** The pause until this long before the first sweep. */
  until(agoMs: number): number {
    return OPENING - agoMs - this.world.now;
  }

  /** The cluster goes on working: Karpenter launches a machine, and lost Nodes are made up for until most are Ready. */
  recover(): void {
    this.addWorker(this.ours);
    let surplus = 0;
    for (const node of this.world.everIn('nodes')) {
      if (!node.exists || node.home !== 'ours') continue;
      node.refresh?.();
      const { status } = node.versions.at(-1)!.wire as { status: { conditions: [{ status: string }] } };
      surplus += status.conditions[0].status === 'True' ? 1 : -1;
    }
    for (; surplus < 0; surplus++) this.addSystemNode(this.ours);
  }
}
