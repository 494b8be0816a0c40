import * as z from 'zod';
import type { ExportCommand, Item, Source } from '../../engine/model/source.ts';
import { parseAddress, type Address } from './address.ts';

export const GCP_SIDE = 'gcp';

export interface ComputeResource extends Item {
  uid: string;
  address: Address;
}

/** Everything about one type of Compute Engine resource but its rule. Its paths follow from `collection`. */
export interface ComputeDescriptor<T extends ComputeResource = ComputeResource> extends Source<T> {
  collection: string;
  /** As in a sentence. */
  plural: string;
  /** As IAM names them. `remove` is left out for a type that Flotsam only reads. */
  permissions: { read: readonly string[]; remove?: string };
  exported: ExportCommand;
}

/** The one write that Flotsam makes to Compute Engine. */
export type ComputeDeletion = Pick<ComputeResource, 'address' | 'uid'>;

export function gcloudCommand(group: string): ExportCommand {
  return { command: ({ account = 'PROJECT' }) => `gcloud compute ${group} list --project ${account} --format=json` };
}

export function computeDescriptor<Shape extends z.ZodRawShape>(
  definition: Omit<ComputeDescriptor, 'side' | 'parse' | 'recognises'>,
  shape: Shape,
): ComputeDescriptor<z.output<z.ZodObject<Shape>> & ComputeResource> {
  const { collection } = definition;
  // As a JSON number, a 64-bit id would already have lost digits.
  const identity = z.object({ uid: z.string().regex(/^\d+$/), selfLink: z.string() });
  const fields = z.object(shape);
  return {
    ...definition,
    side: GCP_SIDE,
    parse(raw) {
      // The wire's `id` is the unique id. An item keeps that as `uid`, because its own `id` is its address.
      const { id, uid = id, selfLink } = z.record(z.string(), z.unknown()).parse(raw);
      const known = identity.parse({ uid, selfLink });
      const address = parseAddress(known.selfLink);
      if (address?.collection !== collection) throw new Error(`selfLink: not a link to one of the ${collection}`);
      return { ...fields.parse(raw), ...known, id: address.id, address };
    },
    recognises: ({ selfLink }) => typeof selfLink === 'string' && parseAddress(selfLink)?.collection === collection,
  };
}
