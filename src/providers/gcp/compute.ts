import * as z from 'zod';
import { READ_STAGE, type Item, type Source } from '../../engine/model/source.ts';
import { lastSegment } from '../../common/text.ts';
import { listOf, optional, optionalText, textMap, type ItemOf } from '../kubernetes/object.ts';

export const GCP_SIDE = 'gcp';

/** Full, beta, alpha and partial URLs all end this way. */
const ADDRESS = /(?:^|\/)(projects\/([^/]+)\/(global|(?:zones|regions)\/[^/]+)\/(\w+)\/([a-z][-a-z0-9]*))$/;

export interface Address {
  /** `projects/P/zones/Z/networkEndpointGroups/N`, whichever host and API version the URL named. */
  id: string;
  project: string;
  /** `global`, `regions/R` or `zones/Z`. */
  location: string;
  zone?: string;
  collection: string;
  name: string;
}

export function parseAddress(url: string | undefined): Address | undefined {
  const [, id, project, location, collection, name] = ADDRESS.exec(url ?? '') ?? [];
  if (!id || !project || !location || !collection || !name) return undefined;
  const zone = location.startsWith('zones/') ? lastSegment(location) : undefined;
  return { id, project, location, zone, collection, name };
}

export interface ComputeSource<T extends Item = Item> extends Source<T> {
  collection: string;
  /** The IAM permissions that listing it takes. */
  permissions: readonly string[];
}

function computeSource<Shape extends z.ZodRawShape>(
  definition: Pick<ComputeSource, 'name' | 'stage' | 'collection' | 'permissions'>,
  shape: Shape,
): ComputeSource<z.output<z.ZodObject<Shape>> & { id: string; uid: string; address: Address }> {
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

export const negs = computeSource(
  {
    name: 'network-endpoint-groups',
    stage: READ_STAGE.cloudPart,
    collection: 'networkEndpointGroups',
    permissions: ['compute.networkEndpointGroups.list', 'compute.networkEndpointGroups.get'],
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

export const backendServices = computeSource(
  {
    name: 'backend-services',
    stage: READ_STAGE.cloudOwner,
    collection: 'backendServices',
    permissions: ['compute.backendServices.list', 'compute.regionBackendServices.list'],
  },
  { backends: listOf(z.object({ group: optionalText })) },
);

export type Neg = ItemOf<typeof negs>;
export type BackendService = ItemOf<typeof backendServices>;

/** The one write that Flotsam makes to Compute Engine. */
export interface NegDeletion {
  address: Address;
  uid: string;
}
