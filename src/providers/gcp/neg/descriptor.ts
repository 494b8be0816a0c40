import * as z from 'zod';
import type { LeakExplanation } from '../../../engine/model/leak.ts';
import { READ_STAGE } from '../../../engine/model/source.ts';
import { optional, optionalText, textMap, type ItemOf } from '../../kubernetes/object.ts';
import { computeDescriptor } from '../descriptor.ts';

// https://github.com/kubernetes/ingress-gce/pull/1197
export const LOST_NEG: LeakExplanation = {
  code: 'neg-not-collected',
  confidence: 'possible',
  origin: 'left by a removed Service or port',
  explanation:
    'GKE could not delete the endpoint group, usually because a backend service still used it, or had lost its record of it.',
  remedy: 'Take an endpoint group out of its backend services before deleting its Service.',
};

export const negs = computeDescriptor(
  {
    name: 'network-endpoint-groups',
    stage: READ_STAGE.cloudPart,
    collections: [
      {
        name: 'networkEndpointGroups',
        gcloud: 'network-endpoint-groups',
        iamTypes: { zones: 'networkEndpointGroups' },
      },
    ],
    plural: 'NEGs',
    explainLeak: () => LOST_NEG,
  },
  {
    creationTimestamp: optionalText,
    description: optionalText,
    networkEndpointType: optionalText,
    defaultPort: optional(z.number()),
    network: optionalText,
    subnetwork: optionalText,
    size: optional(z.number()),
    annotations: textMap,
  },
);

export type Neg = ItemOf<typeof negs>;
