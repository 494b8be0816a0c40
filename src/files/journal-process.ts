// Whether the process that began a journal still runs. Its pid cannot tell: pids are reused, and in a container always.

import { readFileSync } from 'node:fs';
import { hostname, uptime } from 'node:os';
import { codeOf } from '../common/errors.ts';
import type { Actor } from '../engine/sweep/journal.ts';
import { parseTime, SECOND } from '../common/time.ts';

/** A running sweep touches its journal this often. */
export const HEARTBEAT_MS = 10 * SECOND;

const MISSED_HEARTBEATS = 3;

/** Linux reports times to programs in hundredths of a second. */
const TICK_MS = 10;

/** Covers the rounding of the time since boot. */
const START_SLACK_MS = 2 * SECOND;

/** Tells this process from every other that has had its pid. Nothing where the system does not say. */
export function ownProcessStart(): string | undefined {
  return startOf(process.pid)?.id;
}

export function isRunning({ actor, at }: { actor: Actor; at: string }, writtenAt: number): boolean {
  if (actor.host !== hostname() || !exists(actor.pid)) return false;
  const start = startOf(actor.pid);
  if (actor.processStart !== undefined) return actor.processStart === start?.id;
  if (start && start.at > (parseTime(at) ?? 0) + START_SLACK_MS) return false;
  return Date.now() - writtenAt <= MISSED_HEARTBEATS * HEARTBEAT_MS;
}

function exists(pid: number): boolean {
  try {
    // Signal 0 only asks whether the process exists.
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** Only Linux has these files. A process that has died and is not yet reaped has no start. */
function startOf(pid: number): { id: string; at: number } | undefined {
  try {
    const status = readFileSync(`/proc/${pid}/stat`, 'utf8');
    // The fields after the command's name, which may hold anything: the 3rd is the state and the 22nd the start.
    const fields = status.slice(status.lastIndexOf(')') + 2).split(' ');
    if (fields[0] === 'Z') return undefined;
    const ticks = Number(fields[19]);
    const boot = readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
    return { id: `${boot}/${ticks}`, at: Date.now() - uptime() * SECOND + ticks * TICK_MS };
  } catch {
    return undefined;
  }
}
