import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    root: fileURLToPath(new URL('../..', import.meta.url)),
    include: ['test/guests/*.proof.ts'],
    globalSetup: ['test/guests/image.ts'],
    fileParallelism: false,
    reporters: ['verbose'],
    // Emulation is slow, and the timeouts only catch hangs.
    testTimeout: 3_600_000,
    hookTimeout: 1_800_000,
  },
});
