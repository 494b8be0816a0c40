// The load balancers of AWS's controllers, as each names and tags them.
import type { Thing } from '../world/thing.ts';
import type { Cluster, World } from '../world/world.ts';
import {
  BINDINGS,
  BALANCERS,
  dnsNameOf,
  HEALTH,
  Parts,
  SECURITY_GROUPS,
  TARGET_GROUPS,
  type Named,
} from './aws-parts.ts';
import { createObject } from './cluster.ts';
import { hasOwners, hex, NAMESPACE, newServiceUid, type LoadBalancer, type Maker, type Part } from './load-balancer.ts';

const MANAGED = '[k8s] Managed SecurityGroup for LoadBalancer';
const SCHEME = 'internal';

/** One owner, and what its parts are made from. */
interface Site {
  world: World;
  cluster: Cluster;
  parts: Parts;
  /** What its controller calls the cluster. */
  clusterName: string;
  name: string;
  uid: string;
  cloudName: string;
  /** The same for all owners of one story. */
  group: string;
}

interface Recipe {
  owner(site: Site): { list: string; finalizer: string; annotations?: object; spec?: object };
  parts(site: Site): Part[];
}

const SERVICE = { list: 'services', spec: { type: 'LoadBalancer' } };
const CLOUD_SERVICE = { ...SERVICE, finalizer: 'service.kubernetes.io/load-balancer-cleanup' };
const INGRESS = { list: 'ingresses', finalizer: 'ingress.k8s.aws/resources' };

export const AWS_MAKERS = {
  Ingress: maker({ owner: () => INGRESS, parts: (site) => stack(site, 'ingress.k8s.aws') }),
  'Ingress behind an NLB': maker({ owner: () => INGRESS, parts: behindNlb }),
  'Ingress group': maker({ owner: groupMember, parts: (site) => stack(site, 'ingress.k8s.aws', site.group) }),
  Service: maker({
    owner: () => ({ ...SERVICE, finalizer: 'service.k8s.aws/resources' }),
    parts: (site) => stack(site, 'service.k8s.aws'),
  }),
  Gateway: maker({
    owner: () => ({ list: 'gateways', finalizer: 'gateway.k8s.aws/alb' }),
    parts: (site) => stack(site, 'gateway.k8s.aws.alb'),
  }),
  'Auto Mode': maker({
    owner: () => ({ ...SERVICE, finalizer: 'service.eks.amazonaws.com/resources' }),
    parts: autoMode,
  }),
  Classic: maker({ owner: () => CLOUD_SERVICE, parts: classic }),
  "cloud controller's NLB": maker({ owner: () => CLOUD_SERVICE, parts: cloudNlb }),
};

function maker(recipe: Recipe): Maker {
  return (world, cluster) => {
    const parts = new Parts(world, cluster);
    const group = `team${world.serial()}`;
    const clusterName = cluster.copiedMark ?? cluster.name;
    return (name) => {
      const site = { world, cluster, parts, clusterName, name, group, ...newServiceUid(world) };
      const { list, finalizer, annotations, spec } = recipe.owner(site);
      let hosts: string[] = [];
      const status = (): object =>
        list === 'gateways'
          ? { addresses: hosts.map((value) => ({ value })) }
          : { loadBalancer: { ingress: hosts.map((hostname) => ({ hostname })) } };
      const owner = createObject(world, cluster, {
        list,
        namespace: NAMESPACE,
        name,
        uid: site.uid,
        finalizers: [finalizer],
        body: () => ({ metadata: { annotations }, spec, status: status() }),
      });
      return {
        owner,
        parts: recipe.parts(site),
        onBuilt(balancer) {
          // A live load balancer need not have a healthy target, nor its owner a status.
          hosts = world.random.chance(0.7) ? thingsIn(balancer, BALANCERS).map(dnsNameOf) : [];
          world.publish(owner);
        },
        meddle: (balancer) => meddle(site, balancer),
      };
    };
  };
}

function thingsIn(balancer: LoadBalancer, list: string): Thing[] {
  return balancer.things((part) => part.list === list);
}

/** Its targets come back, another cluster binds its target group, or somebody gives its security group to an instance. */
function meddle({ world, parts }: Site, balancer: LoadBalancer): void {
  const [served] = thingsIn(balancer, BALANCERS);
  const [targetGroup] = thingsIn(balancer, TARGET_GROUPS);
  const [securityGroup] = thingsIn(balancer, SECURITY_GROUPS).reverse();
  const choice = world.random.pick(['targets', 'binding', 'instance']);
  if (choice === 'instance' && securityGroup) {
    const eni = parts.createInterface([securityGroup], { Attachment: { InstanceId: 'i-bastion' } });
    return world.barWhile(eni, [securityGroup], 'live');
  }
  const checked = targetGroup ?? (served?.id.startsWith('elb/') ? served : undefined);
  if (!checked) return;
  const isServing = choice === 'targets' && served !== undefined;
  parts.register(checked, '10.0.0.1', isServing ? 'healthy' : 'unhealthy');
  if (isServing) world.barWhile(served, [served], 'live', HEALTH);
  else if (targetGroup) targetGroup.isDoubtful = true;
}

function groupMember({ group }: Site): ReturnType<Recipe['owner']> {
  const annotations = { 'alb.ingress.kubernetes.io/group.name': group };
  return { list: 'ingresses', finalizer: `group.ingress.k8s.aws/${group}`, annotations };
}

/** The Load Balancer Controller finds a part by its tags, so an owner that is created again adopts it. */
function tagged({ clusterName, name: owner }: Site, prefix: string, role: string, name: string, group?: string): Named {
  const stackId = group ?? `${NAMESPACE}/${owner}`;
  const marks = { 'elbv2.k8s.aws/cluster': clusterName, [`${prefix}/stack`]: stackId, [`${prefix}/resource`]: role };
  return { key: Object.values(marks).join(' '), name, marks };
}

function stack(site: Site, prefix: string, group?: string): Part[] {
  const { world, cluster, parts, clusterName, name, uid } = site;
  const stackId = group ?? `${NAMESPACE}/${name}`;
  const lead = `k8s-${group ?? `${NAMESPACE}-${name}`}-`;
  const hashed = (...inputs: string[]): string => hex(10, clusterName + inputs.join(''));
  const isIngress = prefix === 'ingress.k8s.aws';
  const named = (role: string, partName: string): Named => tagged(site, prefix, role, partName, group);

  const backend = backendGroup(site);
  const groupName = lead + (isIngress ? hashed(stackId) : hashed(name, NAMESPACE, uid));
  const securityGroup = parts.securityGroup(named('ManagedLBSecurityGroup', groupName), MANAGED);
  const targetGroupName = `k8s-${NAMESPACE}-app-${hashed(stackId, cluster.uid)}`;
  const targetGroup = parts.targetGroup(named(`${stackId}:80`, targetGroupName));
  const type = prefix === 'service.k8s.aws' ? 'network' : 'application';
  const balancerName = lead + hashed(isIngress ? stackId : uid, SCHEME);
  const labels = group
    ? { [`${prefix}/stack`]: group }
    : { [`${prefix}/stack-namespace`]: NAMESPACE, [`${prefix}/stack-name`]: name };
  return [
    backend,
    securityGroup,
    targetGroup,
    parts.balancer(named('LoadBalancer', balancerName), type, [securityGroup, backend, targetGroup]),
    ...(world.random.chance(0.5) ? [parts.binding(targetGroup, targetGroupName, labels), parts.nodeRule(backend)] : []),
  ];
}

/** All of the controller's load balancers have it, and the controller remembers its id. */
function backendGroup({ world, cluster, parts, clusterName }: Site): Part {
  const marks = { 'elbv2.k8s.aws/cluster': clusterName, 'elbv2.k8s.aws/resource': 'backend-sg' };
  const name = `k8s-traffic-${clusterName}-${hex(10, clusterName)}`;
  const part = parts.securityGroup(
    { key: name, name, marks, needsReview: true },
    '[k8s] Shared Backend SecurityGroup for LoadBalancer',
  );
  return {
    ...part,
    sharedBy: 'cluster',
    create(used) {
      const thing = part.create(used);
      thing.excuses.push(() => hasOwners(world, cluster, [BINDINGS]));
      return thing;
    },
  };
}

function behindNlb(site: Site): Part[] {
  const { world, parts, clusterName, name } = site;
  const behind = stack(site, 'ingress.k8s.aws');
  const alb = behind.find(({ list }) => list === BALANCERS)!;
  const lead = `k8s-${NAMESPACE}-${name}-`;
  const albName = lead + hex(10, `${clusterName}${NAMESPACE}/${name}${SCHEME}`);
  const group = parts.targetGroup(tagged(site, 'ingress.k8s.aws', 'FrontendNlb-80', lead + hex(10, albName)), 'alb');
  const nlb = parts.balancer(tagged(site, 'ingress.k8s.aws', 'FrontendNlb', `${albName.slice(0, 28)}-nlb`), 'network', [
    group,
    alb,
  ]);
  const registering: Part = {
    ...group,
    create(used) {
      const target = world.everIn(BALANCERS).findLast(({ key }) => key === alb.key)!;
      const thing = group.create(used);
      parts.register(thing, target.id, 'unhealthy');
      // Its target is no Node.
      thing.isDoubtful = true;
      return thing;
    },
  };
  return [...behind, registering, nlb];
}

function autoMode({ parts, clusterName, name, uid }: Site): Part[] {
  const named = (role: string): Named => {
    const marks = {
      'eks:eks-cluster-name': clusterName,
      'service.eks.amazonaws.com/stack': `${NAMESPACE}/${name}`,
      'service.eks.amazonaws.com/resource': role,
    };
    return {
      key: Object.values(marks).join(' '),
      name: `k8s-${NAMESPACE}-${name}-${hex(10, role + uid)}`,
      marks,
      needsReview: true,
    };
  };
  const groups = [parts.securityGroup(named('ManagedLBSecurityGroup'), MANAGED), parts.targetGroup(named('web:80'))];
  return [...groups, parts.balancer(named('LoadBalancer'), 'network', groups)];
}

/** The cloud controller finds a part by its name, which comes from the Service's UID. A new Service adopts nothing. */
function ofCloudController({ clusterName, name: service }: Site, name: string, namesService = true): Named {
  const marks = { [`kubernetes.io/cluster/${clusterName}`]: 'owned' };
  return {
    key: name,
    name,
    marks: namesService ? { ...marks, 'kubernetes.io/service-name': `${NAMESPACE}/${service}` } : marks,
  };
}

function classic(site: Site): Part[] {
  const { parts, name, cloudName } = site;
  const description = `Security group for Kubernetes ELB ${cloudName} (${NAMESPACE}/${name})`;
  const group = parts.securityGroup(ofCloudController(site, `k8s-elb-${cloudName}`, false), description);
  return [group, parts.balancer(ofCloudController(site, cloudName), 'classic', [group]), parts.nodeRule(group)];
}

function cloudNlb(site: Site): Part[] {
  const { world, cluster, parts, name, uid, cloudName } = site;
  const part = parts.targetGroup(
    ofCloudController(site, `k8s-${NAMESPACE}-${name}-${hex(10, uid, 'sha1')}`),
    'instance',
  );
  const group: Part = {
    ...part,
    create(used) {
      const thing = part.create(used);
      // Only its Service's name ties it to that, so a namesake keeps it.
      thing.excuses.push(() => world.find(cluster.home, 'services', `services/${NAMESPACE}/${name}`) !== undefined);
      return thing;
    },
  };
  return [group, parts.balancer(ofCloudController(site, cloudName), 'network', [group])];
}
