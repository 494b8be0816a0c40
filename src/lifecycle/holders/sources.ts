import * as z from 'zod';
import { READ_STAGE, type Source } from '../../engine/model/source.ts';
import { otherObjects } from '../../providers/kubernetes/contents.ts';
import {
  conditionSchema,
  keepingAnnotations,
  kubeSource,
  listOf,
  narrowedTo,
  optional,
  optionalNumber,
  optionalText,
  section,
  textMap,
  type ItemOf,
  type KubeObject,
  type KubeSource,
  type KubeType,
} from '../../providers/kubernetes/object.ts';
import { selectorSchema } from '../../providers/kubernetes/selector.ts';
import { gateways, ingresses, namespaces, NODE_LEASE_NAMESPACE, services } from '../../providers/kubernetes/sources.ts';
import { volumeClaims } from '../../providers/kubernetes/volume-claims.ts';

export { volumeClaims, type VolumeClaim } from '../../providers/kubernetes/volume-claims.ts';

/** A version 1 type, of whose annotations none is kept. */
function source<Shape extends z.ZodRawShape>(
  type: Omit<KubeType, 'versions' | 'stage'>,
  shape: Shape,
): KubeSource<KubeObject & z.output<z.ZodObject<Shape>>> {
  return keepingAnnotations([], kubeSource({ ...type, versions: ['v1'], stage: READ_STAGE.clusterOwner }, shape));
}

const serviceRef = optional(z.object({ namespace: z.string(), name: z.string() }));
const texts = listOf(z.string());

export const volumeSnapshots = source(
  { group: 'snapshot.storage.k8s.io', kind: 'VolumeSnapshot', plural: 'volumesnapshots', isCustom: true },
  {
    spec: section({ source: section({ persistentVolumeClaimName: optionalText }) }),
    status: section({ readyToUse: optional(z.boolean()), error: optional(z.object({ message: optionalText })) }),
  },
);

export const apiServices = source(
  { group: 'apiregistration.k8s.io', kind: 'APIService', plural: 'apiservices' },
  { spec: section({ service: serviceRef }), status: section({ conditions: listOf(conditionSchema) }) },
);

export const webhookConfigurations = ['Mutating', 'Validating'].map((sort) =>
  source(
    {
      group: 'admissionregistration.k8s.io',
      kind: `${sort}WebhookConfiguration`,
      plural: `${sort.toLowerCase()}webhookconfigurations`,
    },
    {
      webhooks: listOf(
        z.object({
          name: z.string(),
          failurePolicy: optionalText,
          // A URL can hold a token, so it is dropped.
          clientConfig: section({ service: serviceRef }),
          rules: listOf(z.object({ operations: texts, apiGroups: texts, resources: texts, scope: optionalText })),
          namespaceSelector: optional(selectorSchema),
          objectSelector: optional(selectorSchema),
          matchConditions: listOf(z.object({ name: optionalText })),
        }),
      ),
    },
  ),
);

export const endpointSlices = source(
  { group: 'discovery.k8s.io', kind: 'EndpointSlice', plural: 'endpointslices' },
  { endpoints: listOf(z.object({ conditions: section({ ready: optional(z.boolean()) }) })) },
);

export const workloads = ['Deployment', 'StatefulSet', 'DaemonSet'].map((kind) =>
  source(
    { group: 'apps', kind, plural: `${kind.toLowerCase()}s` },
    {
      spec: section({
        replicas: optionalNumber,
        template: section({
          metadata: section({ labels: textMap }),
          spec: section({ containers: listOf(z.object({ name: optionalText, image: optionalText })) }),
        }),
      }),
      status: section({
        readyReplicas: optionalNumber,
        numberReady: optionalNumber,
        desiredNumberScheduled: optionalNumber,
      }),
    },
  ),
);

export const controllerLeases = narrowedTo(
  ({ metadata }) => metadata.namespace !== NODE_LEASE_NAMESPACE,
  source(
    {
      name: 'controller-leases',
      group: 'coordination.k8s.io',
      kind: 'Lease',
      plural: 'leases',
      fieldSelector: `metadata.namespace!=${NODE_LEASE_NAMESPACE}`,
    },
    { spec: section({ renewTime: optionalText }) },
  ),
);

export const warningEvents = narrowedTo(
  ({ type }) => type === 'Warning',
  source(
    { name: 'warning-events', group: '', kind: 'Event', plural: 'events', fieldSelector: 'type=Warning' },
    {
      involvedObject: section({ kind: optionalText, namespace: optionalText, name: optionalText, uid: optionalText }),
      reason: optionalText,
      message: optionalText,
      lastTimestamp: optionalText,
      eventTime: optionalText,
      series: optional(z.object({ lastObservedTime: optionalText })),
    },
  ),
);

/** Read only to explain something else, so files with nothing but these hold nothing to look at. */
export const BACKGROUND_SOURCES: readonly Source[] = [
  volumeSnapshots,
  apiServices,
  ...webhookConfigurations,
  endpointSlices,
  ...workloads,
  controllerLeases,
  warningEvents,
];

/** What following holders may read beyond a diagnosis's own lists. Each is read only once something needs it. */
export const HOLDER_SOURCES: readonly Source[] = [
  namespaces,
  services,
  ingresses,
  gateways,
  volumeClaims,
  otherObjects,
  ...BACKGROUND_SOURCES,
];

export type VolumeSnapshot = ItemOf<typeof volumeSnapshots>;
export type ApiService = ItemOf<typeof apiServices>;
export type WebhookConfiguration = ItemOf<(typeof webhookConfigurations)[number]>;
export type Workload = ItemOf<(typeof workloads)[number]>;
export type WarningEvent = ItemOf<typeof warningEvents>;
