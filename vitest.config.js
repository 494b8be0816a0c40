import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/real/**'],
    isolate: false,
    maxWorkers: 4,
    // Only there to end a hang: no test measures time.
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
