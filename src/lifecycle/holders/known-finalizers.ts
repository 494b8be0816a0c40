import { MINUTE } from '../../common/time.ts';

/** How to tell whether a controller runs. */
export interface Controller {
  /** As in a sentence. */
  title: string;
  /** Of its workload, image, container or `app.kubernetes.io/name`. Helm may put a prefix before one. */
  names?: readonly string[];
  /** What its finalizer calls it. A project's other workloads are then not taken for it. */
  component?: string;
  /** The CSI driver whose workload it is a container of. */
  driver?: string;
  lease?: string;
  /** A cloud provider may run it where the cluster's user sees no trace of it. */
  mayBeHidden?: boolean;
}

export interface KnownFinalizer {
  controller: Controller;
  ifStripped: string;
  /** How long a healthy controller may take, where that is longer than a few minutes. */
  takesMs?: number;
}

export interface FinalizerContext {
  /** The object's API group. */
  group: string;
  /** The CSI driver of a volume or an attachment. */
  driver?: string;
}

export const NAMESPACE_FINALIZER = 'kubernetes';
export const FOREGROUND_FINALIZER = 'foregroundDeletion';
export const SNAPSHOT_PROTECTION = 'snapshot.storage.kubernetes.io/pvc-as-source-protection';
export const CLAIM_PROTECTION = 'kubernetes.io/pvc-protection';

/** A load balancer, and then its security groups, can take this long to go. */
const CLOUD_DELETE_MS = 10 * MINUTE;

export const CONTROLLER_MANAGER: Controller = {
  title: 'kube-controller-manager',
  lease: 'kube-controller-manager',
  mayBeHidden: true,
};
const CLOUD_CONTROLLER: Controller = {
  title: 'the cloud controller manager',
  names: ['cloud-controller-manager'],
  lease: 'cloud-controller-manager',
  mayBeHidden: true,
};
const AWS_BALANCERS: Controller = {
  title: 'the AWS Load Balancer Controller',
  names: ['aws-load-balancer-controller'],
  lease: 'aws-load-balancer-controller-leader',
};
const SNAPSHOTS: Controller = {
  title: 'the snapshot controller',
  names: ['snapshot-controller'],
  lease: 'snapshot-controller-leader',
  mayBeHidden: true,
};
const KARPENTER: Controller = {
  title: 'Karpenter',
  names: ['karpenter'],
  lease: 'karpenter-leader-election',
  mayBeHidden: true,
};
const GKE: Controller = { title: 'GKE’s control plane', mayBeHidden: true };
const AUTO_MODE: Controller = { title: 'EKS Auto Mode', mayBeHidden: true };
const CLOUD_DRIVERS = [
  'disk.csi.azure.com',
  'file.csi.azure.com',
  'pd.csi.storage.gke.io',
  'ebs.csi.eks.amazonaws.com',
];

const LEAKS_BALANCER = 'Its load balancer, address and firewall rules would leak.';
const LEAKS_AWS_BALANCER = 'Its load balancer, target groups and security groups would leak.';

type Entry = [pattern: RegExp, describe: (context: FinalizerContext, part: string) => KnownFinalizer];

const local =
  (controller: Controller, ifStripped: string): Entry[1] =>
  () => ({ controller, ifStripped });
const inCloud =
  (controller: Controller, ifStripped: string): Entry[1] =>
  () => ({ controller, ifStripped, takesMs: CLOUD_DELETE_MS });
const operator = (title: string, ...names: string[]): Controller => ({ title, names });

const KNOWN: readonly Entry[] = [
  [
    /^kubernetes$/,
    local(CONTROLLER_MANAGER, 'What is left in it would be stranded, with whatever that holds in the cloud.'),
  ],
  [/^kubernetes\.io\/pvc-protection$/, local(CONTROLLER_MANAGER, 'A disk that a pod is using could be deleted.')],
  [/^kubernetes\.io\/pv-protection$/, local(CONTROLLER_MANAGER, 'Its claim would be Lost, and its disk could leak.')],
  [/^kubernetes\.io\/pv-controller$/, inCloud(CONTROLLER_MANAGER, 'Its disk would leak.')],
  [
    /^foregroundDeletion$/,
    local(CONTROLLER_MANAGER, 'It would go before its dependents, which may need it to finish.'),
  ],
  [/^orphan$/, local(CONTROLLER_MANAGER, 'Dependents that were meant to stay would be deleted.')],
  [/^batch\.kubernetes\.io\/job-tracking$/, local(CONTROLLER_MANAGER, 'Its Job would miscount its pods.')],
  [
    /^customresourcecleanup\.apiextensions\.k8s\.io$/,
    local({ title: 'the API server', mayBeHidden: true }, 'Its custom resources would stay in etcd.'),
  ],
  [/^service\.kubernetes\.io\/load-balancer-cleanup$/, inCloud(CLOUD_CONTROLLER, LEAKS_BALANCER)],
  [/^external-provisioner\.volume\.kubernetes\.io\/finalizer$/, ({ driver }) => provisionerOf(driver)],
  [
    /^external-attacher\/(.+)$/,
    ({ driver }, dashed) => ({
      controller: sidecar('attacher', driver ?? dashed.replaceAll('-', '.'), `external-attacher-leader-${dashed}`),
      ifStripped: 'Its disk would stay attached to the machine.',
    }),
  ],
  [
    /^snapshot\.storage\.kubernetes\.io\/pvc-as-source-protection$/,
    inCloud(SNAPSHOTS, 'A snapshot of it could be left unfinished.'),
  ],
  [/^snapshot\.storage\.kubernetes\.io\//, inCloud(SNAPSHOTS, 'Its snapshot in the cloud would leak.')],
  [
    /^((service|ingress)\.k8s\.aws\/resources$|group\.ingress\.k8s\.aws\/|gateway\.k8s\.aws\/[an]lb$)/,
    inCloud(AWS_BALANCERS, LEAKS_AWS_BALANCER),
  ],
  [
    /^gateway\.k8s\.aws\/(gatewayclass|(loadbalancer|targetgroup|listenerrule)configurations)$/,
    inCloud(AWS_BALANCERS, 'The Gateways that use it could no longer delete their load balancers.'),
  ],
  [/^elbv2\.k8s\.aws\/resources$/, inCloud(AWS_BALANCERS, 'Its targets and security group rules would leak.')],
  [
    /^((service|ingress)\.eks\.amazonaws\.com\/resources$|group\.ingress\.eks\.amazonaws\.com\/)/,
    inCloud(AUTO_MODE, LEAKS_AWS_BALANCER),
  ],
  [/^networking\.gke\.io\/neg-finalizer$/, local(GKE, 'Its network endpoint groups would leak.')],
  [
    /^(networking\.gke\.io\/ingress-finalizer|gke\.networking\.io\/l4-|gateway\.finalizer\.networking\.gke\.io$)/,
    inCloud(GKE, LEAKS_BALANCER),
  ],
  [
    /^karpenter\.sh\/termination$/,
    inCloud(KARPENTER, 'Its pods would not be drained, and its machine, NIC and disk could leak.'),
  ],
  [/^karpenter\.k8s\.aws\/termination$/, inCloud(KARPENTER, 'Its instance profile would leak.')],
  [
    /^resources-finalizer\.argocd\.argoproj\.io/,
    inCloud(
      operator('Argo CD', 'argocd-application-controller', 'application-controller'),
      'Everything that it deployed would stay.',
    ),
  ],
  [
    /^finalizers\.fluxcd\.io$/,
    ({ group }) => {
      // As in helm.toolkit.fluxcd.io. Two controllers share the group `image`.
      const [part = ''] = group.split('.');
      const names =
        part === 'image' ? ['image-reflector-controller', 'image-automation-controller'] : [`${part}-controller`];
      return {
        controller: operator(`Flux’s ${part} controller`, ...names),
        ifStripped: 'What it applied or released would stay.',
      };
    },
  ],
  [
    /^finalizers\.([a-z0-9]+)\.services\.k8s\.aws\//,
    (_, service) => ({
      controller: operator(`the ACK ${service} controller`, `${service}-controller`, `${service}-chart`),
      ifStripped: 'Its AWS resource would leak.',
      takesMs: CLOUD_DELETE_MS,
    }),
  ],
  [
    /^cnrm\.cloud\.google\.com\/finalizer$/,
    inCloud(operator('Config Connector', 'cnrm-controller-manager'), 'Its Google Cloud resource would leak.'),
  ],
  [
    /^cnrm\.cloud\.google\.com\/deletion-defender$/,
    local(
      operator('Config Connector', 'cnrm-deletiondefender'),
      'An uninstall could delete its Google Cloud resource.',
    ),
  ],
  [
    /^(acme\.cert-manager\.io\/finalizer|finalizer\.acme\.cert-manager\.io)$/,
    local(operator('cert-manager', 'cert-manager-controller'), 'Its DNS TXT record would leak.'),
  ],
  [
    /^finalizer\.keda\.sh$/,
    local(
      { ...operator('KEDA', 'keda-operator'), lease: 'operator.keda.sh' },
      'Its workload’s replicas would not be restored.',
    ),
  ],
  [
    /^externalsecrets\.external-secrets\.io\/externalsecret-cleanup$/,
    local(operator('External Secrets', 'external-secrets'), 'The Secret that it made could stay.'),
  ],
  [
    /^pushsecret\.externalsecrets\.io\/finalizer$/,
    local(operator('External Secrets', 'external-secrets'), 'The secret that it pushed would stay in the store.'),
  ],
  [
    /^finalizer\.managedresource\.crossplane\.io$/,
    inCloud({ title: 'its Crossplane provider' }, 'Its cloud resource would leak.'),
  ],
  [
    /^(clusterscoped\.)?controller\.cattle\.io\//,
    local(
      { title: 'Rancher', names: ['rancher', 'cattle-cluster-agent'] },
      'What Rancher made for it, such as role bindings, could stay.',
    ),
  ],
  [
    /^in-use\.crossplane\.io$/,
    inCloud({ title: 'its Crossplane provider' }, 'The resources that use it could no longer be deleted.'),
  ],
];

export function knownFinalizer(name: string, context: FinalizerContext): KnownFinalizer | undefined {
  const entry = KNOWN.find(([pattern]) => pattern.test(name));
  return entry?.[1](context, entry[0].exec(name)?.[1] ?? '');
}

/** Whether its controller removes it only once the object's load balancer is gone. */
export function holdsLoadBalancer(finalizer: string): boolean {
  return [LEAKS_BALANCER, LEAKS_AWS_BALANCER].includes(knownFinalizer(finalizer, { group: '' })?.ifStripped ?? '');
}

/** Who deletes a released volume's disk. */
export function provisionerOf(driver: string | undefined): KnownFinalizer {
  const controller = driver
    ? sidecar('provisioner', driver, driver.replaceAll('.', '-'))
    : { title: 'its provisioner' };
  return { controller, ifStripped: 'Its disk would leak.', takesMs: CLOUD_DELETE_MS };
}

function sidecar(job: string, driver: string, lease: string): Controller {
  const mayBeHidden = CLOUD_DRIVERS.includes(driver);
  return { title: `the ${job} of CSI driver ${driver}`, names: [`csi-${job}`], driver, lease, mayBeHidden };
}
