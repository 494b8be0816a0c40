import { setImmediate } from 'node:timers/promises';

/** Long work that yields wherever it may be paused. */
export type Work<T> = Generator<void, T, void>;

/** Short enough that a hover which waits behind it still feels immediate. */
const SLICE_MS = 10;

/** Runs the work, and lets the process answer others between slices of it. */
export async function inSlices<T>(work: Work<T>, signal?: AbortSignal): Promise<T> {
  for (let pauseAt = performance.now() + SLICE_MS; ;) {
    const step = work.next();
    if (step.done) return step.value;
    if (performance.now() < pauseAt) continue;
    await pause(signal);
    pauseAt = performance.now() + SLICE_MS;
  }
}

export async function pause(signal?: AbortSignal): Promise<void> {
  await setImmediate();
  signal?.throwIfAborted();
}
