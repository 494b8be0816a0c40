import { expect, test } from 'vitest';
import { gateway, ingress, kubeObject, namespace, service } from '../../src/sandbox/index.ts';
import { GATEWAY_TYPE } from '../../src/sandbox/kubernetes/resource-types.ts';
import { spelled } from '../support/session.ts';
import { linksOf, LONG, plainCluster } from './support.ts';

const AWS = 'the AWS Load Balancer Controller';
const GKE = 'GKE’s control plane';

const OWNERS = {
  Service: {
    'service.kubernetes.io/load-balancer-cleanup': 'the cloud controller manager',
    'service.k8s.aws/resources': AWS,
    'service.eks.amazonaws.com/resources': 'EKS Auto Mode',
    'gke.networking.io/l4-ilb-v1': GKE,
    'gke.networking.io/l4-ilb-v2': GKE,
    'gke.networking.io/l4-netlb-v1': GKE,
    'gke.networking.io/l4-netlb-v2': GKE,
    'gke.networking.io/l4-netlb-v3': GKE,
  },
  Ingress: {
    'ingress.k8s.aws/resources': AWS,
    'group.ingress.k8s.aws/public': AWS,
    'networking.gke.io/ingress-finalizer': GKE,
    'networking.gke.io/ingress-finalizer-V2': GKE,
  },
  Gateway: { 'gateway.k8s.aws/alb': AWS, 'gateway.k8s.aws/nlb': AWS, 'gateway.finalizer.networking.gke.io': GKE },
};
const BUILDERS = { Service: service, Ingress: ingress, Gateway: gateway };

test.each(['Service', 'Ingress', 'Gateway'] as const)(
  'each finalizer of a %s has its controller, and no step strips it',
  async (kind) => {
    const { cluster, chained } = await plainCluster();
    cluster.install(GATEWAY_TYPE);
    const cases = Object.entries(OWNERS[kind]);
    cluster.put(
      ...cases.map(([finalizer], index) =>
        BUILDERS[kind](`web-${index}`, { ...LONG, className: 'x', finalizers: [finalizer] }),
      ),
    );
    const findings = await chained();
    for (const [index, [name, owner]] of cases.entries()) {
      const finding = findings.find(({ object }) => object.name === `web-${index}`);
      expect(finding?.chain?.[0]?.finalizers).toMatchObject([
        { name, owner, ifStripped: expect.stringMatching(/load balancer.* would leak/) },
      ]);
      expect(spelled(finding!.remedy)).not.toMatch(/patch|finalizer|--force/);
      expect(finding?.repair).toBeUndefined();
    }
    expect(linksOf((await chained(`${kind.toLowerCase()}/default/web-0`))[0])).toEqual([`${kind} default/web-0`]);
  },
);

test.each([
  'elbv2.k8s.aws/resources',
  ...['gatewayclass', 'loadbalancerconfigurations', 'targetgroupconfigurations', 'listenerruleconfigurations'].map(
    (name) => `gateway.k8s.aws/${name}`,
  ),
])('%s on a record in a namespace is the Load Balancer Controller’s', async (name) => {
  const { cluster, chained } = await plainCluster();
  const record = kubeObject('acme.io/v1', 'Widget', 'record', {}, { ...LONG, namespace: 'shop', finalizers: [name] });
  cluster.put(namespace('shop', LONG), record);
  const [finding] = await chained('shop');
  expect(finding?.chain?.at(-1)?.finalizers).toMatchObject([{ name, owner: AWS }]);
});
