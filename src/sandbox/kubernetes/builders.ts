import { merge, type JsonObject } from '../json.ts';
import { ago, DEFAULT_AGE_MS, microTimeAgo } from '../time.ts';
import { NODE_LEASE_NAMESPACE, type KubeObject, type OwnerReference } from './objects.ts';
import { defaultUid } from './store.ts';

export interface ObjectOptions {
  /** How long ago it was created. Default: two days. */
  ageMs?: number;
  /** How long ago it was deleted, for an object that finalizers hold. */
  deletingForMs?: number;
  namespace?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  owner?: KubeObject;
  /** A merge patch, applied last: null removes a key. */
  overrides?: JsonObject;
}

/** Builds an object of any kind. `body` holds its spec, its status and any default metadata. */
export function kubeObject(
  apiVersion: string,
  kind: string,
  name: string,
  body: JsonObject = {},
  options: ObjectOptions = {},
): KubeObject {
  const { ageMs = DEFAULT_AGE_MS, deletingForMs, namespace, labels, annotations, finalizers, owner } = options;
  const given = { namespace, labels, annotations, finalizers, ownerReferences: owner && [referenceTo(owner)] };
  const metadata = {
    ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
    creationTimestamp: ago(ageMs),
    ...(deletingForMs !== undefined && { deletionTimestamp: ago(deletingForMs), deletionGracePeriodSeconds: 0 }),
  };
  const object = merge(merge<KubeObject>({ apiVersion, kind, metadata: { name } }, body), { metadata });
  object.metadata.uid ??= defaultUid(object);
  return merge(object, options.overrides);
}

function referenceTo(owner: KubeObject): OwnerReference {
  const { apiVersion, kind, metadata } = owner;
  const reference = { apiVersion, kind, name: metadata.name, uid: metadata.uid ?? defaultUid(owner) };
  return kind === 'Node' ? reference : { ...reference, blockOwnerDeletion: true };
}

export function namespace(name: string, options: ObjectOptions = {}): KubeObject {
  const body = {
    metadata: { labels: { 'kubernetes.io/metadata.name': name } },
    spec: { finalizers: ['kubernetes'] },
    status: { phase: options.deletingForMs === undefined ? 'Active' : 'Terminating' },
  };
  return kubeObject('v1', 'Namespace', name, body, options);
}

export interface NodeOptions extends ObjectOptions {
  providerID?: string;
  /** Default: true. False is a Node whose kubelet has stopped reporting. */
  ready?: boolean;
  kubeletVersion?: string;
}

export function node(name: string, options: NodeOptions = {}): KubeObject {
  const { providerID, ready = true, kubeletVersion = 'v1.34.3', ageMs = DEFAULT_AGE_MS } = options;
  const times = { lastHeartbeatTime: ago(ready ? 0 : ageMs / 2), lastTransitionTime: ago(ready ? ageMs : ageMs / 2) };
  const readiness = ready
    ? { status: 'True', reason: 'KubeletReady', message: 'kubelet is posting ready status' }
    : { status: 'Unknown', reason: 'NodeStatusUnknown', message: 'Kubelet stopped posting node status.' };
  const body = {
    metadata: {
      labels: { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux', 'kubernetes.io/arch': 'amd64' },
    },
    spec: { providerID },
    status: {
      capacity: { cpu: '4', memory: '16374584Ki', pods: '30' },
      allocatable: { cpu: '3860m', memory: '15607608Ki', pods: '30' },
      conditions: [{ type: 'Ready', ...readiness, ...times }],
      addresses: [{ type: 'Hostname', address: name }],
      nodeInfo: { kubeletVersion, operatingSystem: 'linux', architecture: 'amd64', osImage: 'Ubuntu 22.04.5 LTS' },
    },
  };
  return kubeObject('v1', 'Node', name, body, options);
}

export interface LeaseOptions extends ObjectOptions {
  /** Default: just now with an `owner`; without one, never since it was created. */
  renewedAgoMs?: number;
  holder?: string;
}

/** A kubelet's heartbeat. Without an `owner` it is the Lease that a deleted Node leaves behind. */
export function lease(name: string, options: LeaseOptions = {}): KubeObject {
  const { holder = name, ageMs = DEFAULT_AGE_MS, renewedAgoMs = options.owner ? 0 : ageMs } = options;
  const body = {
    metadata: { namespace: NODE_LEASE_NAMESPACE },
    spec: { holderIdentity: holder, leaseDurationSeconds: 40, renewTime: microTimeAgo(renewedAgoMs) },
  };
  return kubeObject('coordination.k8s.io/v1', 'Lease', name, body, options);
}

export interface VolumeOptions extends ObjectOptions {
  /** The cloud's id of the disk. */
  volumeHandle: string;
  driver?: string;
  phase?: 'Available' | 'Bound' | 'Released' | 'Failed';
  /** How long it has been in that phase. Without it, the phase is undated, as on older clusters. */
  phaseForMs?: number;
  reclaimPolicy?: 'Delete' | 'Retain';
  claim?: { namespace: string; name: string };
}

export function persistentVolume(name: string, options: VolumeOptions): KubeObject {
  const { volumeHandle, driver = 'disk.csi.azure.com', phase = 'Bound', reclaimPolicy = 'Delete', claim } = options;
  const body = {
    metadata: { annotations: { 'pv.kubernetes.io/provisioned-by': driver } },
    spec: {
      accessModes: ['ReadWriteOnce'],
      capacity: { storage: '128Gi' },
      claimRef: claim && { apiVersion: 'v1', kind: 'PersistentVolumeClaim', ...claim },
      csi: { driver, volumeHandle },
      persistentVolumeReclaimPolicy: reclaimPolicy,
      volumeMode: 'Filesystem',
    },
    status: { phase, ...(options.phaseForMs !== undefined && { lastPhaseTransitionTime: ago(options.phaseForMs) }) },
  };
  return kubeObject('v1', 'PersistentVolume', name, body, options);
}

export interface ExposedOptions extends ObjectOptions {
  /** The address that its load balancer was given. */
  address?: string;
  /** On AWS, a load balancer has a name in place of an address. */
  hostname?: string;
}

function loadBalancerStatus({ address, hostname }: ExposedOptions): JsonObject {
  return { loadBalancer: { ingress: (address ?? hostname) && [{ ip: address, hostname }] } };
}

export interface ServiceOptions extends ExposedOptions {
  /** Default: LoadBalancer. */
  type?: 'ClusterIP' | 'NodePort' | 'LoadBalancer';
}

export function service(name: string, options: ServiceOptions = {}): KubeObject {
  const { type = 'LoadBalancer' } = options;
  const body = {
    metadata: { namespace: 'default' },
    spec: { type, selector: { app: name }, ports: [{ name: 'http', port: 80, protocol: 'TCP', targetPort: 8080 }] },
    status: loadBalancerStatus(options),
  };
  return kubeObject('v1', 'Service', name, body, options);
}

export interface IngressOptions extends ExposedOptions {
  className?: string;
  /** The Service whose port 80 it routes to. Default: its own name. */
  backend?: string;
}

export function ingress(name: string, options: IngressOptions = {}): KubeObject {
  const { className, backend = name } = options;
  const body = {
    metadata: { namespace: 'default' },
    spec: { ingressClassName: className, defaultBackend: { service: { name: backend, port: { number: 80 } } } },
    status: loadBalancerStatus(options),
  };
  return kubeObject('networking.k8s.io/v1', 'Ingress', name, body, options);
}

/** Its cluster must serve `GATEWAY_TYPE`. */
export function gateway(name: string, options: ExposedOptions & { className: string }): KubeObject {
  const { className, address, hostname } = options;
  const value = address ?? hostname;
  const body = {
    metadata: { namespace: 'default' },
    spec: { gatewayClassName: className, listeners: [{ name: 'http', port: 80, protocol: 'HTTP' }] },
    status: { addresses: value && [{ type: address ? 'IPAddress' : 'Hostname', value }] },
  };
  return kubeObject('gateway.networking.k8s.io/v1', 'Gateway', name, body, options);
}
