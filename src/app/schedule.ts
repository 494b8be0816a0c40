import type { ConnectOptions } from '../common/connect-options.ts';
import { UserError } from '../common/errors.ts';
import { MINUTE } from '../common/time.ts';
import { systemClock } from '../net/clock.ts';
import { listContexts, resolveContext } from '../providers/kubernetes/client/kubeconfig.ts';
import type { Host } from './connect/connection.ts';
import type { Scanned } from './scan/scanner.ts';
import { connect, type Session } from './session.ts';

/** Timers stand still while a laptop sleeps, so a long wait looks at the clock this often. */
const MAX_NAP_MS = MINUTE;

export interface Rounds {
  intervalMs: number;
  /** Returns the scan that it went by. */
  run(session: Session): Promise<Scanned>;
  /** A round that fails does not end the rounds. */
  onFailure(error: unknown): void;
  /** Asked between rounds. */
  isOver(): boolean | Promise<boolean>;
  onPause(until: number): void;
}

/** Runs rounds on one target until the host's signal fires. It keeps trying to connect. */
export async function runRounds(given: ConnectOptions, host: Host, rounds: Rounds): Promise<void> {
  const options = { ...given, context: given.context ?? currentContext(given, host) };
  const isOver = async (): Promise<boolean> => (await rounds.isOver()) || host.signal?.aborted === true;
  let session: Session | undefined;
  let last: Scanned | undefined;
  try {
    for (let round = 1; !(await isOver()); round++) {
      try {
        await session?.reconnectIfPartial(last);
        session ??= await connect(options, host);
        last = await rounds.run(session);
      } catch (error) {
        if (await isOver()) return;
        // A mistake in the options will not go away by itself.
        if (round === 1 && error instanceof UserError && error.kind === 'input') throw error;
        rounds.onFailure(error);
      }
      if (await isOver()) return;
      const until = systemClock.now() + rounds.intervalMs;
      rounds.onPause(until);
      await sleepUntil(until, host.signal);
    }
  } finally {
    await session?.close();
  }
}

/** Nothing if the host's signal fires first. Only a mistake in the options is thrown. */
export async function keepConnecting(
  given: ConnectOptions,
  host: Host,
  pauseMs: number,
  onFailure: (error: unknown) => void,
): Promise<Session | undefined> {
  const options = { ...given, context: given.context ?? currentContext(given, host) };
  const isStopped = (): boolean => host.signal?.aborted === true;
  while (!isStopped()) {
    try {
      return await connect(options, host);
    } catch (error) {
      if (error instanceof UserError && error.kind === 'input') throw error;
      if (!isStopped()) onFailure(error);
    }
    await sleepUntil(systemClock.now() + pauseMs, host.signal);
  }
  return undefined;
}

/** Calls `tick` after each interval, until the signal fires. */
export async function every(intervalMs: number, signal: AbortSignal, tick: () => void): Promise<void> {
  for (;;) {
    await sleepUntil(systemClock.now() + intervalMs, signal);
    if (signal.aborted) return;
    tick();
  }
}

async function sleepUntil(time: number, signal?: AbortSignal): Promise<void> {
  while (!signal?.aborted && systemClock.now() < time) {
    await systemClock.sleep(Math.min(time - systemClock.now(), MAX_NAP_MS), signal);
  }
}

/** What the cluster is called, before anything is contacted. Throws if the kubeconfig is bad. */
export function clusterNameOf(options: ConnectOptions, { env }: Host): string {
  if (options.demo) return options.context ?? 'demo';
  return options.from?.length ? 'files' : (options.retiredCluster ?? resolveContext(options, env).name);
}

/** Named once, so that a later `kubectl config use-context` cannot move the rounds to another cluster. */
function currentContext(options: ConnectOptions, { env }: Host): string | undefined {
  if (options.demo || options.from?.length || options.retiredCluster !== undefined) return undefined;
  return listContexts(options, env).find((each) => each.isCurrent)?.name;
}
