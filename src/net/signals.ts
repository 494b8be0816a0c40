import { setMaxListeners } from 'node:events';

/** One sweep's stop signal is heard by a hundred requests at once, which Node would report as a leak. */
export function widelyShared(signal: AbortSignal | undefined): AbortSignal | undefined {
  if (signal) setMaxListeners(0, signal);
  return signal;
}
