import * as z from 'zod';
import { READ_STAGE, type Source } from '../../../engine/model/source.ts';
import { RESOURCE_GROUP_TYPE } from '../id.ts';
import { armParser } from './descriptor.ts';
import { envelope, type ArmResource } from './fields.ts';

/** The bound group alone. Its tags can only add proof of ownership, so a scan is complete without it. */
export const resourceGroups: Source<ArmResource> = {
  name: 'azure-resource-group',
  stage: READ_STAGE.cloudOwner,
  ...armParser(RESOURCE_GROUP_TYPE, [], envelope.extend({ properties: z.object({}) })),
};
