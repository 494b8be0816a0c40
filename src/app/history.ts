import { hostname, userInfo } from 'node:os';
import type { Environment } from '../engine/cloud.ts';
import type { Actor } from '../engine/journal.ts';
import { HOUR } from '../engine/time.ts';
import { readJournals, type History, type HistoryQuery } from '../files/journal-reader.ts';
import { stateFolder } from '../files/locations.ts';
import type { Connection, Host } from './connection.ts';

/** An index has no stated bound on its lag. Past this, a stale row costs only an `already-gone`. */
const HIDE_DELETED_FOR_MS = HOUR;

export function readHistory(env: Environment, query?: HistoryQuery): Promise<History> {
  return readJournals(stateFolder(env), query);
}

/** The unique ids that recent sweeps of this target removed. */
export async function recentlyDeleted(env: Environment, { target, clock, demo }: Connection): Promise<Set<string>> {
  // Every demo starts afresh with the same ids.
  const since = demo?.startedAt ?? clock.now() - HIDE_DELETED_FOR_MS;
  const history = await readHistory(env, { since }).catch(() => undefined);
  const uids = (history?.sweeps ?? [])
    .filter((sweep) => sweep.target.cluster?.server === target.cluster?.server && sweep.target.mode === target.mode)
    .flatMap((sweep) => sweep.items)
    .filter(({ outcome }) => outcome === 'deleted' || outcome === 'already-gone')
    .flatMap(({ uid }) => uid ?? []);
  return new Set(uids);
}

export function actorOf({ face, env }: Host, identities: Record<string, string>): Actor {
  return { user: localUser(env), host: hostname(), pid: process.pid, face, identities };
}

function localUser(env: Environment): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a uid that has no name.
    return env.USER ?? `uid ${process.getuid?.() ?? 'unknown'}`;
  }
}
