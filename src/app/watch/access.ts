import type { AccessCheck } from '../../engine/model/access.ts';
import { sourcesOf, type Kind } from '../../engine/model/kind.ts';
import type { KubeSource } from '../../providers/kubernetes/object.ts';
import type { Connection } from '../connect/connection.ts';
import type { Scanner } from '../scan/scanner.ts';
import { findingSources } from './findings.ts';
import { isWatched } from './mirror.ts';

/** The cluster's lists that a watch of these kinds follows. */
export function watchedSources(kinds: readonly Kind[], connection: Connection): KubeSource[] {
  return [...new Set([...sourcesOf(kinds), ...findingSources(connection)])].filter(isWatched);
}

/** Roles from before `watch` lack this, so it is optional. */
export async function checkWatchAccess({ connection, kinds }: Scanner, signal?: AbortSignal): Promise<AccessCheck[]> {
  const check = await connection.live?.cluster?.checkWatchAccess(watchedSources(kinds, connection), signal);
  return check ? [check.status === 'denied' ? { ...check, optional: true } : check] : [];
}
