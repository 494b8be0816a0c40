import { DAY, HOUR, MINUTE } from '../../src/common/time.ts';

const MAX_BUCKETS = 60;
const BUCKET_SIZES_MS = [MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, DAY, 7 * DAY, 30 * DAY];

export interface Histogram {
  bucketMs: number;
  buckets: { from: number; count: number }[];
}

/** Counts times in equal buckets of a round size, from the earliest up to `until`. */
export function histogram(times: readonly number[], until: number): Histogram {
  const first = times.reduce((least, time) => Math.min(least, time), until);
  const last = times.reduce((most, time) => Math.max(most, time), until);
  const leastMs = (last - first) / (MAX_BUCKETS - 1);
  const bucketMs = BUCKET_SIZES_MS.find((size) => size >= leastMs) ?? Math.ceil(leastMs / DAY) * DAY;
  const start = Math.floor(first / bucketMs) * bucketMs;
  const buckets = Array.from({ length: Math.floor((last - start) / bucketMs) + 1 }, (_, index) => ({
    from: start + index * bucketMs,
    count: 0,
  }));
  for (const time of times) {
    const bucket = buckets[Math.floor((time - start) / bucketMs)];
    if (bucket) bucket.count++;
  }
  return { bucketMs, buckets };
}
