import * as z from 'zod';
import { READ_STAGE } from '../../../engine/model/source.ts';
import { listOf, optionalText, type ItemOf } from '../../kubernetes/object.ts';
import { computeDescriptor } from '../descriptor.ts';

export const backendServices = computeDescriptor(
  {
    name: 'backend-services',
    stage: READ_STAGE.cloudOwner,
    collections: [
      {
        name: 'backendServices',
        gcloud: 'backend-services',
        iamTypes: { global: 'backendServices', regions: 'regionBackendServices' },
      },
    ],
    plural: 'backend services',
  },
  { backends: listOf(z.object({ group: optionalText })) },
);

export type BackendService = ItemOf<typeof backendServices>;
