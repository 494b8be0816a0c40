// A misspelt namespace, subnet or retired cluster selects nothing, which looks just like a clean one.

import { CLUSTER_SIDE, idKey } from '../../common/ids.ts';
import { isOneEditFrom, lastSegment, listed } from '../../common/text.ts';
import { seenItems } from '../../engine/model/source.ts';
import type { ScanReport } from '../../engine/scan/report.ts';
import type { Scan } from '../../engine/scan/scan.ts';
import { objectId, type KubeObject } from '../../providers/kubernetes/object.ts';
import { kubeSystem, NAMESPACE_NAME } from '../../providers/kubernetes/sources.ts';
import type { Connection } from '../connect/connection.ts';
import { meansSubnet } from './subnet-members.ts';

const MOST_NAMES_SHOWN = 10;
/** What tells apart names in a series, such as `pr-41` and `pr-42`, or `nodes-a` and `nodes-b`. */
const SERIAL = /([-_]?\d+[a-z]?|[-_][a-z])$/;
/** UIDs are random, so two that differ only at the end are no series. */
const UID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** A name that the user gave, and that nothing bears. */
export interface UnknownName {
  notice: string;
  /** A name that was seen, and that this one is all but certainly a typo for. */
  meant?: string;
}

/** `ids` are of the subnets seen. `aliases` are the names that the cloud's subnets bear beside their ids. */
export function unknownSubnet(
  ids: readonly string[],
  subnet: string,
  aliases: readonly string[] = [],
): UnknownName | undefined {
  if (ids.some((id) => meansSubnet(subnet, id))) return undefined;
  // Whoever gives an id must not be led to a name, which selects more.
  const seen = subnet.includes('/') ? ids : ids.map(lastSegment);
  return unknownName(
    subnet,
    [...seen, ...aliases],
    `Nothing that was scanned is in a subnet named "${subnet}".`,
    'subnets',
  );
}

export function unknownRetiredCluster({ facts, target }: Scan, { cloud }: Connection): UnknownName | undefined {
  const id = target.retiredCluster;
  const seen = id === undefined ? [] : (cloud?.clustersNamed?.(facts, id) ?? []);
  if (id === undefined || seen.includes(id)) return undefined;
  const problem = `Nothing that was read names a cluster "${id}": it left nothing here, or the name or scope is wrong.`;
  return unknownName(id, seen, problem, 'clusters');
}

/** A namespace that exists is known, and so is one that is gone and has left something. */
export async function unknownNamespace(
  { report, scan }: { report: ScanReport; scan: Scan },
  { gateways }: Connection,
  name: string | undefined,
  signal?: AbortSignal,
): Promise<UnknownName | undefined> {
  if (name === undefined) return undefined;
  const objects = [...scan.facts.bySource].flatMap(([{ side }, { reading }]) =>
    side === CLUSTER_SIDE ? (seenItems(reading) as readonly KubeObject[]) : [],
  );
  const seen = [
    ...report.resources.flatMap(({ namespace = [], otherNamespaces = [] }) => [namespace, otherNamespaces].flat()),
    ...objects.flatMap(({ metadata }) => metadata.namespace ?? []),
  ];
  if (seen.includes(name)) return undefined;

  const cluster = NAMESPACE_NAME.test(name) ? gateways.get(CLUSTER_SIDE) : undefined;
  const fetched = await cluster?.get(kubeSystem, objectId(kubeSystem.type, { name }), signal);
  if (fetched?.status === 'found') return undefined;
  const isAbsent = fetched?.status === 'missing' && scan.target.mode !== 'files';
  const problem = `Nothing that was scanned belongs to a namespace named "${name}"`;
  return unknownName(name, seen, `${problem}${isAbsent ? ', and the cluster has none' : ''}.`, 'namespaces');
}

function unknownName(given: string, seen: readonly string[], problem: string, plural: string): UnknownName {
  const names = [...new Set(seen)].sort();
  const meant = names.find((name) => isTypoFor(given, name));
  const hint = meant ? `Did you mean ${meant}?` : `The ${plural} seen: ${listed(names, MOST_NAMES_SHOWN) || 'none'}.`;
  return { notice: `${problem} ${hint}`, meant };
}

/** The same but for case, a path or ARN before it, one wrong, missing or extra character, or two swapped. */
function isTypoFor(given: string, name: string): boolean {
  // A Name tag can hold a slash, as eksctl's do.
  const [left, right] = [idKey(lastSegment(given)), idKey(lastSegment(name))];
  if (left === right) return true;
  if (!UID.test(right) && left.replace(SERIAL, '') === right.replace(SERIAL, '')) return false;
  return isOneEditFrom(left, right);
}
