import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    root: fileURLToPath(new URL('../..', import.meta.url)),
    include: ['test/**/*.hosts.test.ts'],
    fileParallelism: false,
    reporters: ['verbose'],
    // Emulation is slow, and limits only catch hangs.
    testTimeout: 1_200_000,
    hookTimeout: 1_200_000,
    expect: { poll: { timeout: 180_000, interval: 1000 } },
  },
});
