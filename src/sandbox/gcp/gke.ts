import { listAt, merge, textAt, type JsonObject } from '../json.ts';
import { kubeObject, lease, node, service, type ObjectOptions } from '../kubernetes/builders.ts';
import type { Cluster } from '../kubernetes/cluster.ts';
import type { KubeObject } from '../kubernetes/objects.ts';
import { ago, DEFAULT_AGE_MS } from '../time.ts';
import { neg } from './builders.ts';
import { gkeIdentity, hexHash } from './identity.ts';
import { GKE, type ComputeResource } from './resources.ts';

export const SVCNEGS = 'servicenetworkendpointgroups';

/** The most that the namespace, Service and port may add up to before the controller trims a name. */
const UNTRIMMED_LENGTH = 38;

export interface NegPort {
  namespace: string;
  service: string;
  /** Default: 80. */
  port?: number;
  /** Default: the name that the controller generates. */
  name?: string;
}

export interface NegGroup {
  name: string;
  service: KubeObject;
  record: KubeObject;
  negs: ComputeResource[];
}

export interface NegGroupOptions extends NegPort, Pick<ObjectOptions, 'ageMs' | 'deletingForMs' | 'finalizers'> {
  zones?: readonly string[];
  size?: number;
}

/** Gives a cluster what GKE has: the svcneg API, an ingress uid, a Node in each zone, and no Karpenter. */
export function makeGke(cluster: Cluster, { ingressUid, vms } = gkeIdentity(cluster.uid)): void {
  cluster.serveKarpenter([]);
  cluster.install({
    group: 'networking.gke.io',
    versions: ['v1beta1'],
    plural: SVCNEGS,
    kind: 'ServiceNetworkEndpointGroup',
    namespaced: true,
    shortNames: ['svcneg'],
  });
  const data = { uid: ingressUid, 'provider-uid': ingressUid };
  cluster.put(kubeObject('v1', 'ConfigMap', 'ingress-uid', { data }, { namespace: 'kube-system' }));
  for (const { name, selfLink, networkInterfaces } of vms) {
    const [pods] = listAt((networkInterfaces as JsonObject[] | undefined)?.[0], 'aliasIpRanges');
    const owner = node(name, {
      providerID: `gce://${GKE.project}/${selfLink.split('/').at(-3) ?? ''}/${name}`,
      overrides: { spec: { podCIDR: textAt(pods, 'ipCidrRange') } },
    });
    cluster.put(owner, lease(name, { owner }));
    cluster.keepRenewing(name);
  }
}

export function negName({ namespace, service, port = 80, name }: NegPort): string {
  if (name !== undefined) return name;
  const fields = [namespace, service, String(port)];
  if (fields.join('').length > UNTRIMMED_LENGTH) throw new Error('The sandbox does not trim names: give one.');
  const uid = GKE.ingressUid.slice(0, 8);
  return ['k8s1', uid, ...fields, hexHash([uid, ...fields].join(';'), 8)].join('-');
}

export function negDescription(clusterUid: string, { namespace, service, port = 80 }: NegPort): JsonObject {
  return { 'cluster-uid': clusterUid, namespace, 'service-name': service, port: String(port) };
}

/** A Service whose NEG annotation is `annotation`, by default one that exposes the port. */
export function negService(target: NegPort, annotation?: string): KubeObject {
  const { namespace, port = 80, name } = target;
  return service(target.service, {
    namespace,
    type: 'ClusterIP',
    annotations: { 'cloud.google.com/neg': annotation ?? JSON.stringify({ exposed_ports: { [port]: { name } } }) },
    overrides: { spec: { ports: [{ name: 'http', port, protocol: 'TCP', targetPort: 8080 }] } },
  });
}

/** The controller's record of these NEGs. */
export function svcneg(target: NegPort, negs: ComputeResource[], options: ObjectOptions = {}): KubeObject {
  const { namespace, service, port = 80 } = target;
  const syncedAt = ago(options.ageMs ?? DEFAULT_AGE_MS);
  const succeeded = { status: 'True', message: '', lastTransitionTime: syncedAt };
  const body = {
    metadata: {
      namespace,
      finalizers: ['networking.gke.io/neg-finalizer'],
      labels: {
        'networking.gke.io/managed-by': 'neg-controller',
        'networking.gke.io/service-name': service,
        'networking.gke.io/service-port': String(port),
      },
    },
    spec: {},
    status: {
      lastSyncTime: syncedAt,
      conditions: [
        { type: 'Initialized', reason: 'NegInitializationSuccessful', ...succeeded },
        { type: 'Synced', reason: 'NegSyncSuccessful', ...succeeded },
      ],
      networkEndpointGroups: negs.map(({ id, selfLink, networkEndpointType, subnetwork }) => ({
        id,
        selfLink: selfLink.replace('/compute/v1/', '/compute/beta/'),
        networkEndpointType,
        subnetURL: subnetwork,
      })),
    },
  };
  return kubeObject('networking.gke.io/v1beta1', 'ServiceNetworkEndpointGroup', negName(target), body, options);
}

/** One Service port as the controller leaves it. Put only the parts that the scenario keeps. */
export function negGroup(clusterUid: string, options: NegGroupOptions): NegGroup {
  const { zones = GKE.zones, size, ageMs, deletingForMs, finalizers } = options;
  const name = negName(options);
  const description = negDescription(clusterUid, options);
  const negs = zones.map((zone) => neg(name, { description, zone, size, ageMs }));
  const status = JSON.stringify({ network_endpoint_groups: { [options.port ?? 80]: name }, zones });
  return {
    name,
    negs,
    service: merge(negService(options), { metadata: { annotations: { 'cloud.google.com/neg-status': status } } }),
    record: svcneg(options, negs, { ageMs, deletingForMs, finalizers }),
  };
}
