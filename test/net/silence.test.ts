import { beforeEach, expect, test, vi } from 'vitest';
import { NoAnswer, SilenceLimit } from '../../src/net/silence.ts';

const LIMIT_MS = 30_000;

beforeEach(() => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  return () => vi.useRealTimers();
});

/** A request whose reply comes in parts, this long after it left. With none, it never comes. */
function ask(silence: SilenceLimit, ...partsAtMs: number[]) {
  const send = (signal: AbortSignal, heard: () => void) =>
    new Promise<string>((resolve, reject) => {
      signal.addEventListener('abort', () => reject(new Error('aborted')));
      for (const atMs of partsAtMs) setTimeout(atMs === partsAtMs.at(-1) ? () => resolve('answered') : heard, atMs);
    });
  return silence.within(send).catch((error: unknown) => (error instanceof NoAnswer ? 'silent' : error));
}

async function settled<T>(work: Promise<T>): Promise<[T, elapsedMs: number]> {
  const startedAt = performance.now();
  const timed = work.then((value): [T, number] => [value, performance.now() - startedAt]);
  await vi.runAllTimersAsync();
  return timed;
}

test('a reply that keeps arriving is never cut off', async () => {
  const parts = Array.from({ length: 10 }, (_, index) => (index + 1) * (LIMIT_MS - 1));
  expect(await settled(ask(new SilenceLimit(LIMIT_MS), ...parts))).toEqual(['answered', parts.at(-1)]);
});

test('a silent server is waited for once, then briefly, then not at all until it is resumed', async () => {
  const silence = new SilenceLimit(LIMIT_MS);
  for (const waitMs of [LIMIT_MS, 3000, 0, 0]) expect(await settled(ask(silence))).toEqual(['silent', waitMs]);
  silence.resume();
  expect(await settled(ask(silence, 10))).toEqual(['answered', 10]);
});

test('after one request has hung, an answer to any other gives a slow one its whole time', async () => {
  const silence = new SilenceLimit(LIMIT_MS);
  await settled(ask(silence));
  const [answers] = await settled(Promise.all([ask(silence, 10), ask(silence, LIMIT_MS - 1)]));
  expect(answers).toEqual(['answered', 'answered']);
});
