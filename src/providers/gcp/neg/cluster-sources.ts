import * as z from 'zod';
import { READ_STAGE } from '../../../engine/model/source.ts';
import { kubeSource, listOf, optionalText, section, type ItemOf } from '../../kubernetes/object.ts';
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

export type Svcneg = ItemOf<typeof svcnegs>;
