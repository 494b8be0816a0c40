import { createHash } from 'node:crypto';
import { tie, type Thing } from '../world/thing.ts';
import { MINUTE, SECOND, stamp } from '../world/timeline.ts';
import { MID_SWEEP, type Cluster, type Story, type World } from '../world/world.ts';
import { aftermath } from './aftermath.ts';
import { createObject } from './cluster.ts';
import { createResource, ingressUid } from './gcp-project.ts';
import { NAMESPACE } from './load-balancer.ts';
import type { Holding } from './model.ts';

export const NEGS = 'network-endpoint-groups';
const FINALIZER = 'networking.gke.io/neg-finalizer';

export const SVCNEG = { list: 'svcnegs', plural: 'servicenetworkendpointgroups', namespace: NAMESPACE };

/** Of port 80. */
export function negName(cluster: Cluster, service: string): string {
  const fields = [ingressUid(cluster).slice(0, 8), NAMESPACE, service, '80'];
  return `k8s1-${fields.join('-')}-${createHash('sha256').update(fields.join(';')).digest('hex').slice(0, 8)}`;
}

export function describeNeg({ uid }: Cluster, service: string): string {
  return JSON.stringify({ 'cluster-uid': uid, namespace: NAMESPACE, 'service-name': service, port: '80' });
}

export function createRecord(
  world: World,
  cluster: Cluster,
  name: string,
  service: string,
  status: () => object,
): Thing {
  return createObject(world, cluster, {
    ...SVCNEG,
    kind: 'svcneg',
    name,
    marks: { 'networking.gke.io/service-name': service, 'networking.gke.io/service-port': '80' },
    finalizers: [FINALIZER],
    body: () => ({ status: status() }),
  });
}

/** One port of a Service, as the NEG controller keeps it. */
class Port {
  readonly negs: Thing[] = [];
  record: Thing | undefined;
  /** The Service, then whatever else makes the controller want the port. */
  readonly wanters: Thing[] = [];
  private syncedAt = 0;
  private readonly service: string;
  private readonly name: string;
  private readonly zones: string[];
  private readonly hasCustomName: boolean;
  /** Made before NEGs had descriptions. */
  private readonly isAncient: boolean;
  private readonly wantedBy: 'services' | 'ingresses' | 'httproutes';

  constructor(
    private readonly world: World,
    private readonly cluster: Cluster,
  ) {
    const { random } = world;
    this.service = `web-${world.serial()}`;
    this.wantedBy = random.pick(['services', 'services', 'ingresses', 'httproutes']);
    this.hasCustomName = this.wantedBy === 'services' && random.chance(0.5);
    this.isAncient = !this.hasCustomName && random.chance(0.2);
    this.zones = random.chance(0.3) ? ['zone-a', 'zone-b'] : ['zone-a'];
    this.name = this.hasCustomName ? `${this.service}-neg` : negName(cluster, this.service);
  }

  get things(): Thing[] {
    return [...(this.record ? [this.record] : []), ...this.negs].filter((thing) => thing.exists);
  }

  want(): void {
    const { world, cluster, service: name, wantedBy } = this;
    const create = (list: string, body: () => Record<string, unknown>): void => {
      if (this.wanters.some((wanter) => wanter.exists && wanter.list === list)) return;
      this.wanters.push(createObject(world, cluster, { list, namespace: NAMESPACE, name, body }));
    };
    const exposed = { exposed_ports: { 80: this.hasCustomName ? { name: this.name } : {} } };
    const annotation = { services: exposed, ingresses: { ingress: true }, httproutes: undefined }[wantedBy];
    const annotations = annotation && { 'cloud.google.com/neg': JSON.stringify(annotation) };
    const needsService = !this.wanters.some((wanter) => wanter.exists);
    create('services', () => ({ metadata: { annotations }, spec: { ports: [{ port: 80 }] } }));
    if (wantedBy === 'ingresses') {
      create(wantedBy, () => ({ spec: { defaultBackend: { service: { name, port: { number: 80 } } } } }));
    } else if (wantedBy === 'httproutes') {
      create(wantedBy, () => ({ spec: { rules: [{ backendRefs: [{ name, port: 80 }] }] } }));
    }
    // An Ingress says nothing without its Service, so both must have been seen.
    world.bar(this.things, 'live', wantedBy, ...(needsService && wantedBy === 'ingresses' ? ['services'] : []));
  }

  /** The record comes before any NEG. */
  *sync(): Story {
    const { world } = this;
    this.syncedAt = world.now;
    if (!this.record?.exists) world.bar([(this.record = this.createRecord())], 'live', 'svcnegs');
    for (const zone of this.zones) {
      if (this.hasNegIn(zone)) continue;
      yield world.beat();
      const neg = this.createNeg(zone, this.cluster);
      this.negs.push(neg);
      world.bar([neg], 'live', NEGS);
    }
    this.record.follows = this.negs;
    tie(this.things);
    world.publish(this.record);
  }

  /** Removes the Ingress or route and leaves the Service, if it has one. */
  dropWanter(): void {
    this.syncedAt = this.world.now;
    this.world.remove(this.wanters.pop());
    if (this.record) this.world.publish(this.record);
  }

  /** Kubernetes then deletes the record, which its finalizer holds. */
  deleteService(): void {
    while (this.wanters.length > 0) this.dropWanter();
    this.deleteRecord();
  }

  deleteRecord(): void {
    if (!this.record) return;
    this.record.deletingSince ??= this.world.now;
    this.world.publish(this.record);
  }

  /** Another cluster takes the same name in a zone. */
  createSameName(zone: string): void {
    if (!this.hasCustomName || this.hasNegIn(zone)) return;
    this.createNeg(zone, { ...this.cluster, home: 'theirs', uid: 'uid-of-a-third' });
  }

  private hasNegIn(zone: string): boolean {
    return this.world.find(this.cluster.account, NEGS, this.idIn(zone)) !== undefined;
  }

  private idIn(zone: string): string {
    return `projects/${this.cluster.account}/zones/${zone}/networkEndpointGroups/${this.name}`;
  }

  private createRecord(): Thing {
    const listed = this.world.random.pick([0, 1, 2, 2]);
    return createRecord(this.world, this.cluster, this.name, this.service, () => ({
      lastSyncTime: stamp(this.syncedAt),
      // A status can leave zones out.
      networkEndpointGroups: this.negs.slice(0, listed).map(({ id, uid }) => ({ id: uid, selfLink: id })),
    }));
  }

  private createNeg(zone: string, cluster: Cluster): Thing {
    const description = this.isAncient ? undefined : describeNeg(cluster, this.service);
    return createResource(this.world, cluster, this.idIn(zone), ({ marks }) => ({ description, annotations: marks }));
  }
}

export function servingPort(world: World, cluster: Cluster): Holding {
  const port = new Port(world, cluster);
  port.want();
  // Its pauses are skipped.
  Array.from(port.sync());
  return { resource: port.negs[0]!, owners: [...port.wanters, port.record!] };
}

/** A port is wanted for a while. The controller's own collector is down, or has lost the record. */
export function* servicePort(world: World, cluster: Cluster): Story {
  const { random } = world;
  const port = new Port(world, cluster);
  port.want();
  yield world.beat();
  yield* port.sync();
  if (random.chance(0.2)) port.createSameName('zone-c');
  yield world.beat();

  const fate = random.pick(['serves', 'redeployed', 'deleted', 'deleted', 'unwanted', 'record lost', 'record lost']);
  if (fate === 'serves') {
    // Neither losing its record nor waiting on one makes a NEG any less needed.
    if (random.chance(0.3)) return port.deleteRecord();
    if (random.chance(0.3)) world.remove(port.record);
    return;
  }
  if (fate === 'redeployed') {
    // Its NEGs are needed all along, though for a few minutes nothing shows it.
    yield random.pick([0, MID_SWEEP]);
    port.deleteService();
    yield random.between(SECOND, 3 * MINUTE);
    return port.want();
  }

  if (fate === 'unwanted') port.dropWanter();
  else port.deleteService();
  if (fate === 'record lost') world.remove(port.record);
  world.abandon(port.things);
  const [first, ...rest] = port.things;
  if (!first) return;
  if (random.chance(0.12)) return yield* addBackend(world, cluster, port);
  yield* aftermath(world, [first, ...rest], {
    keptWith: (marked) => (marked === port.record ? port.things : [marked]),
    *revive() {
      port.want();
      yield world.beat();
      yield* port.sync();
    },
    *reuseName() {
      world.remove(port.negs[0]);
      yield world.beat();
      port.createSameName('zone-a');
    },
  });
}

/** A load balancer that Kubernetes does not know of uses a NEG. */
function* addBackend(world: World, cluster: Cluster, port: Port): Story {
  yield world.random.pick([0, MID_SWEEP]);
  const neg = port.negs.findLast((each) => each.exists);
  if (!neg) return;
  const id = `projects/${cluster.account}/global/backendServices/${neg.name}`;
  neg.holder = createResource(world, cluster, id, () => ({ backends: [{ group: neg.id }] }));
  world.bar([neg.holder], 'foreign');
  world.bar([neg], 'live', 'backend-services');
}
