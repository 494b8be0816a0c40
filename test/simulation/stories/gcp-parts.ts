// The parts that GKE's controllers build load balancers from, and what people make that looks like them.
import { createHash } from 'node:crypto';
import type { Thing } from '../world/thing.ts';
import type { Cluster, Story, World } from '../world/world.ts';
import { negName } from './gcp-negs.ts';
import {
  collectionOf,
  createResource,
  idOf,
  ingressUid,
  instancesOf,
  listOf,
  nodeTag,
  REGION,
  ZONE,
} from './gcp-project.ts';
import { addOnce, hasOwners, hex, type Design, type LoadBalancer, type Part } from './load-balancer.ts';

/** Firewall rules go last of a load balancer's own parts. */
const ORDER = [
  'forwarding-rules',
  'target-proxies',
  'url-maps',
  'ssl-certificates',
  'backend-services',
  'target-pools',
  'health-checks',
  'addresses',
  'firewall-rules',
  'instance-groups',
  'network-endpoint-groups',
];
/** These may stay while the rest goes, or go once nothing refers to them, so only links order them. */
const DETACHABLE = ['ssl-certificates', 'addresses'];

interface Traits extends Pick<Part, 'uses' | 'sharedBy' | 'isScaffold' | 'follows'> {
  /** `alone`: once no forwarding rule goes with it. */
  review?: 'always' | 'alone' | 'maybe';
}

/** Builds one cluster's parts. A part's key is its id. */
export class Parts {
  private readonly reviewedAlone = new Set<string>();

  constructor(
    private readonly world: World,
    private readonly cluster: Cluster,
  ) {}

  /** `path` is such as `global/urlMaps/name`. */
  of(path: string, body: object | ((thing: Thing) => object), { review, ...traits }: Traits = {}): Part {
    const { world, cluster } = this;
    const key = idOf(cluster, path);
    const list = listOf(key);
    if (review === 'alone') this.reviewedAlone.add(key);
    const follows = (other: Part): boolean => !other.sharedBy && !DETACHABLE.includes(other.list);
    return {
      list,
      key,
      rank: ORDER.indexOf(list),
      follows: traits.sharedBy || DETACHABLE.includes(list) ? undefined : follows,
      ...traits,
      create() {
        const thing = createResource(
          world,
          cluster,
          key,
          typeof body === 'function' ? (body as () => object) : () => body,
        );
        thing.needsReview = review === 'always' || review === 'alone';
        thing.isDoubtful = review === 'maybe';
        if (traits.sharedBy === 'cluster') thing.excuses.push(() => hasOwners(world, cluster));
        // Flotsam cannot tell which load balancer relies on which shared rule, so any that is kept keeps them all.
        if (traits.sharedBy === 'cluster' && list === 'firewall-rules')
          thing.excuses.push(() =>
            world.everIn('forwarding-rules').some((rule) => rule.cluster === cluster && isKept(rule)),
          );
        return thing;
      },
    };
  }

  /** A public one that outlives its rule may be kept on purpose. */
  address(
    path: string,
    address: string,
    fields: { isInternal?: boolean; description?: string; isScaffold?: boolean },
  ): Part {
    const { isInternal, description, isScaffold } = fields;
    const body = (thing: Thing): object => {
      const users = thing.users.filter(({ exists }) => exists).map(({ id }) => id);
      const status = users.length > 0 ? 'IN_USE' : 'RESERVED';
      return { address, description, status, users, addressType: isInternal ? 'INTERNAL' : 'EXTERNAL' };
    };
    return this.of(path, body, { isScaffold, review: isInternal ? 'maybe' : 'alone' });
  }

  /** It lets clients in: to one address, or in older releases to its ports on every node. */
  trafficFirewall(name: string, description: string, ip: string): Part {
    const destinationRanges = this.world.random.chance(0.7) ? [ip] : undefined;
    const body = { description, destinationRanges, targetTags: [nodeTag(this.cluster)] };
    return this.of(`global/firewalls/${name}`, body, { review: destinationRanges ? undefined : 'alone' });
  }

  /** It lets health checks in. A shared one must outlast every load balancer that relies on it. */
  checkFirewall(name: string, description: string | undefined, isShared: boolean): Part {
    const follows = (other: Part): boolean =>
      isRule(other) || (other.list === 'health-checks' && other.sharedBy === 'cluster');
    const shared: Traits = { sharedBy: 'cluster', review: 'always', follows };
    return this.of(
      `global/firewalls/${name}`,
      { description, targetTags: [nodeTag(this.cluster)] },
      isShared ? shared : {},
    );
  }

  instanceGroup(): Part {
    const { world, cluster } = this;
    const part = this.of(`${ZONE}/instanceGroups/k8s-ig--${ingressUid(cluster)}`, {}, { sharedBy: 'cluster' });
    return {
      ...part,
      create(used) {
        const group = part.create(used);
        const { home, id, name, uid } = group;
        const render = (): object => ({ id: uid, selfLink: id, instances: instancesOf(world, cluster) });
        const members = world.create(cluster, { home, id, name, list: 'instance-group-members', render });
        group.afterGone = () => world.remove(members);
        return group;
      },
    };
  }

  /** What all of Google Cloud's load balancers have in common. */
  design(owner: Thing, parts: readonly Part[], more: Partial<Design> = {}): Design {
    const { world, cluster, reviewedAlone } = this;
    const own = parts.filter(({ sharedBy }) => !sharedBy);
    const find = (some: readonly Part[]): Thing[] =>
      some.flatMap(({ list, key }) => world.find(cluster.account, list, key) ?? []);
    const isKept = (): boolean => find(parts).some((thing) => thing.isBarred('protected'));
    return {
      owner,
      parts,
      takesMarks: ({ list }) => list === 'forwarding-rules' || list === 'addresses',
      // Once a rule is gone, only their names tie parts together.
      keptWith: (marked) =>
        find(own).filter((each) => isNamedByUid(each) === isNamedByUid(marked) || marked.list === 'forwarding-rules'),
      meddle: (balancer) => this.meddle(balancer),
      onChange(balancer) {
        for (const thing of balancer.things()) {
          if (!thing.excuses.includes(isKept)) thing.excuses.push(isKept);
          if (reviewedAlone.has(thing.id))
            for (const rule of balancer.things(isRule)) addOnce(thing.goesUnaskedWith, rule);
        }
      },
      ...more,
    };
  }

  /** Somebody builds on one of its parts by hand. */
  private meddle(balancer: LoadBalancer): void {
    const { world, cluster } = this;
    const usable = balancer.things().filter(({ id }) => collectionOf(id) in HAND_MADE_USERS);
    if (usable.length === 0) return;
    const used = world.random.pick(usable);
    const [collection, field] = HAND_MADE_USERS[collectionOf(used.id)]!;
    const place = used.id.includes(REGION) ? REGION : 'global';
    const link = field.endsWith('s') ? [used.id] : used.id;
    const user = createResource(
      world,
      cluster,
      idOf(cluster, `${place}/${collection}/by-hand-${world.serial()}`),
      () => ({ [field]: link }),
    );
    world.bar([user], 'foreign');
    world.barWhile(user, [used], 'live');
    // Whether Compute Engine refuses to delete a rule that is held is not known.
    (isRule(used) ? used.follows : used.users).push(user);
    // A load balancer whose front is held is left whole.
    const isFront = ['forwarding-rules', 'url-maps'].includes(used.list);
    if (isFront) for (const thing of balancer.things()) thing.excuses.push(() => used.exists);
  }
}

/** By the collection of what it uses: the collection of a hand-made user, and the field that links them. */
const HAND_MADE_USERS: Record<string, [collection: string, field: string]> = {
  forwardingRules: ['serviceAttachments', 'targetService'],
  urlMaps: ['targetHttpProxies', 'urlMap'],
  sslCertificates: ['targetHttpsProxies', 'sslCertificates'],
  backendServices: ['urlMaps', 'defaultService'],
  targetPools: ['forwardingRules', 'target'],
};

function isKept(rule: Thing): boolean {
  return rule.exists && [rule, ...rule.tiedTo].some(({ exists, bars }) => exists && bars.length > 0);
}

export function isRule({ list }: Pick<Part, 'list'>): boolean {
  return list === 'forwarding-rules';
}

export function isNamedByUid({ name }: Thing): boolean {
  return /a[0-9a-f]{31}/.test(name);
}

export function base36(text: string, length = 8): string {
  const bytes = createHash('sha256').update(text).digest().subarray(0, length);
  return Array.from(bytes, (byte) => (byte % 36).toString(36)).join('');
}

export function newIp(world: World): string {
  const serial = Number(world.serial());
  return `10.0.${serial >> 8}.${serial % 256}`;
}

/** Nothing refers to these, and no controller of Services or Ingresses made them. */
export function* lookAlikes(world: World, cluster: Cluster): Story {
  const standalone = negName(cluster, `app-${world.serial()}`);
  const made: [string, object][] = [
    [`global/backendServices/${standalone}`, { description: 'Managed by Terraform' }],
    [`global/healthChecks/${standalone}`, {}],
    [`${REGION}/targetPools/a${hex(31, world.serial())}`, { instances: instancesOf(world, cluster) }],
    [`global/firewalls/allow-${world.serial()}`, { targetTags: [nodeTag(cluster)] }],
    [`${REGION}/addresses/web-${world.serial()}`, { address: newIp(world), status: 'RESERVED' }],
    [`global/sslCertificates/mcrt-${world.serial()}`, {}],
    [`global/urlMaps/gkegw1-ab12-shop-web-${world.serial()}`, {}],
  ];
  for (const [path, body] of made.filter(() => world.random.chance(0.5))) {
    world.bar([createResource(world, cluster, idOf(cluster, path), () => body)], 'foreign');
    yield world.beat();
  }
}
