import { isJson, type Json } from '../common/json.ts';
import type { Source } from '../engine/model/source.ts';
import type { Listing } from '../files/dumps/listing.ts';
import type { KubeType } from '../providers/kubernetes/object.ts';

/** A list, with the pages that continue it in the same file joined to it. */
export interface FileList extends Listing {
  path: string;
  /** Those in its file. */
  toolErrors: readonly string[];
  /** How many objects each source has in it. */
  counts: Map<Source, number>;
  /** Its objects that no source recognises. */
  strays: Json[];
}

/** Whether absence from the files shows that an object does not exist. `why` is a sentence. */
export type ListCoverage = { isWhole: true } | { isWhole: false; why: string };

export function isOfType({ apiVersion, kind }: Json, type: Pick<KubeType, 'kind' | 'group'>): boolean {
  if (kind !== type.kind || typeof apiVersion !== 'string') return false;
  return type.group ? apiVersion.startsWith(`${type.group}/`) : !apiVersion.includes('/');
}

const namespacesByList = new WeakMap<FileList, Set<string>>();

/** Objects in two namespaces show that the list was made with `-A`. */
export function namespacesIn(list: FileList): Set<string> {
  let namespaces = namespacesByList.get(list);
  if (!namespaces) {
    const all = list.objects.map(({ value: { metadata } }) => (isJson(metadata) ? metadata.namespace : undefined));
    namespaces = new Set(all.filter((namespace) => typeof namespace === 'string'));
    namespacesByList.set(list, namespaces);
  }
  return namespaces;
}
