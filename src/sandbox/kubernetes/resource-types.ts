export interface ResourceType {
  /** Empty for the core group. */
  group: string;
  /** The preferred one first. */
  versions: string[];
  plural: string;
  kind: string;
  namespaced: boolean;
  shortNames?: string[];
  /** Its status is written only through `/status`. */
  statusSubresource?: boolean;
  /** Defined by a CustomResourceDefinition. */
  custom?: boolean;
  /** Field selectors beyond name and namespace. */
  selectableFields?: string[];
  /** A delete answers with the object instead of a Status. */
  returnsDeleted?: boolean;
}

export type CustomResourceType = Omit<ResourceType, 'custom' | 'returnsDeleted'>;

function builtIn(group: string, plural: string, kind: string, rest: Partial<ResourceType> = {}): ResourceType {
  return { group, versions: ['v1'], plural, kind, namespaced: true, statusSubresource: true, ...rest };
}

const INVOLVED_OBJECT_FIELDS = ['kind', 'name', 'namespace', 'uid', 'apiVersion'].map((key) => `involvedObject.${key}`);

export const BUILT_IN_TYPES: ResourceType[] = [
  builtIn('', 'namespaces', 'Namespace', { namespaced: false, shortNames: ['ns'], selectableFields: ['status.phase'] }),
  builtIn('', 'nodes', 'Node', { namespaced: false, shortNames: ['no'] }),
  builtIn('', 'pods', 'Pod', {
    shortNames: ['po'],
    selectableFields: ['spec.nodeName', 'status.phase'],
    returnsDeleted: true,
  }),
  builtIn('', 'services', 'Service', { shortNames: ['svc'], selectableFields: ['spec.type'], returnsDeleted: true }),
  builtIn('', 'configmaps', 'ConfigMap', { shortNames: ['cm'], statusSubresource: false }),
  builtIn('', 'events', 'Event', {
    shortNames: ['ev'],
    statusSubresource: false,
    selectableFields: [...INVOLVED_OBJECT_FIELDS, 'reason', 'type', 'source', 'reportingComponent'],
  }),
  builtIn('', 'persistentvolumes', 'PersistentVolume', { namespaced: false, shortNames: ['pv'], returnsDeleted: true }),
  builtIn('', 'persistentvolumeclaims', 'PersistentVolumeClaim', { shortNames: ['pvc'], returnsDeleted: true }),
  builtIn('coordination.k8s.io', 'leases', 'Lease', { statusSubresource: false }),
  builtIn('apps', 'deployments', 'Deployment', { shortNames: ['deploy'] }),
  builtIn('apps', 'statefulsets', 'StatefulSet', { shortNames: ['sts'] }),
  builtIn('apps', 'daemonsets', 'DaemonSet', { shortNames: ['ds'] }),
  builtIn('policy', 'poddisruptionbudgets', 'PodDisruptionBudget', { shortNames: ['pdb'] }),
  builtIn('storage.k8s.io', 'volumeattachments', 'VolumeAttachment', { namespaced: false, returnsDeleted: true }),
  builtIn('networking.k8s.io', 'ingresses', 'Ingress', { shortNames: ['ing'] }),
  builtIn('networking.k8s.io', 'ingressclasses', 'IngressClass', { namespaced: false, statusSubresource: false }),
  builtIn('discovery.k8s.io', 'endpointslices', 'EndpointSlice', { statusSubresource: false }),
  builtIn('apiregistration.k8s.io', 'apiservices', 'APIService', { namespaced: false }),
  ...['Mutating', 'Validating'].map((sort) =>
    builtIn(
      'admissionregistration.k8s.io',
      `${sort.toLowerCase()}webhookconfigurations`,
      `${sort}WebhookConfiguration`,
      {
        namespaced: false,
        statusSubresource: false,
      },
    ),
  ),
];

export type KarpenterVersion = 'v1' | 'v1beta1';

export function karpenterTypes(versions: KarpenterVersion[]): CustomResourceType[] {
  const shared = { group: 'karpenter.sh', versions, namespaced: false, statusSubresource: true };
  return [
    { ...shared, plural: 'nodeclaims', kind: 'NodeClaim' },
    { ...shared, plural: 'nodepools', kind: 'NodePool' },
  ];
}

/** Not served until it is installed, as in a real cluster. */
export const GATEWAY_TYPE: CustomResourceType = {
  group: 'gateway.networking.k8s.io',
  versions: ['v1', 'v1beta1'],
  plural: 'gateways',
  kind: 'Gateway',
  namespaced: true,
  statusSubresource: true,
};

export const apiVersionOf = (group: string, version: string): string => (group ? `${group}/${version}` : version);

export const groupOf = (apiVersion: string): string => apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));

/** As in `nodeclaims.karpenter.sh`. */
export const qualifiedName = ({ plural, group }: ResourceType): string => (group ? `${plural}.${group}` : plural);
