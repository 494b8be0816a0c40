import * as z from 'zod';
import { READ_STAGE } from '../../engine/model/source.ts';
import {
  conditionSchema,
  kubeSource,
  listOf,
  optional,
  optionalNumber,
  optionalText,
  section,
  type ItemOf,
} from './object.ts';

export const NAMESPACE_NAME = /^[a-z0-9][a-z0-9-]*$/;
export const NODE_LEASE_NAMESPACE = 'kube-node-lease';

const core = { group: '', versions: ['v1'], stage: READ_STAGE.clusterOwner } as const;
const taints = listOf(z.object({ key: z.string(), value: optionalText, effect: optionalText }));
const requirements = listOf(z.object({ key: optionalText, operator: optionalText, values: listOf(z.string()) }));

/** Its UID identifies the cluster. */
export const kubeSystem = kubeSource(
  { ...core, name: 'kube-system', kind: 'Namespace', plural: 'namespaces', objectName: 'kube-system' },
  {},
);

export const namespaces = kubeSource(
  { ...core, kind: 'Namespace', plural: 'namespaces' },
  {
    spec: section({ finalizers: listOf(z.string()) }),
    status: section({ conditions: listOf(conditionSchema) }),
  },
);

export const nodes = kubeSource(
  { ...core, kind: 'Node', plural: 'nodes' },
  {
    spec: section({ providerID: optionalText, podCIDR: optionalText, taints }),
    status: section({
      conditions: listOf(conditionSchema.extend({ lastHeartbeatTime: optionalText })),
      nodeInfo: section({ kubeletVersion: optionalText }),
      addresses: optional(z.object({ address: optionalText }).array()),
      volumesInUse: optional(z.string().array()),
      volumesAttached: optional(z.object({ name: z.string() }).array()),
    }),
  },
);

export const nodeClaims = kubeSource(
  {
    kind: 'NodeClaim',
    group: 'karpenter.sh',
    versions: ['v1', 'v1beta1'],
    plural: 'nodeclaims',
    stage: READ_STAGE.clusterOwner,
    isCustom: true,
  },
  {
    spec: section({
      nodeClassRef: section({ apiVersion: optionalText, group: optionalText, kind: optionalText, name: optionalText }),
      expireAfter: optionalText,
      terminationGracePeriod: optionalText,
    }),
    status: section({
      providerID: optionalText,
      nodeName: optionalText,
      lastPodEventTime: optionalText,
      conditions: listOf(conditionSchema),
    }),
  },
);

export const nodePools = kubeSource(
  {
    stage: READ_STAGE.clusterOwner,
    group: 'karpenter.sh',
    versions: ['v1', 'v1beta1'],
    kind: 'NodePool',
    plural: 'nodepools',
    isCustom: true,
  },
  {
    spec: section({ template: section({ spec: section({ terminationGracePeriod: optionalText }) }) }),
    status: section({ conditions: listOf(conditionSchema) }),
  },
);

export const nodeLeases = kubeSource(
  {
    kind: 'Lease',
    group: 'coordination.k8s.io',
    versions: ['v1'],
    plural: 'leases',
    stage: READ_STAGE.clusterRecord,
    namespace: NODE_LEASE_NAMESPACE,
  },
  { spec: section({ holderIdentity: optionalText, renewTime: optionalText }) },
);

const loadBalancerStatus = section({
  loadBalancer: section({ ingress: listOf(z.object({ ip: optionalText, hostname: optionalText })) }),
});

export const services = kubeSource(
  { ...core, kind: 'Service', plural: 'services' },
  {
    spec: section({
      type: optionalText,
      selector: optional(z.record(z.string(), z.string())),
      loadBalancerIP: optionalText,
      loadBalancerClass: optionalText,
      externalIPs: optional(z.string().array()),
      externalTrafficPolicy: optionalText,
      ports: listOf(
        z.object({ name: optionalText, port: z.number(), nodePort: optionalNumber, protocol: optionalText }),
      ),
    }),
    status: loadBalancerStatus,
  },
);

const ingressBackend = section({
  service: optional(
    z.object({ name: z.string(), port: section({ name: optionalText, number: optional(z.number()) }) }),
  ),
});

export const ingresses = kubeSource(
  { ...core, group: 'networking.k8s.io', kind: 'Ingress', plural: 'ingresses' },
  {
    spec: section({
      ingressClassName: optionalText,
      tls: listOf(z.object({ secretName: optionalText })),
      defaultBackend: ingressBackend,
      rules: listOf(z.object({ http: section({ paths: listOf(z.object({ backend: ingressBackend })) }) })),
    }),
    status: loadBalancerStatus,
  },
);

/** `type` is `IPAddress` if left out, or else `Hostname` or `NamedAddress`. */
const gatewayAddresses = listOf(z.object({ type: optionalText, value: optionalText }));

export const gateways = kubeSource(
  {
    kind: 'Gateway',
    group: 'gateway.networking.k8s.io',
    versions: ['v1', 'v1beta1'],
    plural: 'gateways',
    stage: READ_STAGE.clusterOwner,
    isCustom: true,
  },
  {
    spec: section({
      gatewayClassName: optionalText,
      addresses: gatewayAddresses,
      // Of a listener, only the certificates that it names in Compute Engine are kept.
      listeners: listOf(
        z.object({ tls: section({ options: section({ 'networking.gke.io/pre-shared-certs': optionalText }) }) }),
      ),
    }),
    status: section({ addresses: gatewayAddresses }),
  },
);

export const persistentVolumes = kubeSource(
  { ...core, kind: 'PersistentVolume', plural: 'persistentvolumes' },
  {
    spec: section({
      csi: optional(z.object({ driver: optionalText, volumeHandle: optionalText })),
      azureDisk: optional(z.object({ diskURI: optionalText })),
      awsElasticBlockStore: optional(z.object({ volumeID: optionalText })),
      gcePersistentDisk: optional(z.object({ pdName: optionalText })),
      claimRef: optional(z.object({ namespace: optionalText, name: optionalText, uid: optionalText })),
      persistentVolumeReclaimPolicy: optionalText,
      nodeAffinity: optional(
        z.object({
          required: section({
            nodeSelectorTerms: listOf(z.object({ matchExpressions: requirements, matchFields: requirements })),
          }),
        }),
      ),
    }),
    status: section({ phase: optionalText, message: optionalText, lastPhaseTransitionTime: optionalText }),
  },
);

export type Namespace = ItemOf<typeof namespaces>;
export type Ingress = ItemOf<typeof ingresses>;
export type Gateway = ItemOf<typeof gateways>;
export type KubeNode = ItemOf<typeof nodes>;
export type NodeClaim = ItemOf<typeof nodeClaims>;
export type NodeLease = ItemOf<typeof nodeLeases>;
export type Service = ItemOf<typeof services>;
export type PersistentVolume = ItemOf<typeof persistentVolumes>;
