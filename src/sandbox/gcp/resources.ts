export const GKE = {
  context: 'demo-gke',
  project: 'flotsam-demo',
  region: 'europe-west1',
  zones: ['europe-west1-b', 'europe-west1-c', 'europe-west1-d'],
  network: 'shop-vpc',
  subnet: 'gke-nodes',
  podRange: 'gke-pods',
  ingressUid: '6b097e81c4d2f350',
} as const;

/** Links name this host, whichever one was asked. */
export const LINK_BASE = 'https://www.googleapis.com/compute/v1/';

export interface ComputeResource {
  kind: string;
  /** A 64-bit number, as a string. */
  id: string;
  name: string;
  selfLink: string;
  subnetwork?: string;
  /** Links to what uses an address or a disk. */
  users?: string[];
  [field: string]: unknown;
}

/** `projects/P/zones/Z/networkEndpointGroups/N`, from a link of any API version. */
export function pathOf(link: string | ComputeResource): string {
  const text = typeof link === 'string' ? link : link.selfLink;
  return text.slice(text.indexOf('projects/'));
}

/** `global`, `regions/R` or `zones/Z`. */
export const scopeOf = (path: string): string => path.split('/').slice(2, -2).join('/');

export const collectionOf = (path: string): string => path.split('/').at(-2) ?? '';
