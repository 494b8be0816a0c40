import { elbIdOf } from '../../src/sandbox/aws/elb/resources.ts';
import { idOf } from '../../src/sandbox/aws/resources.ts';
import {
  addLeakedBalancer,
  balancerStack,
  kubeObject,
  type Maker,
  type ObjectOptions,
  type SandboxOptions,
  type StackOptions,
} from '../../src/sandbox/index.ts';
import { eks } from './world.ts';

export const MAKERS: Maker[] = [
  'ingress',
  'service',
  'gateway',
  'v1-ingress',
  'auto-mode-ingress',
  'auto-mode-service',
  'cloud-classic',
  'cloud-nlb',
];
export const KINDS = ['aws-load-balancer', 'aws-target-group', 'aws-security-group'];
/** Groups have no creation time, so under their own grace a first scan leaves them `in-flight`. */
export const NO_GRACE = { grace: '0s' };

const PLURALS: Record<string, string> = {
  IngressClass: 'ingressclasses',
  IngressClassParams: 'ingressclassparams',
  EC2NodeClass: 'ec2nodeclasses',
  NodeClass: 'nodeclasses',
  SecurityGroupPolicy: 'securitygrouppolicies',
};

/** `eks`, with verbs for load balancers. */
export async function balancing(options: SandboxOptions = {}) {
  const world = await eks(options);
  const { aws, cluster } = world;
  const report = (connect: object = NO_GRACE) => world.scan({ kinds: KINDS, ...connect });
  return {
    ...world,
    report,
    leak: (owner = 'shop/web', stack: StackOptions = {}) => addLeakedBalancer(world, owner, stack),
    /** Adds the groups of a load balancer that has gone. */
    leakGroups(owner = 'shop/web', stack: StackOptions = {}) {
      const built = balancerStack(owner, stack);
      aws.elb.put(...built.targetGroups.map((group) => ({ ...group, LoadBalancerArns: [] })));
      aws.put(built.securityGroup);
      const [targetGroup = ''] = built.targetGroups.map(elbIdOf);
      return { ...built, ids: built.ids.slice(1), targetGroup, groupId: idOf(built.securityGroup) };
    },
    async verdicts(ids: string[], connect?: object) {
      const { resources } = await report(connect);
      return ids.map((id) => resources.find((each) => each.id === id)?.verdict);
    },
    resource: async (id: string | undefined, connect?: object) =>
      (await report(connect)).resources.find((each) => each.id === id)!,
    /** Adds an object, and its CRD. */
    add(apiVersion: string, kind: string, name: string, body: object, object: ObjectOptions = {}) {
      const [group = '', version = ''] = apiVersion.split('/');
      const plural = PLURALS[kind] ?? `${kind.toLowerCase()}s`;
      if (kind !== 'IngressClass') {
        cluster.install({ group, versions: [version], plural, kind, namespaced: object.namespace !== undefined });
      }
      cluster.put(kubeObject(apiVersion, kind, name, { ...body }, object));
    },
  };
}
