import * as z from 'zod';
import type { ExportCommand, Item, Source } from '../../engine/model/source.ts';
import { parseAddress, type Address } from './address.ts';
import type { Collection } from './collection.ts';

export const GCP_SIDE = 'gcp';

export interface ComputeResource extends Item {
  uid: string;
  address: Address;
}

/** Everything about one type of Compute Engine resource but its rule. Its paths and permissions follow from `collections`. */
export interface ComputeDescriptor<T extends ComputeResource = ComputeResource> extends Source<T> {
  /** Several where one type comes in variants, as proxies do. They are read as one list. */
  collections: readonly Collection[];
  /** As in a sentence. */
  plural: string;
  exported: ExportCommand;
}

/** The one write that Flotsam makes to Compute Engine. */
export type ComputeDeletion = Pick<ComputeResource, 'address' | 'uid'>;

function gcloudCommand(collections: readonly Collection[]): ExportCommand {
  return {
    command({ account = 'PROJECT' }) {
      const commands = collections.map(
        ({ gcloud }) => `gcloud compute ${gcloud} list --project ${account} --format=json`,
      );
      return commands.length > 1 ? `(${commands.join(' && ')})` : commands.join();
    },
  };
}

export function computeDescriptor<Shape extends z.ZodRawShape>(
  definition: Omit<ComputeDescriptor, 'side' | 'parse' | 'recognises' | 'exported'>,
  shape: Shape,
): ComputeDescriptor<z.output<z.ZodObject<Shape>> & ComputeResource> {
  const { collections, plural } = definition;
  const isListed = (address: Address | undefined): address is Address =>
    collections.some(({ name }) => name === address?.collection);
  // As a JSON number, a 64-bit id would already have lost digits.
  const identity = z.object({ uid: z.string().regex(/^\d+$/), selfLink: z.string() });
  const fields = z.object(shape);
  return {
    ...definition,
    side: GCP_SIDE,
    exported: gcloudCommand(collections),
    parse(raw) {
      // The wire's `id` is the unique id. An item keeps that as `uid`, because its own `id` is its address.
      const { id, uid = id, selfLink } = z.record(z.string(), z.unknown()).parse(raw);
      const known = identity.parse({ uid, selfLink });
      const address = parseAddress(known.selfLink);
      if (!isListed(address)) throw new Error(`selfLink: not a link to one of the ${plural}`);
      return { ...fields.parse(raw), ...known, id: address.id, address };
    },
    recognises: ({ selfLink }) => typeof selfLink === 'string' && isListed(parseAddress(selfLink)),
  };
}
