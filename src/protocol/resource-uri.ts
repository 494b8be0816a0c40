export const RESOURCE_SCHEME = 'flotsam';

/** One object of a connected target. */
export interface ResourceAddress {
  targetId: string;
  source: string;
  id: string;
}

/**
 * The address of an object's read-only document. The path only names the tab. The query is base64url,
 * because editors differ in how they escape a URI and none of them touches that alphabet.
 */
export function resourceUri({ targetId, source, id }: ResourceAddress, name: string): string {
  const query = Buffer.from(JSON.stringify([targetId, source, id])).toString('base64url');
  const path = [source, name].map((part) => part.replace(/[^\w.-]/g, '_')).join('/');
  return `${RESOURCE_SCHEME}:/${path}.yaml?${query}`;
}

export function parseResourceUri(uri: string): ResourceAddress | undefined {
  if (!uri.startsWith(`${RESOURCE_SCHEME}:`)) return undefined;
  try {
    const parts = JSON.parse(Buffer.from(/\?([\w-]+)/.exec(uri)?.[1] ?? '', 'base64url').toString()) as unknown[];
    const [targetId, source, id] = parts;
    const isWhole = typeof targetId === 'string' && typeof source === 'string' && typeof id === 'string';
    return isWhole ? { targetId, source, id } : undefined;
  } catch {
    return undefined;
  }
}
