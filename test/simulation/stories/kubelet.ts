import type { Thing } from '../world/thing.ts';
import { MINUTE, SECOND, stamp } from '../world/timeline.ts';
import { MID_SWEEP, type Cluster, type Story, type World } from '../world/world.ts';
import { aftermath } from './aftermath.ts';
import { createObject } from './cluster.ts';

const RENEWAL_MS = 10 * SECOND;
/** While nothing changes, a kubelet posts its Node's status only this often. */
const STATUS_PERIOD_MS = 5 * MINUTE;
/** The node controller marks a silent Node after this long. */
export const NOTICE_MS = 50 * SECOND;
/** Its pods are evicted this much later, and stay Terminating until the kubelet confirms it. */
const EVICTION_MS = 5 * MINUTE;

/** A machine's Node, Lease and pods. Like a kubelet before 1.29, it renews an ownerless Lease when its Node is gone. */
export class Kubelet {
  node: Thing | undefined;
  lease: Thing | undefined;
  readonly pods: Thing[] = [];
  taints: object[] = [];
  private isRunning = false;
  private isReady = false;
  private renewedAt = 0;
  private postedAt = 0;
  private changedAt = 0;
  /** When the node controller acts on its silence. */
  private noticedAt = Infinity;

  constructor(
    private readonly world: World,
    private readonly cluster: Cluster,
    readonly name: string,
    readonly providerID: string,
  ) {}

  register(marks?: Record<string, string>): Thing {
    const { world, name, providerID } = this;
    this.post();
    if (!this.isRunning) this.noticedAt = world.now + NOTICE_MS;
    const node = createObject(world, this.cluster, {
      list: 'nodes',
      name,
      marks,
      body: () => ({
        spec: { providerID, taints: this.taints },
        status: {
          conditions: [
            {
              type: 'Ready',
              status: this.isReady ? 'True' : 'Unknown',
              lastHeartbeatTime: stamp(this.postedAt),
              lastTransitionTime: stamp(this.changedAt),
            },
          ],
        },
      }),
    });
    node.refresh = () => this.refreshNode(node);
    node.afterDelete = () => node.exists || this.deleteNode();
    if (this.lease) world.bar([this.lease], 'live', 'nodes');
    return (this.node = node);
  }

  start(): void {
    const { world } = this;
    this.node?.refresh?.();
    this.isRunning = true;
    this.noticedAt = Infinity;
    this.renewedAt = world.now;
    this.post();
    if (this.lease?.exists) world.publish(this.lease);
    else this.lease = this.createLease();
    world.bar([this.lease], 'live', 'leases');
    if (this.node) world.publish(this.node);
  }

  /** Registers and starts. */
  join(marks?: Record<string, string>): this {
    this.register(marks);
    this.start();
    return this;
  }

  /** Only a workload's pod is missed. Every machine has some of a DaemonSet. */
  runPod(owner: 'ReplicaSet' | 'StatefulSet' | 'DaemonSet'): Thing {
    const { world } = this;
    const pod = createObject(world, this.cluster, {
      list: 'pods',
      namespace: owner === 'DaemonSet' ? 'kube-system' : 'shop',
      name: `pod-${world.serial()}`,
      filters: [this.name],
      body: () => ({
        metadata: { ownerReferences: [{ apiVersion: 'apps/v1', kind: owner, name: 'app' }] },
        spec: { nodeName: this.name },
        status: { phase: 'Running' },
      }),
    });
    pod.refresh = () => {
      const evictedAt = this.noticedAt + EVICTION_MS;
      if (owner === 'DaemonSet' || pod.deletingSince !== undefined || world.now < evictedAt) return;
      pod.deletingSince = evictedAt;
      world.publish(pod);
    };
    this.pods.push(pod);
    return pod;
  }

  keepLocalVolume(): Thing {
    const matchExpressions = [{ key: 'kubernetes.io/hostname', operator: 'In', values: [this.name] }];
    return createObject(this.world, this.cluster, {
      list: 'persistentvolumes',
      name: `local-${this.world.serial()}`,
      body: () => ({
        spec: { nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions }] } } },
        status: { phase: 'Bound' },
      }),
    });
  }

  /** It stops renewing, which may be its death or only a broken link. */
  fallSilent(): void {
    if (!this.isRunning) return;
    this.lease?.refresh?.();
    this.node?.refresh?.();
    this.isRunning = false;
    this.noticedAt = this.world.now + NOTICE_MS;
  }

  die(): void {
    this.fallSilent();
    if (this.lease && !this.node?.exists) this.world.abandon([this.lease]);
  }

  /** Kubernetes collects the Lease with its Node, and the pods a minute later. */
  deleteNode({ keepsPods = false } = {}): void {
    for (const thing of [this.node, this.lease, ...(keepsPods ? [] : this.pods)]) this.world.remove(thing);
    this.node = undefined;
    if (this.isRunning) this.start();
  }

  /** Its objects come out of a backup, Ready as they were then, and no kubelet writes to them. */
  restoreTo(backedUpAt: number, noticeMs: number): void {
    const { world } = this;
    this.isRunning = false;
    this.isReady = true;
    this.renewedAt = backedUpAt - world.random.between(0, RENEWAL_MS);
    this.postedAt = backedUpAt - world.random.between(0, STATUS_PERIOD_MS);
    this.changedAt = Math.min(this.changedAt, this.postedAt);
    this.noticedAt = world.now + noticeMs;
    for (const thing of [this.node, this.lease]) if (thing) world.publish(thing);
  }

  private post(): void {
    if (!this.isReady) this.changedAt = this.world.now;
    this.isReady = true;
    this.postedAt = this.world.now;
  }

  private refreshNode(node: Thing): void {
    const { now } = this.world;
    if (this.isRunning && now - this.postedAt >= STATUS_PERIOD_MS) {
      this.postedAt = now - ((now - this.postedAt) % STATUS_PERIOD_MS);
      this.world.publish(node);
    } else if (this.isReady && now >= this.noticedAt) {
      this.isReady = false;
      this.changedAt = this.noticedAt;
      this.world.publish(node);
    }
  }

  private createLease(): Thing {
    const { world, name } = this;
    const lease = createObject(world, this.cluster, {
      list: 'leases',
      kind: 'node-lease',
      namespace: 'kube-node-lease',
      name,
      body: () => ({
        metadata: { ownerReferences: this.node ? [{ kind: 'Node', name, uid: this.node.uid }] : [] },
        spec: { holderIdentity: name, renewTime: stamp(this.renewedAt) },
      }),
    });
    lease.refresh = () => {
      if (!this.isRunning || world.now - this.renewedAt < RENEWAL_MS) return;
      this.renewedAt = world.now - ((world.now - this.renewedAt) % RENEWAL_MS);
      world.publish(lease);
    };
    return lease;
  }
}

/** A link breaks for less than any grace. Whatever is behind it stays live. */
export function* outage(world: World, kubelet: Kubelet): Story {
  kubelet.fallSilent();
  yield world.random.between(MINUTE, 8 * MINUTE);
  kubelet.start();
}

/** Somebody deletes the Node of a machine that no cloud rule knows. */
export function* strayLease(world: World, cluster: Cluster): Story {
  const kubelet = new Kubelet(world, cluster, `metal-${world.serial()}`, 'metal://rack');
  kubelet.start();
  const lease = kubelet.lease!;
  yield world.beat();
  if (world.random.chance(0.3)) return yield* outage(world, kubelet);
  kubelet.die();
  yield* aftermath(world, [lease], {
    *revive() {
      if (world.random.chance(0.5)) {
        kubelet.register();
        yield world.beat();
      }
      kubelet.start();
    },
    *reuseName() {
      world.remove(lease);
      kubelet.start();
      yield MID_SWEEP;
      kubelet.die();
    },
  });
}
