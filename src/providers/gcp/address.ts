import { lastSegment } from '../../common/text.ts';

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
