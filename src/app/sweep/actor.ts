import { hostname, userInfo } from 'node:os';
import type { Environment } from '../../common/environment.ts';
import type { Actor } from '../../engine/sweep/journal.ts';
import { ownProcessStart } from '../../files/journal-process.ts';
import type { Host } from '../connect/connection.ts';

export function actorOf({ face, env }: Host, identities: Record<string, string>): Actor {
  return {
    user: localUser(env),
    host: hostname(),
    pid: process.pid,
    processStart: ownProcessStart(),
    face,
    identities,
  };
}

function localUser(env: Environment): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a uid that has no name.
    return env.USER ?? `uid ${process.getuid?.() ?? 'unknown'}`;
  }
}
