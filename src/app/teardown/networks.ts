// The networks that a retired cluster was in, and what holds them.

import type { NetworkReport } from '../../engine/model/network.ts';
import { gapOf, onlyGap } from '../../engine/model/source.ts';
import type { Target } from '../../engine/model/target.ts';
import type { PastItem } from '../../engine/sweep/history.ts';
import { journalIdsOf } from '../../files/journal-targets.ts';
import { stateFolder } from '../../files/locations.ts';
import { UNKNOWN_ACCOUNT } from '../../providers/aws/scope.ts';
import type { CloudTeardown } from '../../providers/teardown.ts';
import type { Connection } from '../connect/connection.ts';
import type { Scanner } from '../scan/scanner.ts';
import { readHistory } from '../sweep/history.ts';
import { readLists } from './life.ts';

/** What earlier runs planned for this retired cluster in this scope. A journal that cannot be read adds nothing. */
export async function pastItems({ host, target, connection }: Scanner): Promise<PastItem[]> {
  const isOwn = ({ mode, retiredCluster, cloud }: Target): boolean =>
    mode === target.mode &&
    retiredCluster === target.retiredCluster &&
    cloud?.group === target.cloud?.group &&
    // An AWS account is told from what is in it, so it may be unknown once the last resource has gone.
    (cloud?.account === target.cloud?.account || target.cloud?.account === UNKNOWN_ACCOUNT);
  const ids = await journalIdsOf(stateFolder(host.env), isOwn).catch(() => []);
  const { sweeps } = await readHistory(host.env, { ids });
  // Every demo starts afresh with the same ids.
  const since = connection.demo?.startedAt ?? 0;
  return sweeps
    .filter((sweep) => isOwn(sweep.target) && Date.parse(sweep.startedAt) >= since)
    .flatMap(({ items }) => items);
}

/** The networks that these were in, by their last states. */
export function networksOfPast(
  items: readonly PastItem[],
  { network }: CloudTeardown,
  { kinds }: Connection,
): string[] {
  return items.flatMap(({ kind, lastState }) => {
    try {
      const item = kinds.find(({ name }) => name === kind)?.candidates.parse(lastState);
      return (item && network.ofItem(item)) ?? [];
    } catch {
      // Nothing was sent for it, so the journal has no state.
      return [];
    }
  });
}

/** `known` are the networks that the cluster's resources were in, before any was deleted. */
export async function surveyNetworks(
  cluster: string,
  known: readonly string[],
  { network }: CloudTeardown,
  connection: Connection,
  signal?: AbortSignal,
): Promise<NetworkReport> {
  const facts = await readLists(network.sources, connection, signal);
  const ids = [...new Set([...known, ...network.of(cluster, facts)])].sort();
  return {
    noun: network.noun,
    ids,
    holders: network.holders(ids, cluster, facts),
    unreadable: network.sources.flatMap((source) => {
      const gap = gapOf(facts.read(source));
      return gap ? { source: source.name, ...onlyGap(gap) } : [];
    }),
    notExamined: network.neverExamined,
  };
}
