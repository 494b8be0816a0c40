import type { Clock } from '../engine/model/ports.ts';

/** For a sign-in that cannot be aborted: it runs on, but nobody waits for it. */
export async function signInWithin<T>(limitMs: number, clock: Clock, signIn: Promise<T>): Promise<T> {
  const done = new AbortController();
  const timeLimit = clock.sleep(limitMs, done.signal).then((): never => {
    throw new Error('it gave no credential in time');
  });
  try {
    return await Promise.race([signIn, timeLimit]);
  } finally {
    done.abort();
  }
}
