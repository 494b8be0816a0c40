import * as z from 'zod';
import { READ_STAGE } from '../../../engine/model/source.ts';
import { listOf, optionalText, type ItemOf } from '../../kubernetes/object.ts';
import { computeDescriptor, gcloudCommand } from '../descriptor.ts';

export const backendServices = computeDescriptor(
  {
    name: 'backend-services',
    stage: READ_STAGE.cloudOwner,
    collection: 'backendServices',
    permissions: { read: ['compute.backendServices.list', 'compute.regionBackendServices.list'] },
    plural: 'backend services',
    exported: gcloudCommand('backend-services'),
  },
  { backends: listOf(z.object({ group: optionalText })) },
);

export type BackendService = ItemOf<typeof backendServices>;
