import { setTimeout as delay } from 'node:timers/promises';
import type { Clock } from '../engine/model/ports.ts';
import { widelyShared } from './signals.ts';

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) => delay(Math.max(0, ms), undefined, { signal: widelyShared(signal) }).catch(() => undefined),
};
