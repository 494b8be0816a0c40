import { namespacedName } from '../../common/ids.ts';
import type { ObjectRef } from '../../engine/model/finding.ts';
import type { KubeSource } from '../../providers/kubernetes/object.ts';
import { otherObjects } from '../../providers/kubernetes/contents.ts';
import { pods } from '../../providers/kubernetes/pods.ts';
import {
  gateways,
  ingresses,
  namespaces,
  nodeClaims,
  nodes,
  persistentVolumes,
  services,
} from '../../providers/kubernetes/sources.ts';
import { isGone } from './follow.ts';
import { foundIn, type Found, type Inquiry } from './inquiry.ts';
import { volumeClaims } from './sources.ts';

/** What can be asked about by name, with kubectl's short name for each. */
const SHORT_NAMES = new Map<KubeSource, string>([
  [namespaces, 'ns'],
  [nodeClaims, 'claim'],
  [nodes, 'no'],
  [services, 'svc'],
  [ingresses, 'ing'],
  [gateways, 'gtw'],
  [volumeClaims, 'pvc'],
  [persistentVolumes, 'pv'],
  [pods, 'po'],
]);

/** `NAME`, `NAMESPACE/NAME`, `KIND/NAME` or `KIND/NAMESPACE/NAME`. */
export interface Query {
  name: string;
  /** Passes over the objects of other namespaces. */
  namespace?: string;
}

/** The lists in which the name could be. */
export function sourcesFor({ name }: Query): KubeSource[] {
  const all = [...SHORT_NAMES.keys()];
  const typed = all.filter((source) => withoutKind(name, source) !== undefined);
  return typed.length > 0 ? typed : all;
}

export function objectsNamed(inquiry: Inquiry, query: Query): Found[] {
  const fits = ({ ref, source }: Found): boolean =>
    [query.name, withoutKind(query.name, source)].some((name) => name === ref.name || name === namespacedName(ref)) &&
    (ref.namespace === undefined || (query.namespace ?? ref.namespace) === ref.namespace);
  const found = [...SHORT_NAMES.keys()]
    .flatMap((source) => inquiry.seen(source).map((item) => foundIn(source, item)))
    .filter(fits);
  // Files can show any sort of object being deleted.
  return found.length > 0 ? found : inquiry.everything().filter((each) => each.source === otherObjects && fits(each));
}

/** A namespace that only its objects show, as in the output of `kubectl get all`. */
export function impliedNamespace(inquiry: Inquiry, name: string): ObjectRef[] {
  const isImplied = !isGone(inquiry, name) && inquiry.everything().some(({ ref }) => ref.namespace === name);
  return isImplied ? [{ kind: namespaces.type.kind, name }] : [];
}

/** The name as the other checks know it. */
export function plainName(name: string): string {
  return [...SHORT_NAMES.keys()].map((source) => withoutKind(name, source)).find((each) => each !== undefined) ?? name;
}

function withoutKind(name: string, source: KubeSource): string | undefined {
  const [first = '', ...rest] = name.split('/');
  const { kind, plural } = source.type;
  const spellings = [kind.toLowerCase(), plural, SHORT_NAMES.get(source)];
  // `kubectl get -o name` adds the group.
  return rest.length > 0 && spellings.includes(first.toLowerCase().replace(/\..*/, '')) ? rest.join('/') : undefined;
}
