import { isJson } from '../common/json.ts';
import { counted, listed } from '../common/text.ts';
import type { KubeType } from '../providers/kubernetes/object.ts';
import { isOfType, namespacesIn, type ListCoverage, type FileList } from './file-list.ts';

/** Every cluster has these, and they hold no workloads. Only a loop over all namespaces exports them. */
const IDLE_NAMESPACES = ['kube-public', 'kube-node-lease'];

/** Troubleshoot's bundles have no file for a namespace that has no objects of a custom type. */
const SPARSE_FOLDER = /[\\/]custom-resources[\\/]/;

/**
 * What a support bundle, which has one list for each namespace, proves of a type.
 * Nothing if the files are not laid out so.
 */
export function bundleCoverage(type: KubeType, lists: readonly FileList[]): ListCoverage | undefined {
  const own = lists.filter((list) => list.isList && isListOf(list, type));
  const isSparse = own.some(({ path }) => SPARSE_FOLDER.test(path));
  const { all, known } = namespacesOf(lists);
  const whole = (isSparse ? lists.filter((list) => list.itemType) : []).concat(own).filter((list) => !list.hasMore);
  const covered = new Set(whole.flatMap((list) => namespaceOf(list, known) ?? []));
  if (type.namespace) return covered.has(type.namespace) && !isSparse ? { isWhole: true } : undefined;
  if (covered.size < 2) return undefined;

  const holds = `The files hold the lists of ${counted(covered.size, 'namespace')}`;
  const lacking = [...known].filter((name) => !covered.has(name) && !IDLE_NAMESPACES.includes(name));
  if (lacking.length > 0) return { isWhole: false, why: `${holds}, but not of ${listed(lacking)}.` };
  if (all || IDLE_NAMESPACES.some((name) => covered.has(name))) return { isWhole: true };
  return { isWhole: false, why: `${holds}, and no list of Namespaces shows that there are no others.` };
}

/** kubectl's empty list names no kind, so then only its path can. */
function isListOf({ objects, itemType, path }: FileList, type: KubeType): boolean {
  if (objects.length > 0) return objects.some(({ value }) => isOfType(value, type));
  return itemType ? isOfType(itemType, type) : namesIn(path).includes(type.plural);
}

/** The one namespace that a list is of. An empty list has it in its path. */
function namespaceOf(list: FileList, known: ReadonlySet<string>): string | undefined {
  const names =
    list.objects.length > 0 ? [...namespacesIn(list)] : namesIn(list.path).filter((name) => known.has(name));
  return names.length === 1 ? names[0] : undefined;
}

/** The file's name and its folder's, as in `services/shop.json` and `shop/services.json`. */
function namesIn(path: string): string[] {
  return path
    .split(/[\\/]/)
    .slice(-2)
    .map((part) => part.replace(/\..*/, ''));
}

/** Every namespace that the files show to exist, and whether they list them all. */
function namespacesOf(lists: readonly FileList[]): { all: boolean; known: Set<string> } {
  const known = new Set(['default', 'kube-system', ...IDLE_NAMESPACES]);
  let all = false;
  for (const list of lists) {
    const names = list.objects.flatMap(({ value }) =>
      value.kind === 'Namespace' && isJson(value.metadata) ? String(value.metadata.name) : [],
    );
    // A collector that was given namespaces lists only those, as a bare array.
    all ||= list.envelope !== undefined && !list.hasMore && names.length > 1 && names.includes('kube-system');
    for (const name of [...names, ...namespacesIn(list)]) known.add(name);
  }
  return { all, known };
}
