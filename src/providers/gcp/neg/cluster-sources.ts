import * as z from 'zod';
import { READ_STAGE } from '../../../engine/model/source.ts';
import { kubeSource, listOf, optional, optionalText, section, type ItemOf } from '../../kubernetes/object.ts';
import { LOST_NEG } from './descriptor.ts';

const stage = READ_STAGE.clusterOwner;
const gke = { group: 'networking.gke.io', versions: ['v1beta1'], isCustom: true } as const;

/** The NEG controller's record of the NEGs of one Service port. */
export const svcnegs = kubeSource(
  {
    ...gke,
    name: 'svcnegs',
    kind: 'ServiceNetworkEndpointGroup',
    plural: 'servicenetworkendpointgroups',
    stage: READ_STAGE.clusterRecord,
    explainLeak: () => LOST_NEG,
  },
  {
    status: section({
      lastSyncTime: optionalText,
      networkEndpointGroups: listOf(z.object({ id: optionalText, selfLink: optionalText, state: optionalText })),
    }),
  },
);

export const negBindings = kubeSource(
  { ...gke, name: 'neg-bindings', kind: 'NetworkEndpointGroupBinding', plural: 'networkendpointgroupbindings', stage },
  {
    spec: section({ networkEndpointGroups: listOf(z.object({ name: optionalText })) }),
    status: section({ networkEndpointGroups: listOf(z.object({ resourceURL: optionalText })) }),
  },
);

/** Holds the id that generated NEG names begin with. */
export const ingressUid = kubeSource(
  {
    name: 'ingress-uid',
    kind: 'ConfigMap',
    group: '',
    versions: ['v1'],
    plural: 'configmaps',
    namespace: 'kube-system',
    objectName: 'ingress-uid',
    stage,
  },
  { data: section({ uid: optionalText, 'provider-uid': optionalText }) },
);

const backendRef = { kind: optionalText, namespace: optionalText, name: z.string(), port: optional(z.number()) };
const filters = listOf(z.object({ requestMirror: optional(z.object({ backendRef: z.object(backendRef) })) }));
const routeShape = {
  spec: section({ rules: listOf(z.object({ filters, backendRefs: listOf(z.object({ ...backendRef, filters })) })) }),
};

export const routeSources = (
  [
    ['HTTPRoute', ['v1', 'v1beta1']],
    ['GRPCRoute', ['v1', 'v1alpha2']],
    ['TCPRoute', ['v1', 'v1alpha2']],
    ['TLSRoute', ['v1', 'v1alpha3', 'v1alpha2']],
  ] as const
).map(([kind, versions]) =>
  kubeSource(
    { kind, group: 'gateway.networking.k8s.io', versions, plural: `${kind.toLowerCase()}s`, stage, isCustom: true },
    routeShape,
  ),
);

export type Svcneg = ItemOf<typeof svcnegs>;
export type Route = ItemOf<(typeof routeSources)[number]>;
