import { MINUTE, SECOND } from '../../../common/time.ts';

export interface WatchTiming {
  /** Only a stream's end shows that it was alive, so this bounds how long a silent drop goes unnoticed. */
  streamMs: number;
  /** After a gap: the shortest stream at whose end the server sends a bookmark. */
  catchUpMs: number;
  /** The stream whose clean end answers `confirm`. */
  confirmMs: number;
  /** How much later than asked a stream may end. */
  slackMs: number;
  /** A stream that ends sooner has not worked. */
  shortestMs: number;
  /** The waits between tries. The last repeats. */
  retryMs: readonly number[];
  /** Between looks at a type that is forbidden or not served. */
  idleMs: number;
  /** Bookmarks are not promised. Without one for this long, a quiet type is listed again. */
  unprovenMs: number;
}

export const WATCH_TIMING: WatchTiming = {
  streamMs: MINUTE,
  catchUpMs: 3 * SECOND,
  confirmMs: SECOND,
  slackMs: 10 * SECOND,
  shortestMs: SECOND,
  retryMs: [500, SECOND, 2 * SECOND, 4 * SECOND, 8 * SECOND],
  idleMs: MINUTE,
  unprovenMs: 5 * MINUTE,
};
