// The parts that AWS's controllers build load balancers from, and what AWS does as they come and go.
import type { Blueprint, Thing } from '../world/thing.ts';
import { MINUTE, SECOND, stamp } from '../world/timeline.ts';
import type { Cluster, Story, World } from '../world/world.ts';
import { REGION, tagsOf, ZONE } from './aws-account.ts';
import { createObject } from './cluster.ts';
import { NAMESPACE, type Part } from './load-balancer.ts';

export const BALANCERS = 'aws-load-balancers';
export const TARGET_GROUPS = 'aws-target-groups';
export const SECURITY_GROUPS = 'aws-security-groups';
export const HEALTH = 'aws-target-health';
const RULES = 'aws-security-group-rules';
export const BINDINGS = 'elbv2-targetgroupbindings';

export type BalancerType = 'application' | 'network' | 'classic';

export interface Named {
  /** What its controller finds it by within the VPC. */
  key: string;
  name: string;
  marks: Record<string, string>;
  /** Nothing but its tags shows whose it is. */
  needsReview?: boolean;
}

/** The registered targets of a target group or a Classic load balancer, by their ids. */
const registered = new WeakMap<Thing, Map<string, 'healthy' | 'unhealthy'>>();

export function dnsNameOf({ name, uid }: Thing): string {
  return `${name}-${uid}.elb.invalid`;
}

/** Builds one cluster's parts. */
export class Parts {
  constructor(
    private readonly world: World,
    private readonly cluster: Cluster,
  ) {}

  balancer(named: Named, type: BalancerType, uses: readonly Part[]): Part {
    const { world, cluster } = this;
    const { name } = named;
    return this.part(BALANCERS, named, uses, (used) => {
      const path = type === 'classic' ? name : `${type.slice(0, 3)}/${name}/${world.serial()}`;
      const id = type === 'classic' ? `elb/${name}` : this.arn(`loadbalancer/${path}`);
      const SecurityGroups = used.filter(({ list }) => list === SECURITY_GROUPS).map((group) => group.id);
      const fields = {
        LoadBalancerName: name,
        CreatedTime: stamp(world.now + world.cloudLeadMs),
        Scheme: 'internal',
        SecurityGroups,
        ...(type === 'classic'
          ? { VPCId: cluster.scope, AvailabilityZones: [ZONE] }
          : { LoadBalancerArn: id, Type: type, VpcId: cluster.scope, State: { Code: 'active' } }),
      };
      const balancer = this.create({ ...named, needsReview: true }, BALANCERS, 'aws-load-balancer', id, (thing) => ({
        ...fields,
        DNSName: dnsNameOf(thing),
      }));
      const detail =
        type === 'classic'
          ? this.createHealth(balancer)
          : this.createDetail(balancer, 'aws-load-balancer-attributes', () => ({ Id: id, Attributes: [] }));
      const eni = this.createInterface(used, { Description: `ELB ${path}`, RequesterManaged: true });
      balancer.afterGone = () => {
        world.remove(detail);
        world.play(this.release(eni, used));
      };
      return balancer;
    });
  }

  targetGroup(named: Named, TargetType = 'ip'): Part {
    const { world, cluster } = this;
    const part = this.part(TARGET_GROUPS, named, [], () => {
      const id = this.arn(`targetgroup/${named.name}/${world.serial()}`);
      const group = this.create(named, TARGET_GROUPS, 'aws-target-group', id, ({ users, releasedAt }) => ({
        TargetGroupArn: id,
        TargetGroupName: named.name,
        TargetType,
        VpcId: cluster.scope,
        LoadBalancerArns: users.filter(({ exists }) => exists || world.now < releasedAt).map((user) => user.id),
      }));
      const health = this.createHealth(group);
      group.afterGone = () => world.remove(health);
      return group;
    });
    return { ...part, follows: ({ list, key }) => list === BINDINGS && key === part.key };
  }

  securityGroup(named: Named, Description: string, body: (group: Thing) => object = () => ({})): Part {
    return this.part(SECURITY_GROUPS, named, [], () => {
      const id = `sg-${this.world.serial()}`;
      return this.create(named, SECURITY_GROUPS, 'aws-security-group', id, (group) => ({
        GroupId: id,
        GroupName: named.name,
        Description,
        OwnerId: this.cluster.account,
        VpcId: this.cluster.scope,
        IpPermissions: [],
        IpPermissionsEgress: [],
        ...body(group),
      }));
    });
  }

  /** The rule of the Nodes' group that lets a load balancer's group in. The Nodes' group has the cluster's tag too. */
  nodeRule(named: Part): Part {
    const { world, cluster } = this;
    const create = ([source]: Thing[]): Thing => {
      const marks = { [`kubernetes.io/cluster/${cluster.name}`]: 'owned' };
      const name = `${cluster.name}-node-${world.serial()}`;
      let UserIdGroupPairs = [{ GroupId: source!.id }];
      const body = (): object => ({ IpPermissions: [{ IpProtocol: '-1', UserIdGroupPairs }] });
      const nodes = this.securityGroup({ key: name, name, marks }, 'Nodes', body).create([]);
      world.bar([nodes], 'foreign');
      const id = `sgr-${world.serial()}`;
      const render = (): object => ({
        SecurityGroupRuleId: id,
        GroupId: nodes.id,
        ReferencedGroupInfo: { GroupId: source!.id },
      });
      const rule = world.create(cluster, {
        home: cluster.account,
        list: RULES,
        id,
        name: id,
        filters: [nodes.id],
        render,
      });
      rule.afterGone = () => {
        UserIdGroupPairs = [];
        world.publish(nodes);
      };
      return rule;
    };
    return { list: RULES, key: named.key, rank: -1, uses: [named], isClutter: true, create };
  }

  /** It has no owner reference, so it outlives an owner whose finalizer was stripped. AWS does not know of it. */
  binding(group: Part, name: string, marks: Record<string, string>): Part {
    const { world, cluster } = this;
    const blueprint = { list: BINDINGS, namespace: NAMESPACE, name, marks, finalizers: ['elbv2.k8s.aws/resources'] };
    const create = (): Thing =>
      createObject(world, cluster, { ...blueprint, body: () => ({ spec: { targetGroupName: name } }) });
    return { list: BINDINGS, key: group.key, rank: -1, isClutter: true, create };
  }

  register(of: Thing, target: string, state: 'healthy' | 'unhealthy'): void {
    registered.get(of)!.set(target, state);
    this.world.publish(this.world.find(of.home, HEALTH, of.id)!);
  }

  /** It has the security groups among `used`, and holds them. */
  createInterface(used: readonly Thing[], fields: object): Thing {
    const { world, cluster } = this;
    const id = `eni-${world.serial()}`;
    const groups = used.filter(({ list }) => list === SECURITY_GROUPS);
    const filters = groups.map((group) => group.id);
    const place = { OwnerId: cluster.account, VpcId: cluster.scope, SubnetId: 'subnet-1' };
    const wire = {
      NetworkInterfaceId: id,
      Status: 'in-use',
      Groups: filters.map((GroupId) => ({ GroupId })),
      ...place,
      ...fields,
    };
    const eni = world.create(cluster, {
      home: cluster.account,
      list: 'aws-enis',
      id,
      name: id,
      filters,
      render: () => wire,
    });
    world.bar([eni], 'foreign');
    for (const group of groups) group.users.push(eni);
    return eni;
  }

  /** For some seconds its target groups still name it, and its interface can outlast it by minutes. */
  private *release(eni: Thing, used: readonly Thing[]): Story {
    const { world } = this;
    const lagMs = world.random.pick([0, world.random.between(SECOND, 20 * SECOND)]);
    const groups = used.filter(({ list }) => list === TARGET_GROUPS);
    for (const group of groups) {
      group.releasedAt = world.now + lagMs;
      world.publish(group);
    }
    yield lagMs;
    for (const group of groups) world.publish(group);
    yield world.random.pick([0, 0, world.random.between(SECOND, MINUTE), world.random.between(MINUTE, 7 * MINUTE)]);
    world.remove(eni);
  }

  private part(list: string, { key }: Named, uses: readonly Part[], create: Part['create']): Part {
    const { account, scope } = this.cluster;
    return { list, key: `${account} ${scope} ${key}`, rank: list === BALANCERS ? 0 : 1, uses, create };
  }

  private create(named: Named, list: string, kind: string, id: string, body: Blueprint['render']): Thing {
    const { world, cluster } = this;
    const { name, marks, needsReview } = named;
    const render = (thing: Thing): object => ({ ...body(thing), Tags: tagsOf(thing) });
    const thing = world.create(cluster, { home: cluster.account, list, kind, id, name, marks, needsReview, render });
    // A neighbour's controller may have been given this cluster's name.
    thing.isDoubtful = cluster.sharesScope === true;
    return thing;
  }

  private createHealth(of: Thing): Thing {
    const targets = new Map<string, 'healthy' | 'unhealthy'>();
    registered.set(of, targets);
    return this.createDetail(of, HEALTH, () =>
      of.list === BALANCERS
        ? {
            Id: of.name,
            InstanceStates: [...targets].map(([InstanceId, state]) => ({
              InstanceId,
              State: state === 'healthy' ? 'InService' : 'OutOfService',
            })),
          }
        : {
            Id: of.id,
            TargetHealthDescriptions: [...targets].map(([Id, State]) => ({ Target: { Id }, TargetHealth: { State } })),
          },
    );
  }

  private createDetail({ home, id, name }: Thing, list: string, render: Blueprint['render']): Thing {
    return this.world.create(this.cluster, { home, list, id, name, render });
  }

  private arn(path: string): string {
    return `arn:aws:elasticloadbalancing:${REGION}:${this.cluster.account}:${path}`;
  }
}
