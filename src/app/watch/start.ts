import { setFlagsFromString } from 'node:v8';
import { UserError } from '../../common/errors.ts';
import { nextStep } from '../../common/next-step.ts';
import { liveSides } from '../connect/connection.ts';
import type { Scanner } from '../scan/scanner.ts';
import { Alarm } from './alarm.ts';
import { HeldState } from './held-state.ts';
import { DEMO_PACE, PACE, type Pace } from './pace.ts';
import { Recorder } from './recorder.ts';
import type { Watch, WatchOptions } from './update.ts';
import { Watcher } from './watcher.ts';

export function startWatch(
  scanner: Scanner,
  options: WatchOptions,
  pace: Pace = scanner.connection.demo ? DEMO_PACE : PACE,
): Watch {
  const cluster = scanner.connection.live?.cluster;
  if (!cluster) {
    const what = scanner.connection.live ? 'A retired cluster has' : 'Files have';
    const fix = nextStep('Connect to a cluster.', { type: 'unset-options', names: ['from', 'retiredCluster'] });
    throw new UserError('input', `${what} nothing to watch.`, fix);
  }
  // Each round's verdicts are garbage by the next, which V8 otherwise lets pile up to four times the live heap.
  setFlagsFromString('--heap-growing-percent=25');
  for (const side of liveSides(scanner.connection)) side.forgetFailures();
  const stop = new AbortController();
  const end = (): void => stop.abort();
  if (options.signal?.aborted) end();
  options.signal?.addEventListener('abort', end, { signal: stop.signal });

  const nextRound = new Alarm(scanner.connection.clock, stop.signal);
  const starting = HeldState.load(scanner).then(async (state) => {
    const recorder = await Recorder.open(scanner, () => nextRound.set());
    return new Watcher(scanner, cluster, { ...options, pace, state, recorder, stop, nextRound });
  });
  const done = starting.then((watcher) => watcher.run()).finally(end);
  const ended = async (): Promise<never> => {
    await done;
    throw new UserError('refused', 'The watch has ended.', 'Scan, or watch again.');
  };
  return { done, refresh: () => Promise.race([starting.then((watcher) => watcher.refresh()), ended()]) };
}
