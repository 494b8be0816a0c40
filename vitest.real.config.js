import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/real/**/*.test.ts'],
    // Each file starts its own API server or browser.
    fileParallelism: false,
    // Only there to end a hang: no test measures time.
    testTimeout: 600_000,
    hookTimeout: 600_000,
  },
});
