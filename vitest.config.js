import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/real/**'],
    env: { TEST_MODE: process.env.TEST_MODE ?? 'quick' },
    // A worker loads the SDKs once, for all its files.
    isolate: false,
    // More than the cores, because many tests wait out a real backoff or poll.
    maxWorkers: 5,
    // Scans make much short-lived garbage. Collect it less often, and without helper threads, since no core is idle.
    execArgv: ['--max-semi-space-size=64', '--single-threaded-gc'],
    // Only there to end a hang: no test measures time.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
