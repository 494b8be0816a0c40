import * as z from 'zod';
import { listOf, optional, optionalText, type ItemOf } from '../../kubernetes/object.ts';
import { linkedDescriptor } from '../load-balancer/descriptor.ts';

export const backendServices = linkedDescriptor(
  {
    name: 'backend-services',
    plural: 'backend services',
    collections: [
      {
        name: 'backendServices',
        gcloud: 'backend-services',
        iamTypes: { global: 'backendServices', regions: 'regionBackendServices' },
      },
    ],
    linkFields: ['group', 'healthChecks'],
  },
  {
    backends: listOf(z.object({ group: optionalText })),
    network: optionalText,
    usedBy: optional(z.object({ reference: optionalText }).array()),
  },
);

export type BackendService = ItemOf<typeof backendServices>;
