import { isJson, type Json } from '../../engine/json.ts';
import type { Source } from '../../engine/source.ts';
import { formatNumber } from '../../engine/text.ts';
import type { Listing } from '../../files/dumps/listing.ts';
import type { KubeType } from '../../kubernetes/object.ts';
import { isNamedWhole, kubeTypeOf, listKeyOf } from './exports.ts';

/** A list, with the pages that continue it in the same file joined to it. */
export interface FileList extends Listing {
  path: string;
  /** How many objects each source has in it. */
  counts: Map<Source, number>;
}

/** Whether absence from the files shows that an object does not exist. `why` is a sentence. */
export type Coverage = { isWhole: true } | { isWhole: false; why: string };

const WHOLE = { isWhole: true } as const;

export function coverageOf(source: Source, lists: readonly FileList[]): Coverage {
  const type = kubeTypeOf(source);
  const holding = lists.filter((list) => list.counts.has(source));
  // Such a source is one object, or a few that are picked by name or label wherever they are.
  if (holding.length > 0 && (type?.objectName ?? type?.fieldSelector ?? type?.labelSelector)) return WHOLE;

  const relevant = lists.filter((list) => list.counts.has(source) || provesNone(list, source));
  const garbled = type && relevant.find(({ objects }) => objects.some(({ value }) => lacksType(value)));
  if (garbled) return { isWhole: false, why: `${garbled.path} has an object without a valid kind and apiVersion.` };
  const isCut = (list: FileList): boolean => isCutShort(list, lists);
  if (relevant.some((list) => isNamedWhole(list.path, source) && !isCut(list))) return WHOLE;
  // Its last page would pass for a whole list, so one cut list outweighs the rest.
  const cut = relevant.find(isCut);
  if (cut) {
    const share = cut.total === undefined ? '' : `, ${formatNumber(cut.objects.length)} of ${formatNumber(cut.total)}`;
    return { isWhole: false, why: `${cut.path} holds only one page of the list${share}.` };
  }

  // Objects that follow one another, as from `jq '.items[]'`, are as good as a list of them.
  const listed = relevant.filter((list) => list.isList || (list.counts.get(source) ?? 0) > 1);
  const needsAll = type !== undefined && type.namespace === undefined && !isClusterWide(type);
  if (listed.some((list) => !needsAll || namespacesIn(list).size !== 1)) return WHOLE;
  const [narrow] = listed;
  if (narrow)
    return { isWhole: false, why: `${narrow.path} shows only namespace ${[...namespacesIn(narrow)].join()}.` };
  const [single] = relevant;
  return { isWhole: false, why: single ? `${single.path} holds a single object, not the list.` : 'No file has them.' };
}

/** Such an object could be of any source, and its list would seem whole without it. */
function lacksType({ apiVersion, kind, metadata }: Json): boolean {
  const isValid = typeof apiVersion === 'string' && typeof kind === 'string' && /^[A-Z][A-Za-z\d]*$/.test(kind);
  return isJson(metadata) && !isValid;
}

function isCutShort({ hasMore, total }: FileList, lists: readonly FileList[]): boolean {
  if (total === undefined) return hasMore === true;
  // Resource Graph gives the total on every page, so pages in files of their own can be added up.
  const rows = lists.filter((list) => list.total === total).flatMap((list) => list.objects);
  return new Set(rows.map(({ value }) => value.id)).size < total;
}

/** Whether a list without any of the source's objects would have held them. */
function provesNone(list: FileList, source: Source): boolean {
  if (!list.isList) return false;
  const isEmpty = list.objects.length === 0;
  const type = kubeTypeOf(source);
  if (!type) return isEmpty && (isNamedWhole(list.path, source) || (list.key ?? '') === listKeyOf(source));
  if (isEmpty) {
    // An empty list of a namespaced type may be that of one namespace.
    return (
      isNamedWhole(list.path, source) ||
      (isOfType(list.itemType ?? {}, type) && !type.objectName && isClusterWide(type))
    );
  }
  return list.objects.some(({ value }) => isOfType(value, type)) && namespacesIn(list).size > 1;
}

function isClusterWide({ kind }: KubeType): boolean {
  return ['Namespace', 'Node', 'NodeClaim', 'NodePool', 'PersistentVolume', 'VolumeAttachment'].includes(kind);
}

function isOfType({ apiVersion, kind }: Json, type: Pick<KubeType, 'kind' | 'group'>): boolean {
  if (kind !== type.kind || typeof apiVersion !== 'string') return false;
  return type.group ? apiVersion.startsWith(`${type.group}/`) : !apiVersion.includes('/');
}

const namespacesByList = new WeakMap<FileList, Set<string>>();

/** Objects in two namespaces show that the list was made with `-A`. */
function namespacesIn(list: FileList): Set<string> {
  let namespaces = namespacesByList.get(list);
  if (!namespaces) {
    const all = list.objects.map(({ value: { metadata } }) => (isJson(metadata) ? metadata.namespace : undefined));
    namespaces = new Set(all.filter((namespace) => typeof namespace === 'string'));
    namespacesByList.set(list, namespaces);
  }
  return namespaces;
}
